// Package tokenizer cuts a key-value buffer into commands and words, as redis-cli does.
package tokenizer

import (
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Command is one command of a key-value buffer, cut into words by redis-cli's rules.
type Command struct {
	// Text is the command as written, with LF line ends.
	Text        string
	Line, Block int
	// Words is empty for a JSON object. With a Problem it holds the words that
	// could be read, which is enough to hide a password.
	Words []Word
	// JSON is true if Text starts with a brace. Unless there is a Problem, it is
	// one valid JSON object.
	JSON    bool
	Problem *providers.Finding
}

// Word is one argument, with its quotes and escapes resolved.
type Word struct {
	Text   string
	Quoted bool
}

// Args returns the text of each word.
func (c Command) Args() []string {
	args := make([]string, len(c.Words))
	for i, word := range c.Words {
		args[i] = word.Text
	}
	return args
}

// CleanBuffer removes what saving or pasting adds to a buffer: a byte order
// mark, and the CR of each CRLF.
func CleanBuffer(buffer string) string {
	return strings.ReplaceAll(strings.TrimPrefix(buffer, "\ufeff"), "\r\n", "\n")
}

// SplitCommands cuts a buffer into commands, one a line. Quotes and a JSON object
// may span lines. Outside them, a line that starts with # is a comment and a
// blank line ends a block.
func SplitCommands(buffer string) []Command {
	var commands []Command
	rest, line, block := CleanBuffer(buffer), 1, 0
	for {
		rest = strings.TrimLeft(rest, blanks+"\ufeff\u00a0")
		if rest == "" {
			return commands
		}
		end := lineEnd(rest)
		switch {
		case end == 0:
			block++
		case rest[0] != '#':
			var command Command
			command, end = readCommand(rest)
			command.Line, command.Block = line, block
			commands = append(commands, command)
			line += strings.Count(rest[:end], "\n")
		}
		rest = rest[min(end+1, len(rest)):]
		line++
	}
}

const blanks = " \t\v\f"

func lineEnd(s string) int {
	if i := strings.IndexAny(s, "\n\r"); i >= 0 {
		return i
	}
	return len(s)
}

func endsWord(s string, i int) bool {
	return i == len(s) || s[i] == ' ' || s[i] == '\t' || s[i] == '\n' || s[i] == '\r'
}

// readCommand reads the command at the start of s, and returns where it ends.
func readCommand(s string) (Command, int) {
	if s[0] == '{' {
		return readObject(s)
	}
	command, end := readWords(s)
	// Most commands start with a word of letters, which is no decoration.
	if verb, _, _ := strings.Cut(command.Text, " "); !strings.ContainsFunc(verb, func(r rune) bool {
		return r|0x20 < 'a' || r|0x20 > 'z'
	}) {
		return command, end
	}
	if lead := decoration().FindString(command.Text); lead != "" {
		inner, _ := readWords(command.Text[len(lead):])
		command.Words = inner.Words
		command.Problem = &providers.Finding{Code: providers.NotOneCommand,
			Message: "List numbering, a prompt or redis-cli in front is not part of a command. Keep the command alone."}
		// With redis-cli's own options, the rest may be meant for another server.
		if !strings.HasPrefix(inner.Text, "-") {
			command.Problem.Fix = inner.Text
		}
	}
	return command, end
}

// decoration matches what lists, prompts and shell examples put before a command.
var decoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:\(?\d+[.):]|[-*•$>]|\S+>|(?i:redis-cli|valkey-cli))(?:[ \t]+|$))+`)
})

func readObject(s string) (Command, int) {
	size := jsonLength(s)
	if size > 0 {
		if end := size + lineEnd(s[size:]); strings.Trim(s[size:end], blanks) == "" {
			return Command{Text: s[:size], JSON: true}, end
		}
	}
	problem := &providers.Finding{Code: providers.NotOneCommand, Message: "Text follows the JSON command on its line. Keep one command a line."}
	if size == 0 {
		problem = &providers.Finding{Code: providers.BadQuoting, Message: "This starts like a JSON command but is not valid JSON. Check its quotes, commas and braces."}
	}
	end := len(s)
	if blank := strings.Index(s[size:], "\n\n"); blank >= 0 {
		end = size + blank
	}
	return Command{Text: strings.TrimSpace(s[:end]), JSON: true, Problem: problem}, end
}

// jsonLength returns the length of the JSON value at the start of s, or 0.
func jsonLength(s string) int {
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(s)).Decode(&value) != nil {
		return 0
	}
	return len(value)
}

// maxJSONProbes bounds how many words of a command are tried as bare JSON, as
// each try may read far ahead.
const maxJSONProbes = 16

func readWords(s string) (Command, int) {
	var (
		command Command
		mended  strings.Builder // s up to copied, with bare JSON quoted
		copied  int
		probes  int
		at      int
	)
	for {
		at = len(s) - len(strings.TrimLeft(s[at:], blanks))
		if at == len(s) || s[at] == '\n' || s[at] == '\r' {
			break
		}
		if (s[at] == '{' || s[at] == '[') && probes < maxJSONProbes {
			probes++
			if value := s[at : at+jsonLength(s[at:])]; strings.Contains(value, `"`) && endsWord(s, at+len(value)) {
				mended.WriteString(s[copied:at] + texts.Quote(value))
				at += len(value)
				copied = at
				command.Words = append(command.Words, Word{Text: value})
				continue
			}
		}
		word, end, fault := readWord(s, at)
		command.Words, at = append(command.Words, word), end
		if fault != "" {
			at += lineEnd(s[at:])
			command.Problem = &providers.Finding{Code: providers.BadQuoting, Message: fault}
		}
	}
	command.Text = strings.TrimRight(s[:at], " \t")
	if copied > 0 && command.Problem == nil {
		command.Problem = &providers.Finding{Code: providers.BadQuoting,
			Message: "JSON must stand inside single quotes, or its own quotes would be stripped.",
			Fix:     mended.String() + command.Text[copied:]}
	}
	return command, at
}

