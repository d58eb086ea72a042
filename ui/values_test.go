//go:build !realwindow

package ui

import (
	"bytes"
	"compress/zlib"
	"testing"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/apptest"
	"keyplan/providers/decode"
	"keyplan/ui/kit"
)

func TestAPickleIsReadAndItsBytesAreOneClickAway(t *testing.T) {
	const pickled = `\x80\x04}(\x8c\x04name\x8c\x03Ann\x8c\x05roles]\x8c\x04betaau.`
	u := start(t, apptest.Redis(t, `SET profile "`+pickled+`"`, `SET cut "\x80\x04}(\x8c\x04na"`).Address())
	u.tap("cut")
	u.sees("resembles pickle, but at byte 8", "80 04 7d 28")
	u.tap("profile")
	u.sees("Decoded from pickle", `"Ann"`)
	u.click("Find in Value")
	u.window.Canvas().Focused().(*kit.Entry).SetText("BETA")
	u.settle()
	u.sees("1 of 1")
	u.click("Bytes")
	u.sees("80 04 7d 28")
}

func TestPackedJSONIsEditedUnpacked(t *testing.T) {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	_, _ = writer.Write([]byte(`{"plan":"free"}`)) // a buffer takes everything
	writer.Close()
	server := apptest.Redis(t)
	server.Do("SET", "doc", packed.String())
	u := start(t, server.Address())
	u.tap("doc")
	u.click("Edit")
	u.write(`{"plan": "pro"}`)
	u.click("Save")
	u.sees(`{"plan":"free"}`, `{"plan":"pro"}`)
	u.click("Run")
	if got := decode.Auto(server.Run("GET doc").Text); got.Chain.String() != "zlib" || got.Text != `{"plan":"pro"}` {
		t.Errorf("it is stored as %s %q", got.Chain, got.Text)
	}
}

func TestAProtoFileNamesTheFieldsOfAValue(t *testing.T) {
	u := start(t, apptest.Redis(t, `SET order "\x08\xe9\x07\x12\x03Ann"`).Address())
	u.tap("order")
	u.click("Auto")
	u.pick("Data Formats", "Protobuf with .proto")
	u.write(apptest.File(t, "order.proto", `syntax = "proto3"; message Order { int64 id = 1; string customer = 2; }`))
	u.press(fyne.KeyReturn)
	u.sees(`"customer"`, `"Ann"`, "1001")
}

func TestTheConsoleSaysWhatSerialisedBytesHold(t *testing.T) {
	u := start(t, apptest.Redis(t, `SET profile "\x80\x04}(\x8c\x04name\x8c\x03Annu."`).Address())
	u.run("GET profile")
	u.sees(`\x80\x04}(`, `As pickle: {"name":"Ann"}`)
}

func TestACollectionsHeaderHasItsMemory(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.open("users:1")
	u.sees("2 fields · no expiry · " + explorer.Size(server.Run("MEMORY USAGE users:1").Int()) + " in memory")
}
