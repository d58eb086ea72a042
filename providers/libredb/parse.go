package libredb

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/libredb/store"
	"keyplan/providers/tokenizer"
)

// ReservedKey is the finding of a put or delete on one of LibreDB's own keys.
const ReservedKey providers.FindingCode = "reserved-key"

// The five verbs.
const (
	verbGet    = "get"
	verbPut    = "put"
	verbDelete = "delete"
	verbPrefix = "prefix"
	verbRange  = "range"
)

var verbs = []string{verbGet, verbPut, verbDelete, verbPrefix, verbRange}

// usages give each verb and a word for each of its arguments.
var usages = map[string]string{
	verbGet: "get KEY", verbPut: "put KEY VALUE", verbDelete: "delete KEY",
	verbPrefix: "prefix PREFIX", verbRange: "range START END",
}

const grammar = "LibreDB takes get KEY, put KEY VALUE, delete KEY, prefix PREFIX and range START END."

// dialect consults the file's last snapshot only to know where the keys end.
type dialect struct{ file *store.Handle }

// command is a parsed statement.
type command struct {
	verb string
	// key is also a prefix or the start of a range, and value the end of one.
	key, value string
}

func (c command) Verb() string { return c.verb }

func (c command) writes() bool { return c.verb == verbPut || c.verb == verbDelete }

func (c command) String() string {
	if c.verb == verbPut || c.verb == verbRange {
		return texts.QuoteAll(c.verb, c.key, c.value)
	}
	return texts.QuoteAll(c.verb, c.key)
}

func (d dialect) Parse(buffer string) []providers.Statement {
	lines := tokenizer.SplitCommands(buffer)
	statements := make([]providers.Statement, len(lines))
	for i, line := range lines {
		statement := &statements[i]
		c, problem := d.parse(line)
		*statement = providers.Statement{Text: line.Text, Line: line.Line, Block: line.Block, Problem: problem}
		if problem == nil {
			statement.Redacted = c.redact(line.Text)
			c.classify(statement)
		} else {
			statement.Redacted = redactUnparsed(line.Text)
		}
	}
	return statements
}

func (c command) classify(statement *providers.Statement) {
	statement.Native = c
	switch c.verb {
	case verbPut:
		statement.Risk, statement.Writes, statement.Why = providers.IfPresent, []string{c.key}, "put replaces the value of a key that exists."
	case verbDelete:
		statement.Risk, statement.Writes, statement.Why = providers.IfPresent, []string{c.key}, "delete removes a key."
	case verbGet:
		statement.Risk, statement.ReadOnly, statement.Reads = providers.Safe, true, []string{c.key}
	default:
		statement.Risk, statement.ReadOnly = providers.Safe, true
	}
}

func (d dialect) parse(line tokenizer.Command) (command, *providers.Finding) {
	if line.JSON {
		return command{}, &providers.Finding{Code: providers.UnknownCommand, Message: "Commands are not written as JSON here. " + grammar}
	}
	words := line.Args()
	// Another language is a better explanation than the quoting that comes with it.
	if line.Problem == nil || (line.Problem.Code == providers.BadQuoting && len(words) > 1) {
		if problem := d.foreign(words); problem != nil {
			if line.Problem != nil {
				problem.Fix = ""
			}
			return command{}, problem
		}
	}
	if line.Problem != nil {
		return command{}, line.Problem
	}
	c := command{verb: strings.ToLower(words[0])}
	if problem := d.arity(c.verb, len(words)-1); problem != nil {
		return command{}, problem
	}
	c.key, c.value = words[1], strings.Join(words[2:], " ")
	return c, d.refusal(c, line.Words[2:])
}

func (d dialect) arity(verb string, given int) *providers.Finding {
	wanted := strings.Count(usages[verb], " ")
	if given == wanted || (verb == verbPut && given > wanted) {
		return nil
	}
	problem := &providers.Finding{Code: providers.WrongArity,
		Message: fmt.Sprintf("%s takes %s and was given %d: %s.",
			verb, count(int64(wanted), "argument"), given, usages[verb])}
	if given > wanted {
		problem.Message += " Put a key with spaces in quotes, and keep one command a line."
	}
	return problem
}

// refusal returns what rules out a command that has the right number of words.
func (d dialect) refusal(c command, value []tokenizer.Word) *providers.Finding {
	switch {
	case c.verb == verbPut && len(value) > 1 &&
		slices.ContainsFunc(value, func(w tokenizer.Word) bool { return w.Quoted }):
		return &providers.Finding{Code: providers.BadQuoting,
			Message: "The value has several words and one of them is quoted, so its quotes would be lost. Put the whole value in one pair of quotes."}
	case c.writes() && store.Reserved(c.key):
		return &providers.Finding{Code: ReservedKey, Message: reservedMessage}
	case c.verb == verbPrefix && c.key == "":
		return &providers.Finding{Code: providers.WrongArity,
			Message: "The prefix is empty. Give one, or read every key with a range.", Fix: d.scan("").String()}
	}
	return nil
}

const reservedMessage = "Keys that start with a NUL byte hold LibreDB's own catalog, and cannot be changed here. Choose another key."

// scan returns the command that reads every key with a prefix, which may be empty.
func (d dialect) scan(prefix string) command {
	if prefix == "" {
		return command{verbRange, "", d.pastLastKey()}
	}
	return command{verb: verbPrefix, key: prefix}
}

// pastLastKey returns an end for a range that has none. No text starts with 0xFF,
// but a binary key can.
func (d dialect) pastLastKey() string {
	end := "\xff"
	if snapshot := d.file.Last(); snapshot.Len() > 0 {
		last := snapshot.Key(snapshot.Len() - 1)
		for i := 0; i < len(last) && last[i] == 0xff; i++ {
			end += "\xff"
		}
	}
	return end
}
