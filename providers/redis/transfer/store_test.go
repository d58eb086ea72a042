package transfer_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
	"keyplan/providers/redis/transfer"
)

func take(t *testing.T, server *redistest.Server) (*link.Link, *link.Conn) {
	l := redistest.Dial(t, server.Config())
	conn, err := l.Take(t.Context(), l.Masters()[0], 0)
	must(t, err)
	return l, conn
}

func TestReaderAndStoreWorkUnderTheCallersWatch(t *testing.T) {
	from := redistest.Start(t, "--rename-command", "MEMORY", "")
	// The copy has other encodings.
	to := redistest.Start(t, "--zset-max-ziplist-entries", "0", "--hash-max-ziplist-entries", "0", "--set-max-intset-entries", "0")
	from.Run(everyType...)
	to.Run("SET h other", "SET big:l other")
	names := append(from.Do("KEYS", "*").Strings(), "absent")
	sourceLink, source := take(t, from)
	targetLink, target := take(t, to)
	send := func(conn *link.Conn, commands ...link.Command) link.Reply {
		t.Helper()
		replies, err := conn.Do(t.Context(), commands...)
		must(t, err)
		for i, reply := range replies {
			must(t, transfer.Failed(commands[i], reply))
		}
		return replies[len(replies)-1]
	}
	watch, multi, exec := link.Cmd(append([]string{"WATCH"}, names...)...), link.Cmd("MULTI"), link.Cmd("EXEC")
	send(source, watch)
	parts := map[string][]providers.Record{}
	must(t, transfer.NewReader(sourceLink, source).Read(t.Context(), names, func(record *providers.Record) error {
		parts[record.Name] = append(parts[record.Name], *record)
		return nil
	}))
	from.Run("SET absent 1", "DEL absent")
	if send(source, multi, exec).Kind != link.Null || len(parts["big:l"]) < 2 {
		t.Errorf("the reader ended the WATCH, or read a large list in %d parts", len(parts["big:l"]))
	}

	send(target, watch)
	commit := []link.Command{multi}
	for _, records := range parts {
		if len(records) == 1 {
			commit = append(commit, transfer.Store(targetLink, &records[0])...)
			continue
		}
		staging := transfer.NewStaging(targetLink, &records[0], records[len(records)-1].Stream)
		for i := range records {
			send(target, staging.Add(&records[i])...)
		}
		send(target, staging.Finish()...)
		commit = slices.Concat(commit, staging.Commit(true))
	}
	must(t, link.FirstErr(send(target, append(commit, exec)...).Items))
	want, got := exportAll(t, open(t, from.Config()), providers.Selection{}), exportAll(t, open(t, to.Config()), providers.Selection{})
	if !reflect.DeepEqual(want, got) {
		t.Error(cmp.Diff(want, got))
	}
}
