package workbench_test

import (
	"path/filepath"
	"strings"
	"testing"

	"keyplan/explorer"
	"keyplan/internal/apptest"
	"keyplan/providers/providertest"
)

func TestADocumentPagesAndKeepsItsPlaceWhenReadAgain(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=1,2500 do redis.call('RPUSH','jobs',i) end" 0`)
	conn := open(t, apptest.NewHome(t).Workbench(), server.Address())
	jobs, err := conn.KeyDocument("jobs").Load(t.Context(), nil)
	providertest.Must(t, err)
	user, err := conn.KeyDocument("users:1").Load(t.Context(), nil)
	providertest.Must(t, err)
	jobs, err = jobs.More(t.Context(), 0, nil)
	providertest.Must(t, err)

	server.Run("LSET jobs 0 9999")
	jobs, err = jobs.Arranged(jobs.Grid.Arranged(explorer.Arrangement{SortBy: 2, Descending: true})).Load(t.Context(), nil)
	if err != nil || jobs.Grid.Len() != 2000 || jobs.Grid.Cell(0, 1).Text != "9999" || user.Grid.Len() != 2 {
		t.Errorf("%d rows, the first %v: %v", jobs.Grid.Len(), jobs.Grid.Row(0), err)
	}
	path := filepath.Join(t.TempDir(), "jobs.csv")
	if rows, err := jobs.Save(t.Context(), path, nil); err != nil || rows != 2500 || !strings.HasSuffix(apptest.Read(t, path), "2500\n") {
		t.Errorf("saved %d rows: %v", rows, err)
	}
}
