package transfer_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// adders make element i of a collection, with a mark in it, as the arguments of repeat.
var adders = map[string]string{
	"list": "'RPUSH',KEY,MARK..i", "set": "'SADD',KEY,MARK..i", "zset": "'ZADD',KEY,i,MARK..i",
	"hash": "'HSET',KEY,i,MARK..i", "stream": "'XADD',KEY,i..'-0','f',MARK..i",
}

func fill(kind, key, mark string, count int) string {
	return repeat(fmt.Sprint(count), strings.NewReplacer("KEY", "'"+key+"'", "MARK", "'"+mark+"'").Replace(adders[kind]))
}

// eachUser runs a test as a user with every right, and as one without WATCH and MULTI.
func eachUser(t *testing.T, server *redistest.Server, config providers.Config, test func(*testing.T, database)) {
	server.Run("ACL SETUSER viewer on >pw ~* +@read")
	t.Run("default", func(t *testing.T) { test(t, open(t, config)) })
	t.Run("viewer", func(t *testing.T) { test(t, open(t, as(config, "viewer", "pw"))) })
}

// keepWriting runs a script over and over until the test ends.
func keepWriting(t *testing.T, server *redistest.Server, script string) {
	l := redistest.Dial(t, server.Config())
	var writer sync.WaitGroup
	writer.Go(func() {
		for t.Context().Err() == nil {
			if _, err := l.ReadOne(context.Background(), 0, link.Cmd("EVAL", "local i=redis.call('INCR','n') "+script, "0")); err != nil {
				t.Error(err)
				return
			}
		}
	})
	t.Cleanup(writer.Wait)
}

func textOf(item providers.Item) string {
	return item.Name + item.Value + strings.Join(item.Fields, "")
}

func TestBusyCollectionIsExportedAsOfOneInstant(t *testing.T) {
	// Each keeps 50,000 elements with consecutive numbers.
	const size, mark = 50000, "an-element-of-some-length:"
	for kind, remove := range map[string]string{
		"list": "'LPOP',KEY", "set": "'SREM',KEY,MARK..old", "zset": "'ZPOPMIN',KEY", "hash": "'HDEL',KEY,old", "stream": "'XDEL',KEY,old..'-0'",
	} {
		t.Run(kind, func(t *testing.T) {
			server, _ := start(t, fill(kind, "busy", mark, size), fmt.Sprint("SET n ", size))
			// It loses elements so fast that some are gone between any two commands.
			keepWriting(t, server, strings.NewReplacer("KEY", "'busy'", "MARK", "'"+mark+"'").Replace(
				fmt.Sprintf("redis.call('INCRBY','n',99) for i=i,i+99 do local old=i-%d redis.call(%s) redis.call(%s) end",
					size, adders[kind], remove)))
			eachUser(t, server, server.Config(), func(t *testing.T, db database) {
				var numbers []int
				for _, item := range exportAll(t, db, providers.Selection{Prefix: "busy"})[0].Items {
					var n int
					_, err := fmt.Sscanf(item.Name+" "+item.Value+strings.Join(item.Fields, " "), map[string]string{
						"list": " " + mark + "%d", "set": " " + mark + "%d", "zset": mark + "%d", "hash": "%d", "stream": "%d",
					}[kind], &n)
					must(t, err)
					numbers = append(numbers, n)
				}
				slices.Sort(numbers)
				if len(slices.Compact(numbers)) != size || numbers[size-1]-numbers[0] != size-1 {
					t.Errorf("%d elements, from %d", len(numbers), numbers[0])
				}
			})
		})
	}
}

var swap = []string{"RENAME a t", "RENAME b a", "RENAME t b"}

func TestSwappedCollectionsAreNotMixed(t *testing.T) {
	one, other := strings.Repeat("x", 100), strings.Repeat("y", 100)
	for kind := range adders {
		t.Run(kind, func(t *testing.T) {
			server, proxy, _ := proxied(t, fill(kind, "a", one, 9000), fill(kind, "b", other, 9000))
			eachUser(t, server, proxy.Config(), func(t *testing.T, db database) {
				// Only a page after the first asks for so many.
				swapped := false
				proxy.Before(map[bool]string{true: "\r\n4007\r\n", false: "\r\n4000\r\n"}[kind == "list" || kind == "zset"], func() {
					server.Run(swap...)
					swapped = true
				})
				items := exportAll(t, db, providers.Selection{Keys: []string{"a"}})[0].Items
				ones := len(slices.DeleteFunc(slices.Clone(items), func(item providers.Item) bool { return strings.Contains(textOf(item), other) }))
				if !swapped || len(items) != 9000 || ones%9000 != 0 {
					t.Errorf("%d of %d elements are of one key, swapped = %v", ones, len(items), swapped)
				}
			})
		})
	}
}

