package redis_test

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

func fillCluster(t *testing.T, cluster *redistest.Cluster, keys int) {
	t.Helper()
	cluster.Flush()
	commands := make([]link.Command, keys)
	for i := range commands {
		commands[i] = link.Keyed("SET", "c:"+strconv.Itoa(i+1), "1")
	}
	_, err := redistest.Dial(t, cluster.Config()).Write(t.Context(), 0, commands...)
	must(t, err)
}

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	t.Run("conformance", func(t *testing.T) {
		providertest.Run(t, providertest.Subject{Engine: redis.Engine, Config: func(*testing.T) providers.Config {
			cluster.Flush()
			return cluster.Config()
		}})
	})

	t.Run("every master is scanned", func(t *testing.T) {
		fillCluster(t, cluster, 3000)
		for _, master := range cluster.Masters {
			master.Run("ACL SETUSER viewer on >pw ~* +@read")
		}
		for _, config := range []providers.Config{cluster.Config(), as(cluster.Config(), "viewer", "pw")} {
			db := open(t, config)
			wantLines(t, countsOf(scanAll(t, db, providers.ScanOptions{})), "c:* 3000")
			databases, err := db.Databases(t.Context())
			if must(t, err); len(search(t, db, providers.KeyFilter{Text: "c:"})) != 3000 || databases[0].Keys != 3000 || firstReading(t, db).Complete ||
				lastReport(t, db, "memory", "").Metrics[0].Value != 3000 || !strings.HasSuffix(db.Status().Version, "cluster of 3") {
				t.Errorf("as %q: keys are missing from %+v", config.User, db.Status())
			}
		}
	})

	t.Run("import loses nothing", func(t *testing.T) {
		cluster.Flush()
		_, source := start(t, everyType...)
		db := open(t, cluster.Config())
		importAll(t, db, exportFile(t, source), providers.IfAbsent)
		if want, got := exportAll(t, source, providers.Selection{}), exportAll(t, db, providers.Selection{}); !reflect.DeepEqual(want, got) {
			t.Error(cmp.Diff(want, got))
		}
	})

	t.Run("a delete and a replacement of every type can be undone", func(t *testing.T) {
		fillCluster(t, cluster, 300)
		_, source := start(t, everyType...)
		db := open(t, cluster.Config())
		cluster.Do("SET", "big:h", "replaced")
		first := exportAll(t, db, providers.Selection{})
		imported := importAll(t, db, exportFile(t, source), providers.Regardless)
		second, deleted := exportAll(t, db, providers.Selection{}), providertest.NewChange(t)
		must(t, deleted.Apply(db, providertest.Deletes(t, db, providers.Selection{})))
		if left := exportAll(t, db, providers.Selection{}); len(left) > 0 || deleted.Counts().Changed != 317 {
			t.Errorf("%d keys are left after %+v", len(left), deleted.Counts())
		}
		deleted.Undo(db)
		if got := exportAll(t, db, providers.Selection{}); !reflect.DeepEqual(second, got) {
			t.Error(cmp.Diff(second, got))
		}
		imported.Undo(db)
		if got := exportAll(t, db, providers.Selection{}); !reflect.DeepEqual(first, got) {
			t.Error(cmp.Diff(first, got))
		}
	})

	t.Run("an undo that a full server refuses loses nothing", func(t *testing.T) {
		fillCluster(t, cluster, 20)
		db := open(t, cluster.Config())
		saved := listed(exportAll(t, db, providers.Selection{})...)
		cluster.Do("SET", "c:1", "2")
		cluster.Do("SET", "c:2", "2")
		change := importAll(t, db, saved, providers.Regardless)
		limit := func(bytes string) {
			for _, master := range cluster.Masters {
				master.Do("CONFIG", "SET", "maxmemory", bytes)
			}
		}
		limit("1")
		_, err := change.TryUndo(db)
		wantError(t, err, providers.CodeStatement, "OOM")
		limit("0")
		change.Undo(db)
		wantLines(t, []string{cluster.Do("GET", "c:1").Text, cluster.Do("GET", "c:2").Text}, "2", "2")
	})

	t.Run("a slot on its way is not complete", func(t *testing.T) {
		fillCluster(t, cluster, 100)
		cluster.Masters[0].Do("CLUSTER", "SETSLOT", "0", "MIGRATING", cluster.Masters[1].Do("CLUSTER", "MYID").Text)
		defer cluster.Masters[0].Run("CLUSTER SETSLOT 0 STABLE")
		db := open(t, cluster.Config())
		if wantInterrupted(t, db, func() {}); firstReading(t, db).Complete {
			t.Error("the first reading is complete")
		}
		page, err := db.Run(t.Context(), db.Dialect().Parse("SCAN 0")[0], providers.RunOptions{})
		for err == nil && page.Next != nil {
			page, err = page.Next(t.Context())
		}
		if must(t, err); !strings.Contains(strings.Join(page.Notes, ""), "keys may be missing") {
			t.Errorf("SCAN ends with %q", page.Notes)
		}
	})
}

func TestClusterFailoverAndDeadNode(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	fillCluster(t, cluster, 3000)
	replica := cluster.AddReplica(cluster.Masters[2])
	db := open(t, cluster.Config())
	wantLines(t, countsOf(scanAll(t, db, providers.ScanOptions{})), "c:* 3000")

	wantInterrupted(t, db, func() {
		replica.Run("CLUSTER FAILOVER TAKEOVER")
		redistest.Eventually(t, "the first master knows", func() bool {
			for _, span := range cluster.Masters[0].Do("CLUSTER", "SLOTS").Items {
				if span.At(2).At(1).Int() == int64(replica.Port) {
					return true
				}
			}
			return false
		})
	})
	wantLines(t, countsOf(scanAll(t, db, providers.ScanOptions{})), "c:* 3000")

	cluster.Masters[1].Kill()
	wantInterrupted(t, db, func() {})
	if inventory := firstReading(t, db); inventory.Complete || !strings.Contains(strings.Join(inventory.Notes, ""), cluster.Masters[1].Address()) {
		t.Errorf("complete = %v, notes = %q", inventory.Complete, inventory.Notes)
	}
}
