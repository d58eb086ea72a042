package command

import (
	"slices"
	"strings"
	"testing"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/providertest"
)

func parsed(t testing.TB, text string) providers.Statement {
	t.Helper()
	return providertest.Parse(t, NewDialect(), text)
}

// verdict is a statement's classification in a word.
func verdict(s providers.Statement) string {
	word := map[providers.Risk]string{providers.Always: "always", providers.IfPresent: "if-present", providers.Safe: "safe"}[s.Risk]
	if s.ReadOnly {
		word += " read"
	}
	if s.Unbounded {
		word += " unbounded"
	}
	if s.Wipes {
		word += " wipes"
	}
	return word
}

func TestParse_Classifies(t *testing.T) {
	for want, lines := range map[string][]string{
		"safe read": {"get k", "SELECT 3", "MULTI", "WATCH k", "CONFIG GET *", "client list", "ACL LOG 5", "OBJECT HELP", "GETEX k", "SORT l BY store GET store",
			"GEORADIUSBYMEMBER g store 1 km", "BITFIELD k GET u8 0", "XREAD BLOCK 0 STREAMS x $", "HGETEX h FIELDS 1 a", "JSON.GET j $", "HGET k",
			"SORT_RO l", "BITFIELD_RO k", "GEORADIUS_RO g 1 1 1 km"},
		"safe": {"RPUSH l a", "SADD s a", "SETNX k v", "set k v ex 5 nx", "XADD x * MAXLEN 0", "XADD x NOMKSTREAM 5-* f v", "APPEND k v", "ZADD z NX 1 a",
			"COPY a b", "RESTORE k 0 x", "HSETNX h f v", "JSON.SET j $ 1 NX", "MSETEX 1 k v NX", "HSETEX h FNX FIELDS 1 f v", "PUBLISH c m"},
		"if-present": {"SET k NX", "SET k v IFEQ NX", "INCR n", "HSET h f v", "ZADD z 1 NX", "XADD x MAXLEN 0 * f v", "XADD x NOMKSTREAM MINID 1 * f v", "GETEX k PXAT 1",
			"SORT l STORE d", `SORT l "store\x00x" d`, "COPY a b replace", "JSON.DEL j", "PERSIST k", "RENAMENX a b", "MSETEX 1 k NX", "HSETEX h FIELDS 1 FNX v",
			"HGETEX h FIELDS 1 a PX 1", "XREADGROUP GROUP g c STREAMS x >", "SET k"},
		"always read":            {"KEYS *", "EVAL_RO x 0", "evalsha_ro 0a 1 k", "FCALL_RO f 0"},
		"always":                 {"CONFIG SET a b", "ACL LOG RESET", "BLPOP l 0", "shutdown now save", "SHUTDOWN ABORT", "REPLICAOF NO ONE", "CONFIG", `MIGRATE h 1 k 0 5`},
		"always wipes":           {"SHUTDOWN", "shutdown nosave now"},
		"safe unbounded":         {"EXEC"},
		"always unbounded":       {"WIPE", "FT.DROPINDEX i", "CONFIG FROB", "SELECT * FROM users", `"ſcan" 0`, `"CONFIG GET" x`, `"GET\x00" k`},
		"always unbounded wipes": {"FLUSHDB", "flushall async", "REPLICAOF h 1", "SWAPDB 0 1", "EVAL x 0", "EVALSHA 0a 0", "FCALL f 0", "CLUSTER RESET"},
	} {
		for _, line := range lines {
			statement := parsed(t, line)
			if got := verdict(statement); got != want {
				t.Errorf("%s is %q, want %q", line, got, want)
			}
			if statement.Risk != providers.Safe && statement.Why == "" {
				t.Errorf("%s gives the gate no reason", line)
			}
		}
	}
}

func TestParse_FindsKeys(t *testing.T) {
	for line, want := range map[string]string{
		"MSET a 1 b 2 a 3":                           " > a b",
		"ZUNIONSTORE d 2 a b WEIGHTS 1 2":            "a b > d",
		"ZUNION 99999999999999999999 a":              "a > ",
		"LMPOP -1 a LEFT":                            " > ",
		"BLPOP a b 5":                                " > a b",
		"SORT l STORE x STORE y":                     "l > y",
		"XREADGROUP GROUP streams c STREAMS a b > >": " > a b",
		`MIGRATE h 1 "" 0 5 AUTH keys KEYS a b`:      " > a b",
		"EVAL s 1 k arg":                             " > k",
		"MEMORY USAGE k":                             "k > ",
	} {
		statement := parsed(t, line)
		if got := strings.Join(statement.Reads, " ") + " > " + strings.Join(statement.Writes, " "); got != want {
			t.Errorf("%s: keys are %q, want %q", line, got, want)
		}
	}
}

