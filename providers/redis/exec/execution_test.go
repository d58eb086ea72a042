package exec

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
	"keyplan/providers/tokenizer"
)

type gateCases struct {
	Setup [][]string `json:"redis_setup"`
	Cases []struct{ Engine, Kind, Buffer string }
}

func readGateCases(t *testing.T) (cases gateCases) {
	data, err := os.ReadFile("testdata/gate.json")
	must(t, err)
	must(t, json.Unmarshal(data, &cases))
	return cases
}

// The gate's verdicts hold for a user who may run nothing but reads, and not COMMAND.
func TestGateCases(t *testing.T) {
	f, cases := start(t), readGateCases(t)
	for _, args := range cases.Setup {
		f.Do(args...)
	}
	for _, rules := range []string{"~* +@all", "~* +@read +@connection -@dangerous -command"} {
		f.as(rules)
		for _, c := range cases.Cases {
			if c.Engine != "redis" {
				continue
			}
			statement := providers.ReviewFirst(f.shared.dialect, c.Buffer, nil).Statement
			if f.asks(c.Buffer) == (c.Kind == "read") || (statement.Problem != nil) != (c.Kind == "unparsed") || (c.Kind == "read" && !statement.ReadOnly) {
				t.Errorf("%q is not treated as %s for %s", c.Buffer, c.Kind, rules)
			}
		}
	}
}

// executor runs writes on freshly seeded data and judges them by what they really did.
type executor struct {
	*fixture
	seed     []link.Command
	examples [][]string
}

func newExecutor(t *testing.T) *executor {
	e := &executor{fixture: start(t, "SET dumped value"), seed: []link.Command{link.Cmd("FLUSHALL")}}
	e.connect(e.Config())
	payload := e.Do("DUMP", "dumped").Text
	for _, args := range readGateCases(t).Setup {
		e.seed = append(e.seed, link.Cmd(args...))
	}
	for _, line := range []string{"PFADD hll2 z", "HSET ht a 1 b 2", "HEXPIRE ht 9999 FIELDS 1 a", "EXPIRE ht 99999", "ARSET ar 0 a b", "VADD v VALUES 2 1 0 a",
		"XGROUP CREATE x g 0", "XREADGROUP GROUP g c COUNT 1 STREAMS x >", "SELECT 1", "SET far away", "SELECT 0"} {
		e.seed = append(e.seed, link.Cmd(strings.Fields(line)...))
	}
	text, err := os.ReadFile("testdata/writes.txt")
	must(t, err)
	for _, line := range tokenizer.SplitCommands(strings.ReplaceAll(string(text), "PAYLOAD", texts.Quote(payload))) {
		if args := line.Args(); e.has(args[0]) {
			e.examples = append(e.examples, args)
		}
	}
	return e
}

// judge reports whether the server took the command.
func (e *executor) judge(args []string) bool {
	e.Send(e.seed...)
	text, before := texts.QuoteAll(args...), e.contents()
	statement, asks, noUndo := e.parse(text), e.asks(text), e.preview(text).NoUndo
	options := providers.RunOptions{Confirmed: asks}
	// The workbench keeps the images of a flush.
	undoable := noUndo == "" && !statement.ReadOnly && statement.Flush == providers.NoFlush
	if undoable {
		options = e.journaled(options)
	}
	_, err := e.console.Run(e.t.Context(), statement, options)
	if err != nil && providers.CodeOf(err) != providers.CodeStatement {
		e.t.Errorf("%s: %v", text, err)
	}
	after := e.contents()

	changed := false
	names := maps.Clone(before)
	maps.Copy(names, after)
	for name := range names {
		if cmp.Equal(before[name], after[name]) {
			continue
		}
		changed = true
		if !statement.Unbounded && !slices.Contains(statement.Writes, name[2:]) {
			e.t.Errorf("%s changed %s, which is not among %q", text, name, statement.Writes)
		}
		if !asks && !keeps(before[name], after[name]) {
			e.t.Errorf("%s did not ask, and turned %s from %q into %q", text, name, before[name], after[name])
		}
	}
	if changed && err == nil && undoable {
		if _, err := e.last.TryUndo(e.bulk()); err != nil {
			e.t.Errorf("%s: undo: %v", text, err)
		} else if diff := cmp.Diff(before, e.contents()); diff != "" {
			e.t.Errorf("%s: undo left a difference:\n%s", text, diff)
		}
	}
	return err == nil
}

// keeps reports whether all that a key held is still there.
func keeps(before, after held) bool {
	switch {
	case before.Type == "":
		return true
	case before.Type != after.Type || before.Expiry != after.Expiry:
		return false
	case before.Type == "string":
		// A HyperLogLog is rewritten as it grows.
		return strings.HasPrefix(after.Parts[0], before.Parts[0]) || (strings.HasPrefix(before.Parts[0], "HYLL") && strings.HasPrefix(after.Parts[0], "HYLL"))
	}
	rest := after.Parts
	for _, part := range before.Parts {
		at := slices.Index(rest, part)
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

func TestEveryWriteOfTheServer(t *testing.T) {
	e := newExecutor(t)
	// These change no key of this server alone, or need a cluster, and always ask.
	ran := map[string]bool{}
	for _, text := range []string{"MIGRATE", "FUNCTION LOAD", "FUNCTION DELETE", "FUNCTION FLUSH", "FUNCTION RESTORE", "TRIMSLOTS", "CLUSTER FLUSHSLOT"} {
		ran[text] = e.parse(text).Risk == providers.Always
	}
	for _, args := range e.examples {
		if ran[command.Of(e.shared.dialect.Build(args...)).Name] = true; !e.judge(args) {
			t.Errorf("the server refused %q", args)
		}
	}
	for _, entry := range e.Do("COMMAND").Items {
		for _, listed := range append([]link.Reply{entry}, entry.At(9).Items...) {
			name := strings.ToUpper(strings.Replace(listed.At(0).Text, "|", " ", 1))
			if slices.Contains(listed.At(2).Strings(), "write") && !ran[name] {
				t.Errorf("%s is a write, and was not run", name)
			}
		}
	}
}

// Options in odd places, and keys or values named like options, must not fool the gate.
func TestMutatedWrites(t *testing.T) {
	e := newExecutor(t)
	keys := strings.Fields("s t n h ht l l2 set z x new a 1 2 0")
	options := strings.Fields("NX nx XX GET STORE REPLACE DB MAXLEN FIELDS FNX KEEPTTL PERSIST INCR BY EX STREAMS SET")
	random := rand.New(rand.NewPCG(3, 4))
	taken := 0
	for range 8 {
		for _, example := range e.examples {
			args := slices.Clone(example)
			if call := command.Of(e.shared.dialect.Build(args...)); call.Waits || call.Class != command.Write {
				continue
			}
			at, key, option := 1+random.IntN(len(args)-1), keys[random.IntN(len(keys))], options[random.IntN(len(options))]
			switch random.IntN(5) {
			case 0:
				args[at] = option
			case 1:
				args = slices.Insert(args, at+1, option)
			case 2:
				args = slices.Insert(args, at+1, option, key)
			default:
				args[at] = key
			}
			// What expires within the test would look like a loss.
			timed := strings.Contains(strings.Join(args, " "), "EX") || strings.HasPrefix(args[0], "RESTORE")
			if soon := timed && at > 1 && (key == "1" || key == "2"); !soon && e.judge(args) {
				taken++
			}
		}
	}
	if taken < 200 {
		t.Errorf("the server took only %d of the mutated commands", taken)
	}
}
