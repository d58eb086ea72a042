package tokenizer

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

func TestSplitCommandsReadsWords(t *testing.T) {
	for buffer, want := range map[string][]string{
		`SET   k   " x "`:                {"SET", "k", " x "},
		`SET k "\x00\xff\n\q"`:           {"SET", "k", "\x00\xff\nq"},
		`SET k '\x00 it\'s'`:             {"SET", "k", `\x00 it's`},
		`SET "" "dir\\"`:                 {"SET", "", `dir\`},
		`GET user:"a b"`:                 {"GET", "user:a b"},
		`GET a#b`:                        {"GET", "a#b"},
		"\ufeff# note\r\n\r\n GET k\r\n": {"GET", "k"},
		"SET k 'a\r\n\r\n# b'":           {"SET", "k", "a\n\n# b"},
		`SET k [1,2] {tag}x`:             {"SET", "k", "[1,2]", "{tag}x"},
	} {
		commands := SplitCommands(buffer)
		if len(commands) != 1 || commands[0].Problem != nil || !slices.Equal(commands[0].Args(), want) {
			t.Errorf("%q gives %+v, want %q", buffer, commands, want)
		}
	}
}

func TestSplitCommandsNumbersLinesAndBlocks(t *testing.T) {
	commands := SplitCommands("# note\nGET a\nSET b 'x\ny'\n \t\n{\n \"command\": \"GET\"\n}\nGET c")
	var got [][2]int
	for _, command := range commands {
		got = append(got, [2]int{command.Line, command.Block})
	}
	if want := [][2]int{{2, 0}, {3, 0}, {6, 1}, {9, 1}}; !slices.Equal(got, want) || !commands[2].JSON {
		t.Errorf("lines and blocks = %v, want %v", got, want)
	}
}

func TestSplitCommandsNamesTheProblem(t *testing.T) {
	for buffer, want := range map[string]providers.Finding{
		`GET "open`:                     {Code: providers.BadQuoting},
		`SET k "a"b`:                    {Code: providers.BadQuoting},
		`SET k “a b”`:                   {Code: providers.BadQuoting},
		"GET\u00a0k":                    {Code: providers.BadQuoting},
		`{"command": `:                  {Code: providers.BadQuoting},
		`SET k {"a": "b c"} EX 5`:       {Code: providers.BadQuoting, Fix: `SET k '{"a": "b c"}' EX 5`},
		`1) GET k`:                      {Code: providers.NotOneCommand, Fix: "GET k"},
		`$ redis-cli GET k`:             {Code: providers.NotOneCommand, Fix: "GET k"},
		`127.0.0.1:6379> GET k`:         {Code: providers.NotOneCommand, Fix: "GET k"},
		`redis-cli -h other DEL k`:      {Code: providers.NotOneCommand},
		`{"command":"PING"} {"args":1}`: {Code: providers.NotOneCommand},
	} {
		if problem := SplitCommands(buffer)[0].Problem; problem == nil ||
			problem.Code != want.Code || problem.Fix != want.Fix {
			t.Errorf("%q gives %+v, want %+v", buffer, problem, want)
		}
	}
}

// Whatever the bytes, each way of writing them reads back the same and is safe to show.
func FuzzQuoting(f *testing.F) {
	for _, seed := range []string{
		"", "plain", `it's "x"\`, "\x00\xff\r\n", "#hash", `{"a":1}`, "\u202e\u00a0\u009b", "“x”", `a\'`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		SplitCommands(text)
		for _, quoted := range []string{texts.Quote(text), texts.DoubleQuote(text)} {
			commands := SplitCommands("put " + quoted + " end")
			if len(commands) != 1 || commands[0].Problem != nil ||
				!slices.Equal(commands[0].Args(), []string{"put", text, "end"}) {
				t.Errorf("%q, written as %s, reads back as %+v", text, quoted, commands)
			}
		}
		if !texts.Printable(texts.Quote(text)) || !texts.Printable(texts.Name(text)) || !texts.IsText(texts.Escape(text)) {
			t.Errorf("%q is shown with something unprintable", text)
		}
		var decoded texts.Bytes
		encoded := texts.AppendJSON(nil, text)
		if err := json.Unmarshal(encoded, &decoded); err != nil || string(decoded) != text ||
			strings.ContainsAny(string(encoded), "\x1b\u009b\n") {
			t.Errorf("%q is %s in JSON, and reads back as %q, %v", text, encoded, decoded, err)
		}
	})
}

func TestNamesThatDifferLookDifferent(t *testing.T) {
	names := []string{"", `""`, "a", "a ", " a", "a\n", `a\n`, `"a\n"`, "a\u200b", "a\xff", "a\xfe", "a\ufffd"}
	seen := map[string]string{}
	for _, name := range names {
		if other, ok := seen[texts.Name(name)]; ok {
			t.Errorf("%q and %q both show as %s", name, other, texts.Name(name))
		}
		seen[texts.Name(name)] = name
	}
}

func TestMatchGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"user:*", "user:a/b", true}, {"*a*b", "xaxxb", true}, {"*a*b", "xaxxbc", false}, {"h?llo", "h\xffllo", true},
		{"job[1]:*", "job1:x", true}, {"job[1]:*", "job[1]:x", false}, {inventory.EscapeGlob("job[1]:") + "*", "job[1]:x", true},
		{"[^a-c]", "d", true}, {"[c-a]", "b", true}, {"", "", true}, {"", "a", false},
	} {
		if got := inventory.MatchGlob(c.pattern, c.name); got != c.want {
			t.Errorf("MatchGlob(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}
