package cli

import (
	"path/filepath"
	"testing"

	"keyplan/internal/apptest"
)

func TestCompactKeepsOnlyTheLatestVersions(t *testing.T) {
	s, shop, small := newShell(t), apptest.Shop(t), filepath.Join(t.TempDir(), "small.libredb")
	s.expect(0, words("versions", shop, "config:theme"), "rows.#.2", `["light","dark"]`)
	s.run(0, "compact", shop, small)
	s.expect(0, words("versions", small, "config:theme"), "rows.#", "1")
}