func TestHugeKeyThatChangesIsNamed(t *testing.T) {
	const size = 270000
	server, _ := start(t, fill("hash", "a", "x", size), fill("hash", "b", "y", size), fill("stream", "log", "x", size))
	export := func(t *testing.T, db database, name string, meanwhile ...string) (items int, err error) {
		err = db.Export(t.Context(), providers.Selection{Keys: []string{name}}, func(record *providers.Record) error {
			if items == 0 {
				server.Run(meanwhile...)
			}
			items += len(record.Items)
			return nil
		})
		return items, err
	}
	eachUser(t, server, server.Config(), func(t *testing.T, db database) {
		if items, err := export(t, db, "a"); items != size || err != nil {
			t.Errorf("at rest: %d fields, %v", items, err)
		}
		_, err := export(t, db, "a", swap...)
		wantError(t, err, providers.CodeStale, "The key a changed")
		length := int(server.Do("XLEN", "log").Int())
		if items, err := export(t, db, "log", "XADD log * f v"); items != length || err != nil {
			t.Errorf("a stream that grows: %d entries of %d, %v", items, length, err)
		}
	})
	_, err := export(t, open(t, server.Config()), "a", "UNLINK a", fill("hash", "a", "z", 1000))
	wantError(t, err, providers.CodeStale, "The key a changed")
}

func TestSmallKeyHasTheExpiryOfItsValue(t *testing.T) {
	server, _ := start(t, "SET k lasting")
	keepWriting(t, server, `redis.call('DEL','k')
		if i%64 == 0 then redis.call('HSET','k','f','lasting') elseif i%2 == 0 then redis.call('SET','k','lasting')
		else redis.call('SET','k','timed','EX',100) end`)
	eachUser(t, server, server.Config(), func(t *testing.T, db database) {
		for range 300 {
			record := exportAll(t, db, providers.Selection{Keys: []string{"k"}})[0]
			if (record.Value == "timed") != (record.ExpiresAt != 0) {
				t.Fatalf("record = %+v", record)
			}
		}
	})
}

func TestWriteBetweenTheCommandsOfAKeyIsSeen(t *testing.T) {
	server, proxy, _ := proxied(t)
	server.Run("ACL SETUSER viewer on >pw ~* +@read", "SET k timed EX 100", "SET other lasting")
	db := open(t, as(proxy.Config(), "viewer", "pw"))
	// The first expiry is answered for another key, as if that had been renamed just after.
	proxy.Before("EXEC", func() {
		proxy.Rewrite(`(?s)^(.*?PEXPIRETIME\r\n)\$1\r\nk(\r\n\*2\r\n\$3\r\nGET\r\n\$1\r\nk\r\n\*2)`, "$1$$5\r\nother$2")
	})
	if record := exportAll(t, db, providers.Selection{Keys: []string{"k"}})[0]; record.ExpiresAt == 0 || proxy.Rewritten() != 1 {
		t.Errorf("record = %+v after %d rewrites", record, proxy.Rewritten())
	}
}

func TestExportOfAFullServer(t *testing.T) {
	_, db := start(t, "SET k v", fill("list", "l", strings.Repeat("x", 100), 9000), "CONFIG SET maxmemory 1")
	if records := exportAll(t, db, providers.Selection{}); len(records) != 2 || len(records[1].Items) != 9000 {
		t.Errorf("%d records", len(records))
	}
}

func TestExportThroughProxies(t *testing.T) {
	server, direct := start(t, "MSET a 1 b 2", "HSET h f v", "ZADD z 1 m", fill("list", "l", strings.Repeat("x", 100), 9000))
	named := providers.Selection{Keys: []string{"a", "b", "h", "z", "l"}}
	for name, startProxy := range map[string]func(testing.TB, *redistest.Server) providers.Config{
		"twemproxy": redistest.StartTwemproxy, "sharded": redistest.StartShardedProxy,
	} {
		t.Run(name, func(t *testing.T) {
			if got := exportAll(t, open(t, startProxy(t, server)), named); !reflect.DeepEqual(got, exportAll(t, direct, named)) {
				t.Errorf("got %.300s", fmt.Sprint(got))
			}
		})
	}
}

func TestImportThroughAShardedProxy(t *testing.T) {
	from, source := start(t, everyType...)
	to := redistest.Start(t)
	importAll(t, open(t, redistest.StartShardedProxy(t, to)), exportFile(t, source), providers.IfAbsent)
	wantLines(t, []string{to.Run("DBSIZE").Text}, from.Run("DBSIZE").Text)
}
