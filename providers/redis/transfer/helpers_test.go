package transfer_test

import (
	"context"
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
)

type database = enginetest.Database

var (
	must         = providertest.Must
	newChange    = providertest.NewChange
	deletes      = providertest.Deletes
	open         = enginetest.Open
	start        = enginetest.Start
	proxied      = enginetest.Proxied
	repeat       = enginetest.Repeat
	as           = enginetest.As
	wantLines    = enginetest.WantLines
	wantError    = enginetest.WantError
	search       = enginetest.Search
	hasFieldTTLs = enginetest.HasFieldTTLs
	exportAll    = enginetest.ExportAll
	exportFile   = enginetest.ExportFile
	listed       = enginetest.Listed
	importAll    = enginetest.ImportAll
	everyType    = enginetest.EveryType
)

// check returns what the preview of an import finds.
func check(t *testing.T, db database, records providers.Records) (*providers.Impact, error) {
	return db.Check(t.Context(), "", providers.WritesOf(records, providers.IfAbsent))
}

// apply carries out writes with no check before it, and no warning agreed to.
func apply(ctx context.Context, db database, change *providertest.Change, writes providers.Writes) error {
	_, err := db.Apply(ctx, writes, providers.ApplyOptions{Journal: change})
	return err
}

// wantCounts fails the test unless so many keys were changed and left, and none is in doubt.
func wantCounts(t *testing.T, change *providertest.Change, changed, left int64) {
	t.Helper()
	if counts := change.Counts(); counts.Changed != changed || counts.Left != left || counts.Unsure != 0 {
		t.Errorf("counts = %+v, want %d changed and %d left", counts, changed, left)
	}
}

// atThirdPart calls do once some parts of the first key have been read.
func atThirdPart(records providers.Records, do func()) providers.Writes {
	return providers.WritesOf(func(yield func(*providers.Record, error) bool) {
		parts := 0
		for record, err := range records {
			if parts++; parts == 3 {
				do()
			}
			if !yield(record, err) {
				return
			}
		}
	}, providers.Regardless)
}
