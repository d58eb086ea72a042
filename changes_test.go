package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"keyplan/internal/apptest"
	"keyplan/internal/bench"
	"keyplan/internal/journal"
	"keyplan/providers"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// quietKeys is how many keys only Keyplan writes, under ten prefixes.
const quietKeys = 3000

func quietKey(i int) string { return fmt.Sprintf("d:%d:%d", i%10, i) }

// database is what the property test needs of an engine, without Keyplan's own export.
type database struct {
	target string
	// read returns all that each key holds.
	read func() map[string]string
	// write is the second client. It stores a token under a prefix that Keyplan deletes, or fails.
	write func(token string) error
	// statement returns a write of a key.
	statement func(random *rand.Rand, key string) string
	// rare are further changes.
	rare []string
}

func redisDatabase(t *testing.T, config providers.Config) database {
	l := redistest.Dial(t, config)
	send := func(commands ...link.Command) []link.Reply {
		replies, err := l.Write(t.Context(), 0, commands...)
		providertest.Must(t, err)
		return replies
	}
	fills := []string{"SET K v PXAT 4102444800123", "HSET K a 1 b 2", "RPUSH K x y x", "SADD K m n", "ZADD K 1.5 m", "XADD K 5-1 f v"}
	var commands []link.Command
	for i := range quietKeys {
		commands = append(commands, link.Keyed(strings.Fields(strings.Replace(fills[i%7%6], "K", quietKey(i), 1))...))
	}
	send(commands...)
	reads := []string{"PEXPIRETIME K", "GET K", "HGETALL K", "LRANGE K 0 -1", "SMEMBERS K", "ZRANGE K 0 -1 WITHSCORES", "XRANGE K - +"}
	writes := []string{"DEL K", "SET K new", "PERSIST K", "EXPIRE K 9000", "HSET K a 3", "LPOP K", "SREM K m", "XDEL K 5-1", "RENAME K {K}:moved"}
	return database{
		target: config.Host + ":" + strconv.Itoa(config.Port), rare: []string{"FLUSHDB"},
		read: func() map[string]string {
			answers, err := l.ReadAll(t.Context(), 0, link.Cmd("KEYS", "*"))
			providertest.Must(t, err)
			held, commands := map[string]string{}, []link.Command{}
			for _, answer := range answers {
				for _, name := range answer[0].Strings() {
					for _, read := range reads {
						commands = append(commands, link.Keyed(strings.Fields(strings.Replace(read, " K", " "+name, 1))...))
					}
				}
			}
			for i, reply := range send(commands...) {
				if commands[i].Args[0] == "SMEMBERS" {
					slices.SortFunc(reply.Items, func(a, b link.Reply) int { return cmp.Compare(a.Text, b.Text) })
				}
				if reply.Kind != link.Error {
					held[commands[i].Args[1]] += reply.Cell().Text
				}
			}
			return held
		},
		write: func(token string) error {
			command := link.Keyed("RPUSH", "d:1:new:queue", token)
			if rand.IntN(4) == 0 {
				command = link.Keyed("SET", "d:2:new:"+token, token)
			}
			_, err := l.Write(context.Background(), 0, command)
			return err
		},
		statement: func(random *rand.Rand, key string) string {
			verb, rest, _ := strings.Cut(writes[random.IntN(len(writes))], " ")
			return verb + " " + strings.ReplaceAll(rest, "K", key)
		},
	}
}

func fileDatabase(t *testing.T) database {
	path, program, home := filepath.Join(t.TempDir(), "d.libredb"), bench.Program(t), t.TempDir()
	other := func(args ...string) error {
		command := exec.Command(program, args...)
		command.Env = []string{"HOME=" + home}
		return command.Run()
	}
	providertest.Must(t, cmp.Or(other("new", path), other("import", path, flatFile(t, "first", quietKeys))))
	return database{
		target: path,
		read: func() map[string]string {
			held := map[string]string{}
			for _, row := range apptest.Elsewhere(t, libredb.Engine, path, "prefix d:") {
				held[row[0]] = row[1]
			}
			return held
		},
		write: func(token string) error { return other("run", path, "put d:2:new:"+token+" "+token, "--yes") },
		statement: func(random *rand.Rand, key string) string {
			return []string{"delete " + key, "put " + key + " new", "put " + key + ":more x"}[random.IntN(3)]
		},
	}
}

func flatFile(t *testing.T, value string, keys int) string {
	var pairs []string
	for i := range keys {
		pairs = append(pairs, fmt.Sprintf("%q:%q", quietKey(i), value))
	}
	return apptest.File(t, "keys.json", "{"+strings.Join(pairs, ",")+"}")
}

// randomChange returns the arguments of a command, without its target.
func (d database) randomChange(t *testing.T, random *rand.Rand) []string {
	switch kind := random.IntN(9); {
	case kind < 3:
		return []string{"delete", "--prefix", []string{"d:", "d:1:", "d:2:", "d:7:"}[random.IntN(4)]}
	case kind < 5:
		return []string{"import", flatFile(t, strconv.Itoa(random.Int()), 1+random.IntN(quietKeys+500)), "--replace"}
	case kind == 5 && d.rare != nil:
		return []string{"run", d.rare[random.IntN(len(d.rare))]}
	}
	var lines []string
	for range []int{1, 40}[random.IntN(2)] {
		lines = append(lines, d.statement(random, quietKey(random.IntN(25))))
	}
	return []string{"run", strings.Join(lines, "\n"), "--batch"}
}

