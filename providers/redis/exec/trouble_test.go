package exec

import (
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

func TestPreview_WarnsOfEviction(t *testing.T) {
	f := start(t, "SETRANGE big 12000000 x", "SET small v", fill(20000, "'SADD','set','m'..i"),
		"CONFIG SET maxmemory 20mb maxmemory-policy allkeys-lru")
	huge, part := strings.Repeat("x", 9<<20), strings.Repeat("x", 100<<10)
	evicts := func(buffer string) bool {
		return strings.Contains(strings.Join(f.preview(buffer).Warnings, ""), "evict")
	}
	for buffer, want := range map[string]bool{
		"SETBIT k 4000000000 1": true, "SETRANGE small 30000000 x": true, "BITFIELD k GET u8 0 SET i64 #4000000 1": true,
		"SET k " + huge: true, "APPEND small " + huge: true, "RPUSH l " + huge: true, "XADD x MAXLEN 9 * f " + huge: true,
		"COPY big other": true, "BITOP NOT other big": true, "SUNIONSTORE other" + strings.Repeat(" set", 20): true,
		strings.Repeat("RPUSH l "+part+"\n", 100): true, "SETBIT a 32000000 1\nCOPY a b\nCOPY a c": true,

		"SETBIT big 96000000 1": false, "SETBIT k 8000000 1": false, "BITFIELD k GET u8 4000000000": false, "COPY small other": false,
		"RENAME big other": false, "DEL big": false, "SINTERSTORE other set set": false, "SET small " + part: false,
		strings.Repeat("SET k "+part+"\n", 100): false, strings.Repeat("SETBIT k 8000000 1\n", 100): false,
	} {
		if evicts(buffer) != want {
			t.Errorf("%.50q: warned is not %v", buffer, want)
		}
	}
	f.Run("CONFIG SET maxmemory-policy noeviction")
	if evicts("SETBIT k 4000000000 1") {
		t.Error("a server that does not evict is said to")
	}
}

func TestWrite_FullServerTakesRemovals(t *testing.T) {
	f := start(t, "MSET a 1 b 2", "HSET h f 1 g 2", "RPUSH l a b", "CONFIG SET maxmemory 1")
	change := f.write("DEL a")
	for _, text := range []string{"HDEL h f", "LPOP l", "EXPIRE b 100", "UNLINK b"} {
		f.write(text)
	}
	f.expect("EXISTS a b", "0")
	f.expect("HKEYS h", "g")
	for text, options := range map[string]providers.RunOptions{"SET new v": unasked, "RPUSH l c": unasked, "HSET h g 3": confirmed} {
		if _, err := f.try(text, options); err == nil || !strings.Contains(err.Error(), "OOM") {
			t.Errorf("%s: error = %v", text, err)
		}
	}
	f.Run("CONFIG SET maxmemory 0")
	f.undo(change)
	f.expect("GET a", "1")
}

func TestWrite_ShardedProxy(t *testing.T) {
	f := start(t, "MSET a 1 b 2")
	f.connect(redistest.StartShardedProxy(t, f.Server))
	change := f.write("DEL a b")
	f.expect("EXISTS a b", "0")
	_, err := f.try("MSET a 3 b 4", unasked)
	f.expectCode(err, providers.CodeChanged)
	f.undo(change)
	f.expect("MGET a b", "1|2")
}

func TestBusyServerIsStoppedFromAnyDatabase(t *testing.T) {
	f := start(t, "CONFIG SET busy-reply-threshold 1",
		`FUNCTION LOAD "#!lua name=l\nredis.register_function('spin', function() while true do end end)"`)
	config := f.Config()
	config.Database = "3"
	for _, c := range [][]string{
		{"SCRIPT KILL", "EVAL", "while true do end", "0"},
		{"FUNCTION KILL", "FCALL", "spin", "0"},
		{"SHUTDOWN NOSAVE", "EVAL", "redis.call('SET','k',1) while true do end", "0"},
	} {
		spinner := redistest.Dial(t, f.Config())
		ended := make(chan struct{})
		go func() {
			_, _ = spinner.Write(t.Context(), 0, link.Cmd(c[1:]...))
			close(ended)
		}()
		redistest.Eventually(t, "the server is busy", func() bool { return f.Send(link.Cmd("PING"))[0].Is("BUSY") })
		f.connect(config)
		if _, err := f.try("GET k", unasked); err == nil || !strings.Contains(err.Error(), "BUSY") {
			t.Errorf("a read gives %v", err)
		}
		f.preview(c[0])
		f.run(c[0])
		<-ended
		if c[0] != "SHUTDOWN NOSAVE" {
			f.preview("DEL k") // The gate needs to know by now what server this is.
			info := f.run("CLIENT INFO")
			if db := info.Rows[0][slices.Index(info.Columns, "db")].Text; db != "3" || len(f.console.Status().Identity) == 0 {
				t.Errorf("after %s: database %s, %+v", c[0], db, f.console.Status())
			}
		}
	}
}

func TestStatus_FollowsTheRole(t *testing.T) {
	f, master := start(t), redistest.Start(t)
	follow := "REPLICAOF " + strings.Replace(master.Address(), ":", " ", 1)
	f.run(follow)
	if !f.console.Status().Replica {
		t.Error("a replica after REPLICAOF is writable")
	}
	f.Run("REPLICAOF NO ONE")
	f.run("SET k v")
	if f.console.Status().Replica {
		t.Error("a master that took a write is a replica")
	}
	f.Run(follow)
	if _, err := f.try("SET k v", confirmed); err == nil || !f.console.Status().Replica {
		t.Errorf("%v, %+v", err, f.console.Status())
	}
}
