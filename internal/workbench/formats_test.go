package workbench_test

import (
	"testing"

	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/providers/decode"
)

func TestAChosenFormatHoldsForItsKeyShapeAlone(t *testing.T) {
	home, server := apptest.NewHome(t), apptest.Redis(t, "SET order:1 a", "SET order:1:note b")
	chosen := decode.Choice{Format: decode.Protobuf, Schema: "/shop.proto", Message: "shop.Order"}
	open(t, home.Workbench(), server.Address()).ChooseFormat("order:1", chosen)
	later := open(t, home.Workbench(), server.Address())
	for key, want := range map[string]decode.Choice{"order:22": chosen, "order:1:note": {}, "user:1": {}} {
		if got := later.FormatOf(key); got != want {
			t.Errorf("%s is read as %+v", key, got)
		}
	}
	later.ChooseFormat("order:3", decode.Choice{})
	if got := later.FormatOf("order:1"); got.Format != "" {
		t.Errorf("after Auto it is still read as %+v", got)
	}
}

func TestAKeyQueryReadsTheChosenFormat(t *testing.T) {
	server := apptest.Redis(t, `SET order:1 "\x08\x07"`, `SET order:1:note "\x08\x09"`)
	connection := open(t, apptest.NewHome(t).Workbench(), server.Address())
	connection.ChooseFormat("order:2", decode.Choice{Format: decode.Protobuf})
	outcome, err := connection.Run(t.Context(), `SELECT sum("1") FROM keys('order:*')`, workbench.RunRequest{})
	if err != nil || outcome.Result.Rows[0][0].Text != "7" {
		t.Errorf("got %v, %v", outcome.Result, err)
	}
}
