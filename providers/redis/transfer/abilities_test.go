package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// without starts a server that lacks the commands, and skips the test if it never had them.
func without(t *testing.T, commands ...string) *redistest.Server {
	t.Helper()
	need(t, redistest.Start(t), commands...)
	var args []string
	for _, command := range commands {
		args = append(args, "--rename-command", command, "")
	}
	return redistest.Start(t, args...)
}

func need(t *testing.T, server *redistest.Server, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if server.Do("COMMAND", "INFO", command).At(0).Kind != link.Array {
			t.Skip("this server lacks " + command)
		}
	}
}

func TestFieldExpiriesInSecondsAreKept(t *testing.T) {
	from, to := without(t, "HPEXPIRETIME", "HPEXPIREAT"), without(t, "HPEXPIRETIME", "HPEXPIREAT")
	from.Run("HSET h timed 1 lasting 2", "HEXPIRE h 1000 FIELDS 1 timed")
	importAll(t, open(t, to.Config()), exportFile(t, open(t, from.Config())), providers.IfAbsent)
	if left := to.Run("HTTL h FIELDS 2 timed lasting"); left.At(0).Int() < 900 || left.At(0).Int() > 1002 || left.At(1).Int() != -1 {
		t.Errorf("left = %q", left.Strings())
	}
}

func TestFieldExpiriesOfValkeyPosingAsRedis(t *testing.T) {
	server := redistest.Start(t)
	if server.Send(link.Cmd("CONFIG", "SET", "extended-redis-compatibility", "yes"))[0].Kind == link.Error || !hasFieldTTLs(server) {
		t.Skip("this server is not Valkey 9")
	}
	server.Run("HSET h f v", "HPEXPIREAT h 4102444800000 FIELDS 1 f")
	if item := exportAll(t, open(t, server.Config()), providers.Selection{})[0].Items[0]; item.ExpiresAt != 4102444800000 {
		t.Errorf("item = %+v", item)
	}
}

func TestStreamKeepsReleasedEntriesAndIdempotency(t *testing.T) {
	// Redis stores these as text, as integers of three sizes, and compressed.
	ids := []string{"plain", "-7", "1000", "70000", strings.Repeat("order-", 60), "trimmed"}
	for _, padding := range []int{1, 200000} {
		from, source := start(t)
		need(t, from, "XNACK", "XIDMPRECORD")
		from.Run("XADD s 1-1 f v", "XCFGSET s IDMP-DURATION 5000 IDMP-MAXSIZE 50", "XGROUP CREATE s g 0")
		entries := map[string]string{}
		for _, id := range ids {
			entries[id] = from.Do("XADD", "s", "IDMP", "shop", id, "*", "f", strings.Repeat("v", padding)).Text
		}
		from.Run("XADD s IDMPAUTO auto * f v", "XREADGROUP GROUP g ann STREAMS s >", "XNACK s g FATAL IDS 1 1-1",
			"XNACK s g FAIL IDS 1 "+entries["plain"], "XDEL s 1-1 "+entries["trimmed"])
		to, target := start(t)
		importAll(t, target, exportFile(t, source), providers.IfAbsent)
		if diff := cmp.Diff(exportAll(t, source, providers.Selection{}), exportAll(t, target, providers.Selection{})); diff != "" {
			t.Error(diff)
		}
		for id, entry := range entries {
			wantLines(t, []string{to.Do("XADD", "s", "IDMP", "shop", id, "*", "f", "again").Text}, entry)
		}
		info := to.Run("XINFO STREAM s FULL")
		group := info.Field("groups").At(0)
		wantLines(t, []string{
			info.Field("idmp-duration").Text, info.Field("iids-tracked").Text, group.Field("nacked-count").Text, fmt.Sprint(len(group.Field("consumers").Items)),
		}, "5000", "7", "2", "1")
	}
}

func TestImportWarnsOfStreamStateThatTheServerCannotStore(t *testing.T) {
	server := redistest.Start(t)
	if redistest.Dial(t, server.Config()).Has("XNACK") {
		server = without(t, "XNACK", "XIDMPRECORD")
	}
	db := open(t, server.Config())
	records := listed(providers.Record{
		Key: inventory.Key{Name: "s", Type: "stream"}, Items: []providers.Item{{Name: "1-1", Fields: []string{"f", "v"}}},
		Stream: &providers.StreamState{
			LastID: "1-1", Idempotency: &providers.Idempotency{Seconds: 5, MaxIDs: 5},
			Groups: []providers.StreamGroup{{Name: "g", LastID: "1-1", Pending: []providers.PendingEntry{{ID: "1-1", Deliveries: 2}}}},
		},
	})
	impact, err := check(t, db, records)
	must(t, err)
	if said := strings.Join(impact.Warnings, ""); !strings.Contains(said, "XNACK") || !strings.Contains(said, "idempotency") {
		t.Errorf("warnings = %q", said)
	}
	importAll(t, db, records, providers.IfAbsent)
	wantLines(t, server.Run("XPENDING s g - + 9").At(0).Strings()[:2], "1-1", "keyplan-released")
}
