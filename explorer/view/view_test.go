package view

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"keyplan/internal/texts"
	"keyplan/providers/decode"
)

func linesOf(document *Document) (lines []string) {
	for i := range document.Len {
		var line strings.Builder
		for _, span := range document.Line(i) {
			line.WriteString(span.Text)
		}
		lines = append(lines, line.String())
	}
	return lines
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text)) // a buffer takes everything
	writer.Close()
	return packed.String()
}

func TestAutoKeepsDigitsAndOrder(t *testing.T) {
	const value, want = `{"id":9007199254740993,"z":1.10,"a":"<x>"}`, `{|  "id": 9007199254740993,|  "z": 1.10,|  "a": "<x>"|}`
	encoder, _ := zstd.NewWriter(nil)
	for name, c := range map[string]struct{ value, want string }{
		"json":        {value, want},
		"gzip":        {gzipped(value), want},
		"zstd":        {string(encoder.EncodeAll([]byte(value), nil)), want},
		"messagepack": {"\x83\xa1z\xcf\xff\xff\xff\xff\xff\xff\xff\xff\x01\xc0\xa1a\xc4\x01\xff", `{|  "z": 18446744073709551615,|  "1": null,|  "a": {|    "base64": "/w=="|  }|}`},
		"text":        {"a\x1b[31m\r\nb\nc", `a\x1b[31m\r|b|c`},
		"crlf":        {"a\r\nb", "a|b"},
		"hex":         {"\xff\x00A", "0000000  ff 00 41" + strings.Repeat(" ", 41) + "..A"},
	} {
		if got := strings.Join(linesOf(Auto(c.value, 80)), "|"); got != c.want {
			t.Errorf("%s shows as %q, want %q", name, got, c.want)
		}
	}
}

func TestLimitsAndDamageAreNamed(t *testing.T) {
	for value, want := range map[string]string{
		gzipped(strings.Repeat("x", 3*decode.MaxBytes)):       "more than 16 MiB",
		strings.Repeat("[", 5000) + strings.Repeat("]", 5000): "nested",
		"\x80\x04}\x8c\x09abc":                                "resembles pickle, but at byte 8 (0x8) it ends too early",
		"\x08\xe9\x07\x12\x01\xff":                            "Protobuf",
		"\x00\x03":                                            "2 of 16 bits",
	} {
		if note := Auto(value, 80).Note; !strings.Contains(note, want) {
			t.Errorf("the note is %q, want %q", note, want)
		}
	}
}

func TestJSONShowsWhatItMeans(t *testing.T) {
	const value = `{"n":"M\u00fcller \ud83d\ude00 \\u0041 \u202e","at":1714564800,"in":"{\"a.b\":[true]}"}`
	content := Read(value, decode.Choice{}, false)
	document := content.Document(80, nil)
	want := `{|  "n": "Müller 😀 \\u0041 \u202e",|  "at": 1714564800,  2024-05-01 12:00:00 UTC|  "in": {  JSON in a string|` +
		`    "a.b": [|      true|    ]|  }|}`
	if got := strings.Join(linesOf(document), "|"); got != want || document.Text != value {
		t.Errorf("it shows as %s", got)
	}
	if member := document.Member(5); member.Path() != `$.in."a.b"[0]` || member.Value() != "true" {
		t.Errorf("line 5 is %s: %s", member.Path(), member.Value())
	}
	folded := content.Document(80, Folds{document.Member(3).Fold: true})
	if got := linesOf(folded); len(got) != 5 || got[3] != `  "in": {…}  1 member, JSON in a string` {
		t.Errorf("folded, it shows as %q", got)
	}
	if got := content.Document(12, nil).Find("müller 😀"); len(got) != 1 {
		t.Errorf("text that wraps is found in the lines %v", got)
	}
}

func TestInVisualOrder(t *testing.T) {
	for text, want := range map[string]string{
		"plain é": "plain é", "חדר 12 קומה 3": "3 קומה 12 חדר", `"a": "חדר 12", b`: `"a": "12 חדר", b`,
		"שלום abc def (עולם)": "(עולם) abc def שלום",
	} {
		if got := strings.NewReplacer("\u200e", "").Replace(InVisualOrder(text)); got != want {
			t.Errorf("%q is drawn as %q, want %q", text, got, want)
		}
	}
}

func TestDiffShowsTheMemberThatChanged(t *testing.T) {
	if got := strings.Join(linesOf(Diff(`{"a":1,"b":2}`, `{"a":1,"b":3}`, 80)), "|"); got != ` {|   "a": 1,|-  "b": 2|+  "b": 3| }` {
		t.Errorf("diff = %q", got)
	}
}

func FuzzEveryFormatGivesBoundedPrintableLines(f *testing.F) {
	for _, seed := range []string{"", "林小雨 " + strings.Repeat("word ", 30), `{"a":["\"",true]}`, "\xdd\xff\xff\xff\xff", "\xc6\xff\xff\xff\xff", "\x1f\x8b", "\x81\x90\x01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, format := range Formats() {
			for _, line := range linesOf(Read(value, decode.Choice{Format: format}, false).Document(30, nil)) {
				if Columns(line) > 30 || !texts.IsText(line) {
					t.Errorf("%s gives the line %q", format, line)
				}
			}
		}
	})
}

func TestFitMiddle(t *testing.T) {
	for _, c := range []struct {
		text    string
		columns int
		want    string
	}{
		{"session:123", 11, "session:123"}, {"session:123", 10, "sessi…:123"}, {"session:123", 1, "…"}, {"session:123", -3, "…"},
		{"用户名称:山田太郎", 10, "用户…太郎"}, {"abcdefe\u0301gh", 5, "ab…gh"}, {"", 0, ""},
	} {
		if got := FitMiddle(c.text, c.columns); got != c.want {
			t.Errorf("%q in %d columns is %q, want %q", c.text, c.columns, got, c.want)
		}
	}
}