// KEYPLAN_SEED repeats the choices of a run, or makes others.
func TestChangesSurviveKillsAndASecondClient(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("KEYPLAN_SEED"), "1"), 10, 64)
	providertest.Must(t, err)
	t.Setenv(journal.KeyVariable, "a word")
	for name, start := range map[string]func(*testing.T) database{
		"single":  func(t *testing.T) database { return redisDatabase(t, redistest.Start(t).Config()) },
		"cluster": func(t *testing.T) database { return redisDatabase(t, redistest.StartCluster(t).Config()) },
		"file":    fileDatabase,
	} {
		t.Run(name, func(t *testing.T) {
			trial := &trial{T: t, database: start(t), home: t.TempDir(), random: rand.New(rand.NewPCG(seed, 0))}
			trial.run()
		})
	}
}

// trial is one run of the property test.
type trial struct {
	*testing.T
	database
	home   string
	random *rand.Rand
	// tokens counts the second client's writes, and stored lists those that it knows were made.
	tokens atomic.Int64
	stored []int64
	// unsure are the tokens that came while a command ran that was killed. The image of a busy key is
	// read just before its write and corrected just after, so a kill between the two misses the latest.
	unsure map[int64]bool
}

func tokenOf(n int64) string { return fmt.Sprintf("t%dt", n) }

func (t *trial) command(args ...string) *exec.Cmd {
	command := exec.Command(bench.Program(t), slices.Concat(args[:1], []string{t.target, "--yes"}, args[1:])...)
	command.Env = []string{"HOME=" + t.home, "XDG_STATE_HOME=" + t.home, journal.KeyVariable + "=a word"}
	return command
}

func (t *trial) run() {
	first := t.read()
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
			if n := t.tokens.Add(1); t.write(tokenOf(n)) == nil {
				t.stored = append(t.stored, n)
			}
		}
	})
	t.change()
	stop()
	writer.Wait()

	forever := func() journal.Limits { return journal.Limits{Age: time.Hour} }
	j := &journal.Journal{Dir: filepath.Join(t.home, "keyplan", "journal"), Limits: forever}
	changes, problems := j.List(t.Context())
	if len(problems) > 0 || len(changes) < 3 {
		t.Fatalf("the journal has %d changes, and %v", len(changes), problems)
	}
	t.checkTokens(j, changes)
	for _, change := range changes {
		// What a statement left is not known if Keyplan was killed before its reply.
		output, err := t.command("undo", change.ID, "--replace="+strconv.FormatBool(change.Interrupted)).CombinedOutput()
		if err != nil && !strings.Contains(string(output), "have changed since") {
			t.Fatalf("undo of %s: %v\n%s", change.What, err, output)
		}
	}
	last := t.read()
	maps.DeleteFunc(last, func(name, _ string) bool { return strings.Contains(name, ":new:") })
	for _, name := range slices.Concat(slices.Collect(maps.Keys(first)), slices.Collect(maps.Keys(last))) {
		if first[name] != last[name] {
			t.Fatalf("%s began as %q and ends as %q", name, first[name], last[name])
		}
	}
}

// change makes random changes, and kills every other one at about the time that it writes.
func (t *trial) change() {
	t.unsure = map[int64]bool{}
	usual := 200 * time.Millisecond
	for round := range 16 {
		command, from, start := t.command(t.randomChange(t.T, t.random)...), t.tokens.Load(), time.Now()
		providertest.Must(t, command.Start())
		if round%2 == 0 {
			_ = command.Wait() // a statement may meet the wrong type, and a file may be locked
			usual = (usual + time.Since(start)) / 2
			continue
		}
		kill := time.AfterFunc(time.Duration((0.3+t.random.Float64())*float64(usual)), func() { _ = command.Process.Kill() })
		_ = command.Wait()
		kill.Stop()
		for n, to := from, t.tokens.Load(); !command.ProcessState.Exited() && n <= to; n++ {
			t.unsure[n] = true
		}
	}
}

// checkTokens sees that all that the second client stored is in the database or in the journal.
func (t *trial) checkTokens(j *journal.Journal, changes []journal.Change) {
	var found strings.Builder
	for _, held := range t.read() {
		found.WriteString(held)
	}
	for _, change := range changes {
		reader, err := j.Open(t.Context(), change.ID)
		providertest.Must(t, err)
		for entry, err := range reader.Entries() {
			providertest.Must(t, err)
			providertest.Must(t, entry.EachPart(func(part *providers.Record) error {
				found.WriteString(part.Value)
				for _, item := range part.Items {
					found.WriteString(item.Value)
				}
				return nil
			}))
		}
		reader.Close()
	}
	for _, n := range t.stored {
		if text := found.String(); !strings.Contains(text, tokenOf(n)) && !t.unsure[n] {
			t.Fatalf("the second client's write %d of %d is lost", n, len(t.stored))
		}
	}
}
