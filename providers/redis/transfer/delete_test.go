package transfer_test

import (
	"context"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/redis/link"
)

func TestDeleteTakesPrefixLiterallyAndCanBeUndone(t *testing.T) {
	server, db := start(t, "MSET job[1]:a 1 job1:keep 2 t*:a 3 tax:keep 4", "PEXPIREAT t*:a 4102444800000")
	var last providers.BulkResult
	for _, prefix := range []string{"job[1]:", "t*:"} {
		impact, err := db.PreviewDelete(t.Context(), prefix, nil)
		if must(t, err); impact.Affected != 1 || !impact.Loses || impact.NoUndo != "" || impact.Changes[0].Name != prefix+"a" || impact.Changes[0].Size != 1 {
			t.Errorf("impact = %+v", impact)
		}
		last, err = db.Delete(t.Context(), prefix, providers.BulkOptions{UndoBytes: providers.MaxUndoBytes})
		must(t, err)
	}
	wantLines(t, search(t, db, providers.KeyFilter{}), "job1:keep", "tax:keep")
	if must(t, last.Undo.Revert(t.Context())); server.Do("PEXPIRETIME", "t*:a").Int() != 4102444800000 {
		t.Error("the key did not come back with its expiry")
	}
	_, err := db.Delete(t.Context(), "", providers.BulkOptions{})
	wantError(t, err, providers.CodeInvalid, "empty prefix")
}

func TestInterruptedDeleteSaysWhatItDid(t *testing.T) {
	server, proxy, db := proxied(t, repeat("30000", "'SET','k:'..i,1"))
	ctx, stop := context.WithCancel(t.Context())
	proxy.Before("UNLINK", stop)
	result, err := db.Delete(ctx, "k:", providers.BulkOptions{})
	if left := server.Do("DBSIZE").Int(); providers.CodeOf(err) != providers.CodeStopped || left == 0 || result.Done != 30000-left {
		t.Errorf("%d done, %d left, %v", result.Done, left, err)
	}
	proxy.DropReply("UNLINK")
	result, err = db.Delete(t.Context(), "k:", providers.BulkOptions{})
	if wantError(t, err, providers.CodeOutcomeUnknown, "not sent again"); !link.Sent(err) || !strings.Contains(strings.Join(result.Notes, ""), "may have been deleted") {
		t.Errorf("result = %+v", result)
	}
}

func TestDeleteNamesTheKeyThatAnACLKeeps(t *testing.T) {
	server, _ := start(t, repeat("600", "'SET','k:mine:'..i,1"), "SET k:theirs 1", "ACL SETUSER app on >pw ~k:mine:* +@all")
	result, err := open(t, as(server.Config(), "app", "pw")).Delete(t.Context(), "k:", providers.BulkOptions{})
	if wantError(t, err, providers.CodePermission, "k:theirs"); result.Done != 600 || server.Do("DBSIZE").Int() != 1 {
		t.Errorf("result = %+v", result)
	}
}
