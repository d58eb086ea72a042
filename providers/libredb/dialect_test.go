package libredb

import (
	"strings"
	"testing"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

func TestParse(t *testing.T) {
	d := openWith(t).Dialect()
	for buffer, want := range map[string]command{
		"GET delete":                      {verbGet, "delete", ""},
		"# read\r\n  Delete 'a:1'\r\n":    {verbDelete, "a:1", ""},
		"delete from":                     {verbDelete, "from", ""},
		`PUT "a:1" '{"x":1}'`:             {verbPut, "a:1", `{"x":1}`},
		"put 'a b' three  bare\twords":    {verbPut, "a b", "three bare words"},
		`put "" ""`:                       {verbPut, "", ""},
		`'put' "\xff\n" 'it\'s \n'`:       {verbPut, "\xff\n", `it's \n`},
		"\ufeffPREFIX a:":                 {verbPrefix, "a:", ""},
		"range a b":                       {verbRange, "a", "b"},
		`get "\x00libredb:catalog:users"`: {verbGet, catalogPrefix + "users", ""},
	} {
		statement := providertest.Parse(t, d, buffer)
		if statement.Native != want {
			t.Errorf("%q is %#v, want %#v", buffer, statement.Native, want)
		}
		risk, writes := providers.Safe, []string(nil)
		if want.verb == verbPut || want.verb == verbDelete {
			risk, writes = providers.IfPresent, []string{want.key}
		}
		expect(t, buffer, []any{statement.Risk, statement.ReadOnly, statement.Writes}, []any{risk, writes == nil, writes})
	}
}

// verdict is a finding without its message.
func verdict(findings []providers.Finding) string {
	var parts []string
	for _, finding := range findings {
		parts = append(parts, strings.TrimSuffix(string(finding.Code)+" -> "+finding.Fix, " -> "))
	}
	return strings.Join(parts, ", ")
}

func TestWhatDoesNotParse(t *testing.T) {
	d := openWith(t, shop...).Dialect()
	for buffer, want := range map[string]string{
		"drop a:1":                           "unknown-command",
		"SELECT * FROM users;":               "unknown-command -> prefix users:",
		"SELECT * FROM users WHERE n='x';":   "unknown-command",
		"DELETE FROM users":                  "unknown-command",
		"SET k 'a b'":                        `unknown-command -> put k "a b"`,
		"SET k v EX 10":                      "unknown-command",
		"del k":                              "unknown-command -> delete k",
		"del k l":                            "unknown-command",
		"KEYS users:*":                       "unknown-command -> prefix users:",
		"KEYS users:*:cart":                  "unknown-command",
		"SCAN 0 MATCH users:* COUNT 50":      "unknown-command -> prefix users:",
		"scan users:":                        "unknown-command -> prefix users:",
		"prefx users:":                       "unknown-command -> prefix users:",
		"lrange a b":                         "unknown-command",
		`{"command":"get","args":["k"]}`:     "unknown-command",
		"get":                                "wrong-arity",
		"get a b":                            "wrong-arity",
		"put k":                              "wrong-arity",
		"range a":                            "wrong-arity",
		"delete a b":                         "wrong-arity",
		`prefix ""`:                          `wrong-arity -> range "" "\xff"`,
		`put k say "hello" twice`:            "bad-quoting",
		`put k {"a": 1}`:                     `bad-quoting -> put k '{"a": 1}'`,
		`get "open`:                          "bad-quoting",
		"1. get version":                     "not-one-command -> get version",
		"get a\nget b":                       "not-one-command",
		`put "\x00libredb:catalog:users" {}`: "reserved-key",
		`delete "\x00other"`:                 "reserved-key",
	} {
		review := providers.ReviewFirst(d, buffer, nil)
		if got := verdict(review.Findings); got != want || review.Statement.Problem == nil || review.Statement.Native != nil {
			t.Errorf("%s: %q, want %q and no statement", buffer, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	p := openWith(t, shop...)
	inv := scanAll(t, p)
	for buffer, want := range map[string]string{
		"get users:1":         "",
		"get users:9":         "",
		"get version":         "",
		"get config:*":        "",
		"get config:a?b":      "",
		"prefix us":           "",
		"prefix refunds:":     "",
		"prefix ref":          "",
		"range a b":           "",
		"put invoices:1 x":    "",
		"put flag on":         "",
		"GET users:*":         "wildcard-key -> prefix users:",
		"prefix users:*":      "wildcard-key -> prefix users:",
		"get *":               `wildcard-key -> range "" "\xff"`,
		"get users:*:cart":    "wildcard-key",
		"get users:?":         "wildcard-key",
		"delete users:*":      "wildcard-key",
		"range users:* zzz":   "wildcard-key",
		"put users:* x":       "wildcard-key, breaks-schema",
		"get invoices:1":      "unknown-name",
		"range inv:1 inv:9":   "unknown-name",
		"get user:1":          "unknown-name -> get users:1",
		"get user:9":          "unknown-name",
		"prefix Users:":       "unknown-name -> prefix users:",
		"prefix usres":        "unknown-name -> prefix users:",
		"get users":           "unknown-name -> prefix users:",
		"get vezsion":         "unknown-name -> get version",
		"get users:1;":        "unknown-name -> get users:1",
		"delete user:1":       "unknown-name",
		"delete users":        "unknown-name",
		"put user:3 x":        "unknown-name",
		"put articles:a2 [1]": "",
		"put articles:a2 hi":  "breaks-schema",
	} {
		review := providers.ReviewFirst(p.Dialect(), buffer, inv)
		if got := verdict(review.Findings); got != want || review.Statement.Problem != nil {
			t.Errorf("%s: %q, want %q", buffer, got, want)
		}
	}
	expect(t, "with no inventory",
		verdict(providers.ReviewFirst(p.Dialect(), "get a:*", nil).Findings), "wildcard-key -> prefix a:")
}

func TestSchemaBreachesAreFoundAndAskedAbout(t *testing.T) {
	p := openWith(t, shop...)
	inv := scanAll(t, p)
	for _, c := range []struct{ key, value, says string }{
		{"users:4", `{"age":-1.5e3, "\u0069d":"4","name":""}`, ""},
		{"users:a:b", `{"id":"a:b","name":7,"name":"last wins","age":1}`, ""},
		{"refunds:", `{"id":"","paid":false,"meta":{"any":[null]}}`, ""},
		{"users:4", `plain`, "not JSON"},
		{"users:4", `[]`, "JSON object"},
		{"users:4", `{"id":"4","name":"x"}`, "age is missing"},
		{"users:4", `{"id":"4","name":"x","age":1,"pet":1}`, "pet is not a column"},
		{"users:4", `{"id":"4","name":null,"age":1}`, "name must be of type string, not null"},
		{"users:4", `{"id":"4","name":"x","age":"1"}`, "age must be of type number"},
		{"users:4", `{"id":"4","name":"x","age":1e999}`, "not infinity"},
		{"users:4", `{"id":"5","name":"x","age":1}`, "id must be 4"},
		{"refunds:1", `{"id":"1","paid":true,"meta":[]}`, "not array"},
		{"users:4", strings.Repeat("[", 1e6), "not JSON"},
	} {
		review := providers.ReviewFirst(p.Dialect(), texts.QuoteAll("put", c.key, c.value), inv)
		impact, err := p.Preview(t.Context(), []providers.Statement{review.Statement})
		must(t, err)
		_, err = p.Run(t.Context(), review.Statement, providers.RunOptions{})
		if c.says == "" {
			must(t, err)
			expect(t, c.value, len(review.Findings)+len(impact.Warnings), 0)
			providertest.Rows(t, p, texts.QuoteAll("delete", c.key))
			continue
		}
		expect(t, c.says, verdict(review.Findings), "breaks-schema")
		expectSaid(t, impact.Warnings, c.says)
		expectCode(t, err, providers.CodeChanged, c.says)
	}
	providertest.Rows(t, p, "put users:4 confirmed")
}

func TestPasswordsAreRedacted(t *testing.T) {
	d := openWith(t).Dialect()
	for _, buffer := range []string{"AUTH hunter2", "'auth' me hunter2",
		"HELLO 3 AUTH me hunter2", "CONFIG SET requirepass hunter2", "redis-cli -a hunter2",
		`{"command":"AUTH","args":["hunter2"]}`, "get 'open\nAUTH hunter2", "redis://me:hunter2@host", "put config:db postgres://me:hunter2@host/db",
		"put cfg redis://hunter2@host", "put cfg postgres://h/db?password=hunter2",
		"put user:1:password hunter2", "PUT 'api key' my hunter2", `put user:1 '{"db":{"password":"hunter2"}}'`,
		`put user:1 "{\"token\":\"hunter2\"}"`, `put user:1 {"password":"hunter2"}`, `put user:1:password "hunter2`,
		"HSET u password hunter2", "UPDATE u SET password_hash='hunter2'", `{"command":"SET","args":["db:secret","hunter2"]}`} {
		statement := d.Parse(buffer)[0]
		if strings.Contains(statement.Redacted, "hunter2") ||
			(statement.Problem != nil && strings.Contains(statement.Problem.Message, "hunter2")) {
			t.Errorf("%s: %q, %+v", buffer, statement.Redacted, statement.Problem)
		}
	}
	for _, text := range []string{"put config hello there", "get user:1:password", `put a '{"kind":"password"}'`} {
		expect(t, "a harmless statement", d.Parse(text)[0].Redacted, text)
	}
}

func TestCompose(t *testing.T) {
	p := openFixture(t, "v1-binary")
	between := func(from, to providers.Bound) providers.Intent {
		return providers.Intent{Op: providers.OpKeyRange, From: from, To: to}
	}
	for _, c := range []struct {
		intent providers.Intent
		want   []string
	}{
		{providers.Intent{Op: providers.OpScan}, []string{"b:\xff", "b:\xff\x00", "b;", "bin:all", "bin:nested", "\x80", "\x81", "\xff", "\xff\xff\xff\xff\xff"}},
		{providers.Intent{Op: providers.OpScan, Prefix: "b:\xff", Type: inventory.TypeString}, []string{"b:\xff", "b:\xff\x00"}},
		{providers.Intent{Op: providers.OpExists, Key: "\x80"}, []string{"\x80"}},
		{between(providers.Bound{Value: "b:\xff", Exclusive: true}, providers.Bound{Value: "b;"}), []string{"b:\xff\x00", "b;"}},
		{between(providers.Bound{}, providers.Bound{Value: "b:\xff\x00", Exclusive: true}), []string{"b:\xff"}},
		{between(providers.Bound{Value: "\xff"}, providers.Bound{}), []string{"\xff", "\xff\xff\xff\xff\xff"}},
	} {
		text, err := p.Dialect().Compose(c.intent)
		must(t, err)
		expect(t, text, keysOf(t, p, text), c.want)
	}
	for _, intent := range []providers.Intent{
		{Op: providers.OpScan, Suffix: ":cart"},
		{Op: providers.OpScan, Type: inventory.TypeHash},
		{Op: providers.OpSet, Key: "k", Values: []string{"v"}, TTL: time.Minute},
		{Op: providers.OpSet, Key: "k"},
		{Op: providers.OpDelete, Key: "k", Others: []string{"l"}},
		{Op: providers.OpDelete, Key: "\x00"},
		{Op: providers.OpCountKeys}, {Op: providers.OpIncrement}, {Op: providers.OpSelect},
	} {
		_, err := p.Dialect().Compose(intent)
		expectCode(t, err, providers.CodeUnsupported)
	}
}

func TestComplete(t *testing.T) {
	p := openWith(t, append([][]string{{"two words", ""}}, shop...)...)
	inv := scanAll(t, p)
	for line, want := range map[string]providers.Completion{
		"":                  {Candidates: verbs},
		"P":                 {Candidates: []string{"put", "prefix"}},
		"get u":             {From: 4, Candidates: []string{"users:"}, Hint: "get KEY"},
		"get  users:":       {From: 5, Candidates: []string{"users:1", "users:2", "users:3"}, Hint: "get KEY"},
		"delete 'two w":     {From: 7, Candidates: []string{`"two words"`}, Hint: "delete KEY"},
		"range a v":         {From: 8, Candidates: []string{"version"}, Hint: "range START END"},
		"put config:theme ": {From: 17, Hint: "put KEY VALUE"},
		"# get u":           {From: 7},
	} {
		expect(t, line, p.Dialect().(providers.Completer).Complete(line, inv), want)
	}
}

func FuzzDialect(f *testing.F) {
	p := openWith(f, shop...)
	providertest.FuzzDialect(f, p.Dialect(), scanAll(f, p), "get users:*", `put users:1 '{"id":"1","password":"x"}'`,
		"SCAN 0 MATCH a* COUNT 1", "select * from users", "rang a b", "1. ", `get "a`, "prefix :1:")
}

func FuzzCommandsReadBack(f *testing.F) {
	d := openWith(f).Dialect()
	f.Add("users:1", `{"id":"1"}`)
	f.Add("10\u00a0km", "👩\u200d💻 ❤\ufe0f 'a' \xff")
	f.Fuzz(func(t *testing.T, from, to string) {
		if c := (command{verbRange, from, to}); providertest.Parse(t, d, c.String()).Native != c {
			t.Errorf("%#v does not read back from %s", c, c)
		}
	})
}
