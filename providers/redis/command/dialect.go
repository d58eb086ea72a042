// Package command is the Redis statement language: parsing, what each command
// risks, findings, completion and the writing of commands. It does no I/O.
//
// Everything rests on one table, commands.txt. A command is safe only if the
// table says so, which holds whatever the server hides or renames.
package command

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf16"
	"unicode/utf8"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tokenizer"
)

// Dialect is the language of one server. It is safe for concurrent use.
type Dialect struct {
	learned atomic.Pointer[table]
	// slotOf is nil unless the server is a cluster.
	slotOf func(key string) int
}

var (
	_ providers.Dialect   = (*Dialect)(nil)
	_ providers.Completer = (*Dialect)(nil)
)

// NewDialect returns a dialect that knows the built-in commands.
func NewDialect() *Dialect { return &Dialect{} }

// CrossSlot is the finding for a write whose keys lie in several slots of a cluster.
const CrossSlot providers.FindingCode = "cross-slot"

// UseSlots makes this the dialect of a cluster. It is called before any other method.
func (d *Dialect) UseSlots(slotOf func(key string) int) { d.slotOf = slotOf }

// SlotProblem returns why a cluster would refuse a write, or nil. call may be nil.
func (d *Dialect) SlotProblem(call *Call) *providers.Finding {
	if d.slotOf == nil || call == nil || len(call.Keys) < 2 || call.Class == Read || call.Class == Session {
		return nil
	}
	if !call.WellFormed() || call.secretCode {
		return nil // Its keys may be something else, which a finding must not quote.
	}
	first := call.Keys[0].Name
	for _, key := range call.Keys[1:] {
		if d.slotOf(key.Name) != d.slotOf(first) {
			return &providers.Finding{Code: CrossSlot, Message: fmt.Sprintf(
				"On a cluster, the keys of one %s must lie in the same slot, and %s and %s do not. Keys with the same {tag} in their names do.",
				call.Verb(), texts.ShortName(first), texts.ShortName(key.Name))}
		}
	}
	return nil
}

// Learn takes in the server's own list of commands. That improves findings and
// completion; it never makes the gate ask less.
func (d *Dialect) Learn(listed []Listed) {
	if len(listed) > 0 {
		commands := builtIn().with(listed)
		d.learned.Store(&commands)
	}
}

func (d *Dialect) commands() table {
	if learned := d.learned.Load(); learned != nil {
		return *learned
	}
	return builtIn()
}

// Build returns the statement of the given words, of which there is at least one.
func (d *Dialect) Build(args ...string) providers.Statement {
	statement := newCall(d.commands(), args).statement(texts.QuoteAll(args...))
	statement.Line = 1
	return statement
}

// Parse implements [providers.Dialect].
func (d *Dialect) Parse(buffer string) []providers.Statement {
	commands := d.commands()
	written := tokenizer.SplitCommands(buffer)
	statements := make([]providers.Statement, len(written))
	for i, command := range written {
		statements[i] = parse(commands, command)
		if problem := d.SlotProblem(Of(statements[i])); problem != nil {
			statements[i] = providers.Statement{Text: command.Text, Redacted: statements[i].Redacted, Problem: problem}
		}
		statements[i].Line, statements[i].Block = command.Line, command.Block
	}
	return statements
}

func parse(commands table, command tokenizer.Command) providers.Statement {
	args, problem := command.Args(), command.Problem
	switch {
	case problem != nil && isSQL(args):
		problem = &sqlFinding
	case problem != nil:
	case command.JSON:
		args, problem = readObject(command.Text)
	default:
		problem = secondCommand(commands, command.Words)
	}
	if problem != nil {
		statement := providers.Statement{Text: command.Text, Redacted: redactLoosely(command.Text, args),
			Problem: new(*problem)}
		if redactLoosely(problem.Fix, args) != problem.Fix {
			statement.Problem.Fix = "" // Findings are recorded, so they hold no password.
		}
		return statement
	}
	call := newCall(commands, args)
	for at, word := range command.Words {
		if word.Text == "#" && !word.Quoted && at < len(args)-1 && call.comment == 0 {
			call.comment = at
		}
	}
	return call.statement(command.Text)
}

// secondCommand finds "DEL a; GET b", which the server would read as a DEL of three keys.
func secondCommand(commands table, words []tokenizer.Word) *providers.Finding {
	for i := 1; i < len(words); i++ {
		before, word := words[i-1], words[i]
		ends := strings.HasSuffix(before.Text, ";") || before.Text == "&&"
		if ends && !before.Quoted && !word.Quoted && commands[upper(word.Text)] != nil {
			return &providers.Finding{Code: providers.NotOneCommand,
				Message: "This line seems to hold a second command, and Redis has no separator. Put each on a line of its own, or quote the word if it is data."}
		}
	}
	return nil
}

// readObject reads {"command": "GET", "args": ["k"]} from valid JSON. It refuses
// what could be read in two ways, such as a repeated member.
func readObject(text string) ([]string, *providers.Finding) {
	var name, args []string
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	ok := exactJSON(text)
	_, _ = decoder.Token()
	for ok && decoder.More() {
		member, _ := decoder.Token()
		value, _ := decoder.Token()
		word, isText := value.(string)
		switch {
		case member == "command" && name == nil && isText:
			// "CONFIG GET" is how a model tends to spell a subcommand.
			name = strings.Fields(word)
			ok = len(name) == 1 || len(name) == 2
		case member == "args" && args == nil && value == json.Delim('['):
			args, ok = readArgs(decoder)
		default:
			ok = false
		}
	}
	if !ok || name == nil {
		return append(name, args...), &providers.Finding{Code: providers.BadQuoting,
			Message: `A JSON command is {"command": "GET", "args": ["key"]}: one command name, args that are strings of text or numbers, and nothing else.`}
	}
	return append(name, args...), nil
}

func readArgs(decoder *json.Decoder) ([]string, bool) {
	args := []string{}
	for {
		switch token, _ := decoder.Token(); value := token.(type) {
		case string:
			args = append(args, value)
		case json.Number:
			args = append(args, value.String())
		default:
			return args, token == json.Delim(']')
		}
	}
}

// exactJSON reports whether decoding keeps every byte. The decoder turns bytes that
// are not UTF-8, and half a surrogate pair, into U+FFFD, which would name another key.
func exactJSON(text string) bool {
	unit := func(s string) rune {
		if len(s) < 6 || s[:2] != `\u` {
			return 0
		}
		n, _ := strconv.ParseUint(s[2:6], 16, 16)
		return rune(n)
	}
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		if first := unit(text[i:]); utf16.IsSurrogate(first) {
			i += 6
			if utf16.DecodeRune(first, unit(text[i:])) == utf8.RuneError {
				return false
			}
		}
		i++
	}
	return utf8.ValidString(text)
}
