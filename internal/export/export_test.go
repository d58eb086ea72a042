package export_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"keyplan/internal/export"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

func key(name string, t inventory.ValueType) inventory.Key { return inventory.Key{Name: name, Type: t} }

var everyType = []providers.Record{
	{Key: key("note:1", "string"), ExpiresAt: 4102444800000, Value: "two\nlines é <x>"},
	{Key: key("bin\xff", "string"), Value: "\x00\xfe"},
	{Key: key("", "string")},
	{Key: key("user:1", "hash"), Items: []providers.Item{{Name: "name", Value: "Mina"}, {Name: "code", Value: "7", ExpiresAt: 4102444800000}}},
	{Key: key("queue", "list"), Items: []providers.Item{{Value: "a"}, {Value: "\xff"}}},
	{Key: key("queue", "list"), Continues: true, Items: []providers.Item{{Value: "a"}}},
	{Key: key("tags", "set"), Items: []providers.Item{{Value: "x"}}},
	{Key: key("rank", "zset"), Items: []providers.Item{{Name: "low", Value: "-inf"}, {Name: "big", Value: "100000000060001"}}},
	{Key: key("log", "stream"), Items: []providers.Item{{Name: "1-1", Fields: []string{"f", "1", "f", "2"}}}, Stream: &providers.StreamState{
		LastID: "2-0", EntriesAdded: 2, MaxDeletedID: "2-0", Groups: []providers.StreamGroup{{
			Name: "g", LastID: "1-1", EntriesRead: 1, Consumers: []texts.Bytes{"c"},
			Pending: []providers.PendingEntry{{ID: "1-1", Consumer: "c", DeliveredAt: 1700000000000, Deliveries: 3}},
		}},
	}},
	{Key: key("doc", "json"), Value: `{"id":9007199254740993}`},
	{Key: key("seen", "MBbloom--"), Value: "\x07\xff"},
}

var sameContent = cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreFields(providers.Record{}, "Line")}

func read(text string) (records []providers.Record, err error) {
	for record, err := range export.Read(func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }) {
		if err != nil {
			return records, err
		}
		kept := *record
		kept.Items = slices.Clone(record.Items)
		records = append(records, kept)
	}
	return records, nil
}

func write(w io.Writer, records []providers.Record) (int64, error) {
	return export.Write(w, "redis", func(emit func(*providers.Record) error) (err error) {
		for i := 0; i < len(records) && err == nil; i++ {
			err = emit(&records[i])
		}
		return err
	})
}