// readWord reads the word at s[start:]. It returns where it stopped and, if the
// word is malformed, why.
func readWord(s string, start int) (word Word, end int, fault string) {
	end = start
	for !endsWord(s, end) && s[end] != '"' && s[end] != '\'' {
		end++
	}
	word.Text = s[start:end]
	switch {
	case strings.HasPrefix(word.Text, "“") || strings.HasPrefix(word.Text, "‘"):
		return word, end, "Curly quotes do not quote. Retype them as straight quotes, or put the word in straight quotes to keep them."
	case strings.Contains(word.Text, "\u00a0"):
		return word, end, "A no-break space stands outside quotes. Retype it as a space, or quote the word to keep it."
	case endsWord(s, end):
		return word, end, ""
	}

	quote, text := s[end], []byte(word.Text)
	for end++; end < len(s) && s[end] != quote; {
		b, size := unescape(s[end:], quote)
		text = append(text, b)
		end += size
	}
	word = Word{Text: string(text), Quoted: true}
	switch {
	case end == len(s):
		return word, end, "A quote is opened and never closed. Close it, or put the word in the other kind of quotes."
	case !endsWord(s, end+1) && strings.IndexByte(blanks, s[end+1]) < 0:
		return word, end + 1, "A closing quote must be followed by a space. Put the whole word in one pair of quotes."
	}
	return word, end + 1, ""
}

// unescape returns the byte that starts s inside the given quotes, and how much
// of s spells it.
func unescape(s string, quote byte) (byte, int) {
	if s[0] != '\\' || len(s) == 1 || (quote == '\'' && s[1] != '\'') {
		return s[0], 1
	}
	if s[1] == 'x' && len(s) >= 4 {
		if b, err := hex.DecodeString(s[2:4]); err == nil {
			return b[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", s[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return s[1], 2
}
