package transfer_test

import (
	"context"
	"testing"

	"keyplan/providers"
	"keyplan/providers/redis/link"
)

func TestDeleteTakesPrefixLiterallyAndCanBeUndone(t *testing.T) {
	server, db := start(t, "MSET job[1]:a 1 job1:keep 2 t*:a 3 tax:keep 4", "PEXPIREAT t*:a 4102444800000")
	change := newChange(t)
	for _, prefix := range []string{"job[1]:", "t*:"} {
		bytes, first, err := db.Measure(t.Context(), providers.Selection{Keys: []string{prefix + "a", "none"}})
		if err != nil || bytes == 0 || len(first) != 1 || first[0].Size != 1 {
			t.Errorf("%d bytes, %+v, %v", bytes, first, err)
		}
		must(t, change.Apply(db, deletes(t, db, providers.Selection{Prefix: prefix})))
	}
	wantLines(t, search(t, db, providers.KeyFilter{}), "job1:keep", "tax:keep")
	change.Undo(db)
	wantLines(t, []string{server.Run("PEXPIRETIME t*:a").Text, server.Run("DBSIZE").Text}, "4102444800000", "4")
}

func TestInterruptedDeleteSaysWhatItDidAndCanBeUndone(t *testing.T) {
	server, proxy, db := proxied(t, repeat("30000", "'SET','k:'..i,1"))
	writes, change := deletes(t, db, providers.Selection{}), newChange(t)
	ctx, stop := context.WithCancel(t.Context())
	proxy.Before("UNLINK", stop)
	err := apply(ctx, db, change, writes)
	left := server.Do("DBSIZE").Int()
	if providers.CodeOf(err) != providers.CodeStopped || left == 0 {
		t.Errorf("%d left, %v", left, err)
	}
	wantCounts(t, change, 30000-left, 0)

	proxy.DropReply("UNLINK")
	err = change.Apply(db, writes)
	wantError(t, err, providers.CodeOutcomeUnknown, "not sent again")
	if counts := change.Counts(); !link.Sent(err) || counts.Unsure == 0 || counts.Changed+counts.Unsure != 30000-server.Do("DBSIZE").Int() {
		t.Errorf("counts = %+v", counts)
	}
	change.Undo(db)
	wantLines(t, []string{server.Run("DBSIZE").Text}, "30000")
}

func TestDeleteNamesTheKeyThatAnACLKeeps(t *testing.T) {
	server, admin := start(t, repeat("600", "'SET','k:mine:'..i,1"), "SET k:theirs 1", "ACL SETUSER app on >pw ~k:mine:* +@all")
	db, change := open(t, as(server.Config(), "app", "pw")), newChange(t)
	err := apply(t.Context(), db, change, deletes(t, admin, providers.Selection{}))
	wantError(t, err, providers.CodePermission, "k:theirs")
	wantCounts(t, change, 601-server.Do("DBSIZE").Int(), 0)
	change.Undo(db)
	wantLines(t, []string{server.Run("DBSIZE").Text}, "601")
}
