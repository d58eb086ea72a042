package command

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// The table must agree with the server's own account of every command.
func TestTable_MatchesTheServer(t *testing.T) {
	server := redistest.Start(t)
	for _, entry := range server.Do("COMMAND").Items {
		for _, e := range append([]link.Reply{entry}, entry.At(9).Items...) {
			if problem := compareWithServer(e); problem != "" {
				t.Errorf("%s: %s", e.At(0).Text, problem)
			}
		}
	}
}

func compareWithServer(entry link.Reply) string {
	name := strings.Replace(upper(entry.At(0).Text), "|", " ", 1)
	spec, arity, flags := builtIn()[name], int(entry.At(1).Int()), entry.At(2).Strings()
	switch {
	case spec == nil:
		return "the table lacks it"
	// Later versions add optional arguments, and the table has the widest form.
	case spec.arity != arity && (spec.arity > 0 || !spec.takes(max(arity, -arity))):
		return fmt.Sprintf("arity %d, want %d", spec.arity, arity)
	case slices.Contains(flags, "write") && slices.Contains([]Class{Read, Stall, Session, Feed}, spec.class):
		return "it writes, but is of class " + string(spec.class)
	case slices.Contains(flags, "movablekeys") || slices.Contains(flags, "pubsub") || name == "CLUSTERSCAN":
		return ""
	}
	args := strings.Fields(name)
	for len(args) < max(arity, -arity) {
		args = append(args, "k"+strconv.Itoa(len(args)))
	}
	var want, got []int
	first, last := int(entry.At(3).Int()), int(entry.At(4).Int())
	for at := first; first > 0 && at <= (last+len(args))%len(args); at += int(entry.At(5).Int()) {
		want = append(want, at)
	}
	for _, key := range newCall(builtIn(), args).Keys {
		got = append(got, key.at)
	}
	if !slices.Equal(got, want) {
		return fmt.Sprintf("keys at %v, want %v", got, want)
	}
	return ""
}

// Random lines are given to redis-cli, and what the server stores is compared with our words.
func TestParse_AgreesWithRedisCLI(t *testing.T) {
	server := redistest.Start(t)
	pieces := []string{`"`, `"`, `'`, `'`, " ", " ", "\t", `\`, `\\`, `\"`, `\'`, `\n`, `\b`, `\x41`, `\xff`, `\x00`, `\xZ1`, `\x4`, "a", "b1", "é", "*", "#", `""`, "\xfe", "\v"}
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([]string, 3000)
	for i := range lines {
		lines[i] = fmt.Sprintf("RPUSH %d start ", i)
		for range 1 + random.IntN(8) {
			lines[i] += pieces[random.IntN(len(pieces))]
		}
	}
	cli := exec.CommandContext(t.Context(), "redis-cli", "-p", strconv.Itoa(server.Port))
	cli.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	if output, err := cli.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	accepted := 0
	for i, line := range lines {
		var ours []string
		if call := Of(NewDialect().Parse(line)[0]); call != nil {
			ours = call.Args[2:]
			accepted++
		}
		if theirs := server.Do("LRANGE", strconv.Itoa(i), "0", "-1").Strings(); !slices.Equal(ours, theirs) {
			t.Errorf("%q: we read %q, redis-cli %q", line, ours, theirs)
		}
	}
	if accepted < len(lines)/5 || accepted == len(lines) {
		t.Errorf("%d of %d lines parse, which does not test both outcomes", accepted, len(lines))
	}
}

// Every command that Compose can write must be one that the server takes, on a key of its type.
func TestCompose_RunsOnTheServer(t *testing.T) {
	server := redistest.Start(t)
	seeds := map[inventory.ValueType]string{"string": "SET k 1", "hash": "HSET k 1 1", "list": "RPUSH k 1 2", "set": "SADD k 1", "zset": "ZADD k 1 1", "stream": "XADD k 1 f v"}
	for op, byType := range forms {
		for valueType, seed := range seeds {
			form := cmp.Or(byType["*"], byType[valueType])
			for _, reverse := range []bool{false, true} {
				intent := providers.Intent{Op: op, Key: "k", Type: valueType, N: 1, Values: []string{"2"}, Reverse: reverse}
				if strings.Contains(form, "other") {
					intent.Others = []string{"other"}
				}
				if valueType != inventory.TypeString || strings.Contains(form, " member") {
					intent.Members = []string{"1"}
				}
				switch op {
				case providers.OpExpire:
					intent.TTL = 1e9
				case providers.OpSetBit:
					intent.Values = []string{"1"}
				case providers.OpDistance:
					intent.Members, intent.Values = []string{"1", "1"}, []string{"km"}
				case providers.OpNearby:
					intent.Values = []string{"2", "km"}
				case providers.OpEstimate, providers.OpObserve:
					seed = "PFADD k 1"
				case providers.OpPending, providers.OpConsumers:
					seed = "XGROUP CREATE k 1 0 MKSTREAM"
				}
				if text, err := compose(intent); (err == nil) != (form != "") {
					t.Errorf("%s on a %s: %q, %v", op, valueType, text, err)
				} else if err == nil {
					server.Run("FLUSHDB", seed, text)
				}
			}
		}
	}
}

func TestScrub_HidesWhatTheServerEchoes(t *testing.T) {
	server := redistest.Start(t, "--rename-command", "CONFIG", "")
	for _, text := range []string{"ACL SETUSER ann hunter2", "ACL SETUSER ann #hunter2", `ACL SETUSER ann "#hunter2\nx"`, "AUHT hunter2",
		"CONFIG SET requirepass hunter2" + strings.Repeat("x", 200), "HELLO 2 hunter2", "REDISCLI_AUTH=hunter2 redis-cli"} {
		call := Of(parsed(t, text))
		echo := server.Send(link.Cmd(call.Args...))[0].Text
		if scrubbed := call.Scrub(echo); !strings.Contains(echo, "hunter2") || strings.Contains(scrubbed, "hunter2") {
			t.Errorf("%s: %q became %q", text, echo, scrubbed)
		}
	}
}