func TestParse_JSONForm(t *testing.T) {
	for text, want := range map[string][]string{
		`{"command":"SET","args":["k",9007199254740993]}`:      {"SET", "k", "9007199254740993"},
		`{"args":["z",1.10,"a",1e3,"b"],"command":"zadd"}`:     {"zadd", "z", "1.10", "a", "1e3", "b"},
		`{"command":"PING"}`:                                   {"PING"},
		`{"command":"CONFIG GET","args":["\ud83d\ude00\\ud"]}`: {"CONFIG", "GET", `😀\ud`},
	} {
		if got := Of(parsed(t, text)).Args; !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestParse_Refuses(t *testing.T) {
	for text, want := range map[string]providers.FindingCode{
		`{"command":"GET","command":"DEL","args":["k"]}`: providers.BadQuoting,
		`{"command":"SET","args":["k",{"a":1}]}`:         providers.BadQuoting,
		`{"command":"SET","args":["k",null]}`:            providers.BadQuoting,
		`{"command":"DEL","args":["\ud800"]}`:            providers.BadQuoting,
		`{"command":"GET","args":"k"}`:                   providers.BadQuoting,
		`{"command":"FLUSHDB","db":3}`:                   providers.BadQuoting,
		`{"command":""}`:                                 providers.BadQuoting,
		`SET k {"a":1}`:                                  providers.BadQuoting,
		"DEL a; GET b":                                   providers.NotOneCommand,
		"DEL a && del b":                                 providers.NotOneCommand,
		"1) KEYS session:*":                              providers.NotOneCommand,
		"redis-cli GET k":                                providers.NotOneCommand,
		"GET a\nGET b":                                   providers.NotOneCommand,
		"SELECT * FROM t WHERE a = 'b';":                 providers.UnknownCommand,
	} {
		if problem := providers.ReviewFirst(NewDialect(), text, nil).Statement.Problem; problem == nil || problem.Code != want {
			t.Errorf("%s: problem = %+v, want %s", text, problem, want)
		}
	}
}

func TestParse_HidesPasswords(t *testing.T) {
	const secret = "hunter2"
	for _, text := range []string{
		"AUTH hunter2", "auth ann hunter2", `"\x41UTH" hunter2`, `"\x41UTH" "hunter2`, "AUHT hunter2", "AUTH 'hunter2", "HELLO 2 AUTH ann hunter2", "HELLO 2 ann hunter2",
		"ACL SETUSER ann on >hunter2 ~*", "ACL SETUSER ann on hunter2", "ACL SETUSER ann <hunter2", "ACL SETUSER >hunter2", "ACL SETUSR ann >hunter2", `ACL SETUSER ann ">hunter2`,
		"CONFIG SET requirepass hunter2", "config set maxmemory 1 MASTERAUTH hunter2", "CONFIG SET tls-key-file-pass my hunter2", "CONFIG SET primaryauth 'hunter2",
		"RENAMED SET requirepass hunter2", "MIGRATE h 1 k 0 5 AUTH hunter2", `MIGRATE h 1 "" 0 5 AUTH2 ann hunter2 KEYS k`, "ACL DRYRUN ann AUTH hunter2",
		"SENTINEL SET m auth-pass hunter2", "SENTINEL CONFIG SET sentinel-pass hunter2",
		"SET url redis://ann:hunter2@host/0", "SET url redis://hunter2@host", "SET url 'rediss://:a/b@hunter2@host'", "redis://:hunter2@host", "GET redis://:hunter2@host/*",
		"SET url postgres://h/db?password=hunter2", "redis-cli -a hunter2 GET k", "redis-cli --pass hunter2 GET k", "redis-cli -u redis://:hunter2@h GET k",
		"REDISCLI_AUTH=hunter2 redis-cli GET k", "CONFIG SET requirepas hunter2", "CONFIG SET masterauht hunter2", "redis-cli AUTH hunter2", "1) AUTH hunter2", "GET \"k\nAUTH hunter2", "PING; AUTH hunter2",
		`{"command":"AUTH","args":["hunter2"]}`, `{"args":["hunter2"],"command":"auth"}`, `{"args":["hunter2"],"command":"AUTH",}`, `{"command":"AUTH","args":["hunter2"`,
		`{"command":"CONFIG","args":["SET","requirepass","hunter2"]}`, `{"command":"SET","args":["u","redis:\/\/:hunter2@h"]}`, `{"command":"AUTH hunter2 x"}`,
		`"AUTH hunter2"`, "ACL >hunter2", `ACL SETUSER "ann >hunter2"`, "MIGRATE h 1 k 0 5 AUTH my hunter2", "MIGRATE h 1 k 0 5 AUHT hunter2",
		"SENTINEL SET m auth-pass=hunter2", "SENTINEL auth-pass hunter2", "CONFIG SET tls-client-key-file-pass hunter2", "MODULE LOAD m.so GLOBAL_PASSWORD hunter2",
		`EVAL "redis.call('AUTH','hunter2')" 0`, `EVAL "local p='hunter2' redis.call([[auth]],p)" 0`, `eval_ro "redis.call('ACL','SETUSER','a','>'..KEYS[1])" 1 hunter2*`,
		`EVAL "redis.call('CONFIG','SET',ARGV[2],ARGV[1])" 0 hunter2 requirepass`, `EVAL "return 'redis://:'..ARGV[1]..'@h'" 0 hunter2`,
		"EVALSHA 0a1b 0 MIGRATE h 1 k 0 5 AUTH hunter2", "FCALL set_password 1 user:1 hunter2", "FCALL_RO f 0 redis://:hunter2@h", "FUNCTION RESTORE hunter2",
		`SCRIPT LOAD "redis.call('MIGRATE','h',1,'k',0,5,'AUTH2','a','hunter2')"`, "FUNCTION LOAD REPLACE \"#!lua name=a\nlocal password='hunter2'\"",
		`EVAL "local p='hunter2' redis.call('AUTH',p) 0`, `EVL "p='hunter2'\nauth(p)" 0`, `redis-cli EVAL "p='hunter2' redis.call('AUTH',p)" 0`,
		"redis.call('AUTH','hunter2')", "redis.call(AUTH,hunter2)", `{"command":"EVAL","args":["redis.call(\"AUTH\",\"hunter2\")",0]}`,
	} {
		review := providers.ReviewFirst(NewDialect(), text, shop())
		recorded := review.Statement.Redacted + review.Statement.Why
		for _, finding := range review.Findings {
			recorded += finding.Message + finding.Fix
		}
		if strings.Contains(strings.ToLower(recorded), secret) || !strings.Contains(recorded, hidden) {
			t.Errorf("%s is recorded as %s", text, recorded)
		}
	}
}

func TestParse_HidesStoredSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"HSET u name Ann password X age 3":        "HSET u name Ann password *** age 3",
		"SET user:1:password X EX 5 NX":           "SET user:1:password *** EX 5 NX",
		"SET api_token EX IFEQ X":                 "SET api_token *** IFEQ ***",
		"MSET a 1 db.secret X b 2":                "MSET a 1 db.secret *** b 2",
		"SETEX resetToken:1 60 X":                 "SETEX resetToken:1 60 ***",
		"HSETEX u EX 5 FIELDS 1 apiKey X":         "HSETEX u EX 5 FIELDS 1 apiKey ***",
		"HSET credentials ann X":                  "HSET credentials ann ***",
		"XADD x MAXLEN 5 * pwd X":                 "XADD x MAXLEN 5 * pwd ***",
		"SADD api_keys X Y":                       "SADD api_keys *** ***",
		"SISMEMBER api_keys X":                    "SISMEMBER api_keys ***",
		`JSON.SET u $.password '"X"' XX`:          "JSON.SET u $.password *** XX",
		`JSON.SET u $ '{"a":{"password":"X"}}'`:   "JSON.SET u $ ***",
		`RPUSH jobs '{"token":"X"}' '{"id":1}'`:   `RPUSH jobs *** '{"id":1}'`,
		`PUBLISH c '{"secret":"X"}'`:              "PUBLISH c ***",
		"SET api_token X Y":                       "SET api_token ***",
		`HSET u password "X`:                      "HSET u password ***",
		`SET u {"password":"X"}`:                  "SET u { ***",
		"HSTE u password X":                       "HSTE u password ***",
		"FCALL f 1 user:1:password X":             "FCALL ***",
		`{"command":"SET","args":["secret","X"]}`: "SET secret ***",
	} {
		review := providers.ReviewFirst(NewDialect(), text, shop())
		if got := strings.ReplaceAll(review.Statement.Redacted, `"***"`, hidden); got != want {
			t.Errorf("%s is recorded as %s", text, got)
		}
		for _, finding := range review.Findings {
			if finding.Fix != "" {
				t.Errorf("%s has the fix %s", text, finding.Fix)
			}
		}
	}
}

