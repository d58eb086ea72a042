package cli

import (
	"testing"

	"keyplan/internal/apptest"
)

func TestMonitorShowsAPanelOrSaysWhyNot(t *testing.T) {
	s, shop := newShell(t), apptest.Shop(t)
	s.expect(0, words("monitor", shop), "tables.0.columns", `["panel","shows"]`)
	s.expect(0, words("monitor", shop, "overview"), "tables.0.columns", `["figure","value"]`)
	s.expect(1, words("monitor", shop, "sessions"), "error.code", `"LIBREDB_ACTIVE_SESSIONS_REFUSAL"`)
	s.expect(2, words("monitor", shop, "nonsense"), "error.code", `"USAGE"`)
}
