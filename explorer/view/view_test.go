package view

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"keyplan/internal/texts"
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

func TestDecodingIsCapped(t *testing.T) {
	if bomb := Auto(gzipped(strings.Repeat("x", 3*MaxDecodedBytes)), 80); len(bomb.Text) != MaxDecodedBytes || !strings.Contains(bomb.Note, "Only the first") {
		t.Errorf("unpacked %d bytes, with the note %q", len(bomb.Text), bomb.Note)
	}
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	if document := Auto(deep, 80); document.Len > 200 || !strings.Contains(document.Note, "nested") {
		t.Errorf("deep JSON takes %d lines, with the note %q", document.Len, document.Note)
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
		for _, format := range Formats {
			for _, line := range linesOf(Forgiving(value, format, 30)) {
				if Columns(line) > 30 || !texts.Printable(line) {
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