// Every command is typed with words that upset others, letter by letter.
func TestEveryCommandSurvivesTyping(t *testing.T) {
	dialect, inventory := NewDialect(), shop()
	for name := range builtIn() {
		for _, rest := range []string{` * 2 password "`, " secret -1 FIELDS 1 STORE"} {
			providertest.SurvivesTyping(t, dialect, inventory, name+rest)
		}
	}
}

func FuzzTyping(f *testing.F) {
	providertest.FuzzDialect(f, NewDialect(), shop(), "SELECT * FROM t", "MSETEX 2 token a", "JSON.MSET secret $ 1 b",
		"ZUNIONSTORE pwd 2 a b", "SORT token STORE pwd", "XREAD STREAMS pwd >", "HGET user:1 na")
}

func TestParse_HidesNothingElse(t *testing.T) {
	for _, text := range []string{"GET  auth:1", "HGET user:1 password", "HMGET u password name", "HDEL u password name", "EXPIRE api_token 60",
		"HSET u kind password name x", "SCAN 0 MATCH token:* COUNT 5", "SET last token:1", "RENAME secret other", "INCRBY token_count 5",
		"SET page https://example.test/@ann", "CONFIG SET maxmemory 1", "CONFIG GET requirepass",
		"ACL SETUSER ann on nopass ~* +@read", `GET auth:1 "open`, `{"command": "GET", "args": ["auth"]}`,
		`EVAL "return redis.call('GET',KEYS[1])" 1 auth:1 x`, `MIGRATE h 1 "" 0 5 COPY KEYS a b`, "SENTINEL SET m quorum 2"} {
		if got := NewDialect().Parse(text)[0].Redacted; got != text {
			t.Errorf("%s is recorded as %s", text, got)
		}
	}
}

