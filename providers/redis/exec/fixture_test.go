package exec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
	"keyplan/providers/redis/transfer"
)

var (
	must      = providertest.Must
	confirmed = providers.RunOptions{Confirmed: true}
	unasked   = providers.RunOptions{}
)

// fixture is a console on a real server, reached through a proxy. The server's
// own methods act as another client.
type fixture struct {
	*redistest.Server
	t       testing.TB
	proxy   *redistest.Proxy
	shared  *Shared
	console providers.Runner
	// last is the change of the latest write.
	last *providertest.Change
}

func start(t testing.TB, setup ...string) *fixture {
	f := &fixture{Server: redistest.Start(t), t: t}
	f.Run(setup...)
	f.proxy = redistest.StartProxy(t, f.Server)
	return f.connect(f.proxy.Config())
}

func (f *fixture) connect(config providers.Config) *fixture {
	f.shared = New(redistest.Dial(f.t, config), command.NewDialect())
	console := f.shared.Console()
	f.t.Cleanup(func() { must(f.t, console.Close()) })
	f.console = console
	return f
}

// as connects again as a user with the given ACL rules.
func (f *fixture) as(rules string) *fixture {
	f.Run("ACL SETUSER limited reset on >pass " + rules)
	config := f.proxy.Config()
	config.User, config.Secrets.Password = "limited", "pass"
	return f.connect(config)
}

func (f *fixture) parse(text string) providers.Statement {
	f.t.Helper()
	return providertest.Parse(f.t, f.shared.dialect, text)
}

// try runs a statement with a journal, and without one if that cannot be had, as the gate does.
func (f *fixture) try(text string, options providers.RunOptions) (*providers.Result, error) {
	f.t.Helper()
	statement := f.parse(text)
	if len(statement.Writes) > 0 && !statement.Unbounded {
		result, err := f.console.Run(f.t.Context(), statement, f.journaled(options))
		if providers.CodeOf(err) != providers.CodeNoImage {
			return result, err
		}
	}
	return f.console.Run(f.t.Context(), statement, options)
}

// journaled starts a new change.
func (f *fixture) journaled(options providers.RunOptions) providers.RunOptions {
	f.last = providertest.NewChange(f.t)
	options.Journal = f.last
	return options
}

// write runs a statement that must get its undo.
func (f *fixture) write(text string) *providertest.Change {
	f.t.Helper()
	if _, err := f.console.Run(f.t.Context(), f.parse(text), f.journaled(confirmed)); err != nil {
		f.t.Fatalf("%.80s: %v", text, err)
	}
	return f.last
}

func (f *fixture) bulk() providers.Bulk { return transfer.New(f.shared.link) }

// undo takes all of a change back.
func (f *fixture) undo(change *providertest.Change) {
	f.t.Helper()
	change.Undo(f.bulk())
}

// conflicts tries an undo, and reports whether that has left a key.
func (f *fixture) conflicts(change *providertest.Change) bool {
	f.t.Helper()
	undo, err := change.TryUndo(f.bulk())
	must(f.t, err)
	return undo.Counts().Left > 0
}

// run runs a statement as confirmed, and ends the test if it fails.
func (f *fixture) run(text string) *providers.Result {
	f.t.Helper()
	result, err := f.try(text, confirmed)
	if err != nil {
		f.t.Fatalf("%s: %v", text, err)
	}
	return result
}

func (f *fixture) preview(buffer string) *providers.Impact {
	f.t.Helper()
	impact, err := f.console.Preview(f.t.Context(), f.shared.dialect.Parse(buffer))
	must(f.t, err)
	return impact
}

// asks applies the gate's rule for a connection with no marks.
func (f *fixture) asks(buffer string) bool {
	f.t.Helper()
	statement := providers.ReviewFirst(f.shared.dialect, buffer, nil).Statement
	if statement.Risk == providers.Always || statement.ReadOnly {
		return statement.Risk == providers.Always
	}
	impact := f.preview(buffer)
	return impact.Loses || len(impact.Warnings) > 0
}

