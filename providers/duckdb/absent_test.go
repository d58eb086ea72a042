//go:build !duckdb

package duckdb

import (
	"strings"
	"testing"

	"keyplan/providers"
)

func TestSaysHowToGetSupport(t *testing.T) {
	if !Engine.File.Sniff([]byte("12345678DUCK@")) || Engine.File.Sniff([]byte("DUCK")) {
		t.Error("files are not told apart")
	}
	_, err := Engine.Open(t.Context(), providers.Config{Path: "any.duckdb"})
	if providers.CodeOf(err) != providers.CodeUnsupported || !strings.Contains(err.Error(), "make build TAGS=duckdb") {
		t.Errorf("error = %v", err)
	}
}