func version1(t testing.TB) string {
	data, err := os.ReadFile("testdata/version1.jsonl")
	providertest.Must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestWriteGivesVersion1(t *testing.T) {
	var out strings.Builder
	if keys, err := write(&out, everyType); err != nil || keys != 10 || out.String() != version1(t) {
		t.Errorf("%d keys, %v\n%s", keys, err, cmp.Diff(version1(t), out.String()))
	}
}

func TestReadVersion1HoweverItWasSaved(t *testing.T) {
	clean := version1(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	providertest.Must(t, err)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "UTF-16": wide, "no last newline": strings.TrimSpace(clean),
		"CRLF and blank lines": "\r\n" + strings.ReplaceAll(clean, "\n", " \r\n\r\n"),
		"spaces":               strings.ReplaceAll(clean, `"type":`, ` "type" : `),
	} {
		got, err := read(text)
		if diff := cmp.Diff(everyType, got, sameContent); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestStreamStateWithReleasedEntryAndIdempotency(t *testing.T) {
	data, err := os.ReadFile("testdata/version1-idempotency.jsonl")
	providertest.Must(t, err)
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	records, err := read(text)
	providertest.Must(t, err)
	want := &providers.Idempotency{Seconds: 5000, MaxIDs: 50, IDs: []providers.IdempotentID{{Producer: "shop", ID: "\xff", Entry: "1-1"}}}
	if state := records[0].Stream; !cmp.Equal(state.Idempotency, want) || !state.Groups[0].Pending[0].Released() {
		t.Errorf("state = %+v", state)
	}
	var out strings.Builder
	if _, err := write(&out, records); err != nil || out.String() != text {
		t.Errorf("%v\n%s", err, cmp.Diff(text, out.String()))
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	whole := strings.TrimSpace(version1(t))
	for size := range len(whole) {
		if _, err := read(whole[:size]); providers.CodeOf(err) != providers.CodeInvalid || !strings.Contains(err.Error(), "at line ") {
			t.Fatalf("cut at %d: %v", size, err)
		}
	}
}

func TestFaultNamesItsLine(t *testing.T) {
	clean := version1(t)
	changed := func(old, with string) string { return strings.Replace(clean, old, with, 1) }
	for text, want := range map[string]string{
		"key,value\na,1\n":                             "line 1, it is neither",
		changed(`"version":1`, `"version":2`):          "Update Keyplan",
		changed(`"expires_at"`, `"expire"`):            "line 2, the member expire",
		changed(`é`, "\xe9"):                           "line 2, the text is not UTF-8",
		changed(`é`, `\udce9`):                         "line 2, a \\u escape is half",
		`{"\ud83d":"\uFFFD"}`:                          "line 1, a \\u escape is half",
		changed(`AP4=`, `!`):                           "line 3, the value",
		changed(`["name","Mina"]`, `["name"]`):         "line 5, an item is not a pair",
		changed(`"tags",`, `"tags","continues":true,`): "line 8, it continues",
		changed(`{"key":"queue","type":"list","continues":true,"items":["a"]}`, ""): "line 13, the closing line counts",
		changed(`["x"]`, strings.Repeat("[", 1<<24)):                                "line 8, the line is not",
		clean + clean:                            "line 14, there is more",
		clean[strings.IndexByte(clean, '\n')+1:]: "line 2, it is neither",
		"\n{\"a\":\"1\",\n\"b\":2}":              "line 3, the value of b",
		"{\"a\":\"1\",\n\"a\":\"2\"}":            "line 2, the key a comes a second time",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestKeysAndLineNumbersCarryAcrossBlocks(t *testing.T) {
	records := make([]providers.Record, 15000)
	for i := range records {
		records[i] = providers.Record{Key: key("queue", "list"), Line: i + 2, Continues: i > 0, Items: make([]providers.Item, 1+i%40)}
		records[i].Items[0].Value = fmt.Sprint("item\n\ufffd", i)
	}
	var out strings.Builder
	_, err := write(&out, records)
	providertest.Must(t, err)
	if got, err := read(out.String()); err != nil || !reflect.DeepEqual(got, records) {
		t.Errorf("%d records, %v", len(got), err)
	}
	if _, err := read(strings.Replace(out.String(), `9000"`, "9000", 1)); err == nil || !strings.Contains(err.Error(), "line 9002,") {
		t.Errorf("error = %v", err)
	}
}

func TestReadFlatObject(t *testing.T) {
	got, err := read("\ufeff{\r\n  \"b\": \"\\ud83d\\ude00\",\r\n  \"format\": \"\"\r\n}\r\n")
	want := []providers.Record{{Key: key("b", "string"), Line: 2, Value: "😀"}, {Key: key("format", "string"), Line: 3}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestWriteReportsFullDisk(t *testing.T) {
	if _, err := write(fullDisk{}, everyType); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("error = %v", err)
	}
}

// Whatever is read must survive being written and read again.
func FuzzRead(f *testing.F) {
	f.Add(version1(f))
	f.Add(`{"a":"\u0000\ud800"}`)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := read(text)
		if err != nil {
			return
		}
		var out bytes.Buffer
		_, err = write(&out, first)
		providertest.Must(t, err)
		second, err := read(out.String())
		if diff := cmp.Diff(first, second, sameContent); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}
