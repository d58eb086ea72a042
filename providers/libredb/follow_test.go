package libredb

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/providertest"
)

func TestFollowReportsAWriteThatCameBeforeIt(t *testing.T) {
	p := openFixture(t, "v1-single")
	appendOutside(t, p, setRecord("early", "1"))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var got providers.Update
	p.Follow(ctx, func(update providers.Update) {
		got = update
		stop()
	})
	expect(t, "update", got, providers.Update{Keys: []string{"early"}})
}

func TestWhatAFollowerIsTold(t *testing.T) {
	p := openFixture(t, "v1-single")
	path, f := p.file.Path(), follower{provider: p, mark: p.opened}
	told := func(want string) {
		t.Helper()
		got := "nothing"
		if update, news := f.poll(t.Context()); news {
			got = fmt.Sprint(update.Keys, " ", update.Everything, " ", providers.CodeOf(update.Err))
		}
		if _, again := f.poll(t.Context()); got != want || again {
			t.Errorf("told %q, want %q; repeated: %v", got, want, again)
		}
	}
	providertest.Rows(t, p, "put own 1")
	told("nothing")
	providertest.Rows(t, openPath(t, path), "put sharer 1")
	told("[sharer] false ")

	must(t, os.WriteFile(path+".lock", nil, 0o600))
	told("[] false ")
	record := setRecord("slow", "1")
	appendOutside(t, p, record[:15])
	told("[] false ")
	expectSaid(t, p.Status().Notices, "torn tail", "Locked")
	appendOutside(t, p, record[15:])
	expect(t, "a read between polls", keysOf(t, p, "get slow"), []string{"slow"})
	told("[slow] false ")

	appendOutside(t, p, setRecord(catalogPrefix+"docs", `{"kind":"document"}`))
	told("[] true ")
	var many []byte
	for n := range maxUpdateKeys + 1 {
		many = append(many, setRecord(benchKey(n), "")...)
	}
	appendOutside(t, p, many)
	told("[] true ")
	must(t, os.Truncate(path, 8))
	told("[] true ")
	must(t, os.Rename(path, path+".away"))
	told("[] false NOT_FOUND")
	must(t, os.Rename(path+".away", path))
	told("[] true ")
}
