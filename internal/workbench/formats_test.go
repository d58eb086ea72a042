package workbench_test

import (
	"testing"

	"keyplan/internal/apptest"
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