// expect checks the rows of a statement, written as "a b|c d".
func (f *fixture) expect(text, want string) {
	f.t.Helper()
	if got := table(f.run(text)); got != want {
		f.t.Errorf("%s gives %q, want %q", text, got, want)
	}
}

func (f *fixture) expectCode(err error, want providers.Code) {
	f.t.Helper()
	if providers.CodeOf(err) != want {
		f.t.Errorf("error = %v (%s), want %s", err, providers.CodeOf(err), want)
	}
}

func (f *fixture) has(name string) bool {
	return f.Do("COMMAND", "INFO", name).At(0).Kind == link.Array
}

func table(result *providers.Result) string {
	var rows []string
	for _, row := range result.Rows {
		var cells []string
		for _, cell := range row {
			if cell.Kind == providers.KindNull {
				cell.Text = "(nil)"
			}
			cells = append(cells, cell.Text)
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return strings.Join(rows, "|")
}

// held is what a key holds, read without any of the code under test.
type held struct {
	Type, Expiry string
	Parts        []string
	// State is what a stream has beside its data: its last id, consumers and counts of deliveries.
	State string
}

// contents returns the keys of databases 0 and 1, as "0/name".
func (f *fixture) contents() map[string]held {
	const script = `
local function flat(v) if type(v) ~= 'table' then return tostring(v) end
	local out = {} for i, e in ipairs(v) do out[i] = flat(e) end return table.concat(out, ' ') end
local all = {}
for db = 0, 1 do redis.call('SELECT', db)
	for _, k in ipairs(redis.call('KEYS', '*')) do
		local t, parts, state = redis.call('TYPE', k).ok, {}, {}
		local function add(v) parts[#parts+1] = flat(v) end
		local function each(list) for _, v in ipairs(list) do add(v) end end
		if t == 'string' then add(redis.call('GET', k))
		elseif t == 'list' then each(redis.call('LRANGE', k, 0, -1))
		elseif t == 'set' then each(redis.call('SMEMBERS', k))
		elseif t == 'zset' then for _, m in ipairs(redis.call('ZRANGE', k, 0, -1)) do add{m, redis.call('ZSCORE', k, m)} end
		elseif t == 'hash' then for _, m in ipairs(redis.call('HKEYS', k)) do
			add{m, redis.call('HGET', k, m), redis.pcall('HPEXPIRETIME', k, 'FIELDS', 1, m)} end
		elseif t == 'stream' then each(redis.call('XRANGE', k, '-', '+'))
			state[1] = redis.call('XINFO', 'STREAM', k)[8]
			for _, g in ipairs(redis.call('XINFO', 'GROUPS', k)) do add{g[2], g[8]}
				for _, c in ipairs(redis.call('XINFO', 'CONSUMERS', k, g[2])) do state[#state+1] = c[2] end
				for _, p in ipairs(redis.call('XPENDING', k, g[2], '-', '+', 99)) do add{g[2], p[1], p[2]} state[#state+1] = p[4] end end
		elseif t == 'vectorset' then for _, m in ipairs(redis.call('VRANGE', k, '-', '+')) do add{m, redis.call('VEMB', k, m), redis.call('VGETATTR', k, m)} end
		else add(redis.call('DUMP', k)) end
		all[#all+1] = {db .. '/' .. k, t, redis.call('PEXPIRETIME', k), parts, flat(state)}
	end
end
return all`
	contents := map[string]held{}
	for _, key := range f.Do("EVAL", script, "0").Items {
		h := held{Type: key.At(1).Text, Expiry: key.At(2).Text, Parts: key.At(3).Strings(), State: key.At(4).Text}
		if h.Type == "set" || h.Type == "hash" {
			slices.Sort(h.Parts)
		}
		contents[key.At(0).Text] = h
	}
	return contents
}

// fill returns a statement that runs a command n times, with i counting from 1.
func fill(n int, call string) string {
	return texts.QuoteAll("EVAL", fmt.Sprintf("for i=1,%d do redis.call(%s) end", n, call), "0")
}