func TestLearn_NeverMakesACommandSafe(t *testing.T) {
	dialect := NewDialect()
	dialect.Learn([]Listed{{Name: "BF.ADD", Arity: 3, FirstKey: 1, LastKey: 1, Step: 1}, {Name: "zrank", Arity: 3}})
	for text, want := range map[string]providers.FindingCode{
		"bf.add f x": "", "BF.ADD f": providers.WrongArity, "ZRANK z a WITHSCORE": providers.WrongArity, "JSON.GET j": providers.UnknownCommand,
	} {
		if got := append(providers.ReviewFirst(dialect, text, nil).Findings, providers.Finding{})[0].Code; got != want {
			t.Errorf("%s: finding %q, want %q", text, got, want)
		}
	}
	if got := verdict(providertest.Parse(t, dialect, "BF.ADD f x")); got != "always unbounded" {
		t.Errorf("a module's command is %q", got)
	}
}

// Whatever is typed, nothing panics, and a statement that parses means the same when it is quoted again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`SET "a\x00" 'b\'' EX 5`, "ZUNIONSTORE d 2 a b", "XREADGROUP GROUP g c STREAMS a >", `{"command":"HSETEX","args":["h","FIELDS",1,"a","b"]}`,
		"# c\r\n1) GET user:*\n\nSORT l STORE", "MSETEX 9 a b", "COPY a b DB", "MIGRATE h 1 k 0 5 AUTH2 a", "SCAN 0 MATCH usr:\\", "ZADD z NX NX NX", "CONFIG SET a"} {
		f.Add(seed)
	}
	dialect, inventory := NewDialect(), shop()
	f.Fuzz(func(t *testing.T, buffer string) {
		if from := dialect.Complete(buffer, inventory).From; from > len(buffer) {
			t.Fatalf("completion starts at %d", from)
		}
		for _, statement := range dialect.Parse(buffer) {
			providers.FindingsOf(dialect, statement, inventory)
			call := Of(statement)
			if (call == nil) != (statement.Problem != nil) {
				t.Fatalf("statement = %+v", statement)
			}
			if call == nil || call.Class == Unknown {
				continue
			}
			again := dialect.Parse(texts.QuoteAll(call.Args...))
			if len(again) != 1 || (again[0].Problem == nil && !slices.Equal(Of(again[0]).Args, call.Args)) {
				t.Fatalf("%q came back as %+v", call.Args, again)
			}
		}
	})
}
