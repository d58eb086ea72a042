package providers

import (
	"fmt"

	"keyplan/internal/texts"
	"keyplan/providers/inventory"
)

// MaxBufferBytes is the longest buffer that is parsed.
const MaxBufferBytes = 64 << 20

// Dialect is an engine's statement language. Its methods do no I/O.
type Dialect interface {
	// Parse returns every statement of the buffer in order, those that do not
	// parse included. A buffer of blanks and comments has none.
	Parse(buffer string) []Statement
	// Check returns the findings of a statement that parsed. With a nil
	// inventory it leaves out those that depend on the data.
	Check(statement Statement, inv *inventory.Inventory) []Finding
	// Compose writes the one statement that does what the intent says, with all
	// names and values quoted. If there is none it fails with [CodeUnsupported]
	// and a sentence that tells the user why.
	Compose(intent Intent) (string, error)
}

// Completer is a dialect that can help with a line being typed.
type Completer interface {
	// Complete is given the line up to the cursor. inventory may be nil.
	Complete(line string, inv *inventory.Inventory) Completion
}

// MaxCandidates bounds a [Completion].
const MaxCandidates = 50

// Completion is what may follow in a line.
type Completion struct {
	// From is the byte offset at which a candidate replaces the rest of the line.
	From int
	// Candidates are ready to insert, at most [MaxCandidates].
	Candidates []string
	// Hint is the syntax of the command being typed.
	Hint string
}

// Statement is one parsed statement: the thing that is shown, checked, gated,
// sent and recorded.
type Statement struct {
	// Text is the statement as written, without the comments around it.
	Text string
	// Redacted is Text with its passwords hidden, also when it did not parse.
	// It is the only form that may reach the disk or an error message.
	Redacted string
	// Line is where it starts in the buffer, from 1.
	Line int
	// Block is shared by the statements that no block end separates.
	Block int

	// Problem is why it did not parse. When it is set, nothing below is, and the
	// statement is never sent.
	Problem *Finding

	// ReadOnly is true only for a statement known to change no data and no
	// setting of the server.
	ReadOnly bool
	Risk     Risk
	// Why is a sentence for the gate on what is at stake: "DEL removes keys."
	Why string
	// Reads are the whole keys that it names, Writes those that it may change.
	Reads, Writes []string
	// Unbounded is true if it may change more than Writes: a script, a flush,
	// any write to a table.
	Unbounded bool
	// Wipes is true if it may empty, swap or drop a whole database, as a script may.
	Wipes bool
	// Flush says whether all that it does is to delete every key. The workbench then deletes
	// the keys that the gate showed in its place, where that can be undone.
	Flush Flush

	// Native is the engine's own parsed form.
	Native Native
}

// Flush is how far a statement that deletes every key reaches.
type Flush uint8

// The reaches.
const (
	NoFlush Flush = iota
	FlushDatabase
	FlushServer
)

// Native is what an engine's Parse hands to its own Check, Preview and Run.
type Native interface {
	// Verb is the command's name, fit to show: "HGETALL", "SELECT".
	Verb() string
}

// Risk is what the gate needs to know of a statement. The zero value asks.
type Risk int

const (
	// Always asks: scripts, administration, commands that stall a server and
	// anything unknown.
	Always Risk = iota
	// IfPresent loses data only if its target exists, which Preview finds out.
	IfPresent
	// Safe cannot lose data: it reads, or it only adds.
	Safe
)

// Impact is what a write would do to the database as it is now.
type Impact struct {
	// Loses is true if data that exists would be, or might be, lost.
	Loses bool
	// Affected counts the existing keys that would change, or is [Unknown].
	Affected int64
	// Changes describes some of them, at most [MaxChanges].
	Changes []Change
	// Warnings are further sentences for the gate. Any of them makes it ask.
	Warnings []string
	// Remarks are sentences for a question that is asked anyway.
	Remarks []string
	// Bytes is about the size of the before-images, without those of Flushed.
	Bytes int64
	// Flushed are the databases that would be emptied.
	Flushed []string
	// NoUndo is a sentence on why the write cannot be taken back, or "" if it can.
	NoUndo string
	// NoBackup is a sentence on why an export of this database would not hold all
	// that the write loses, or "" if it would.
	NoBackup string
}

// Bounds of a preview.
const (
	MaxChanges      = 50
	MaxPreviewBytes = 2048
)

// Change is one existing key that a write would change.
type Change struct {
	inventory.KeyInfo
	// Before and After are the start of the old and the new text, where the
	// statement replaces or removes one. They are nil otherwise.
	Before, After *Cell
}

// Finding is something wrong with a statement.
type Finding struct {
	Code    FindingCode `json:"code"`
	Message string      `json:"message"`
	// Fix is the whole corrected statement, where one is certain.
	Fix string `json:"fix"`
}

// FindingCode names a kind of finding.
type FindingCode string

// The kinds of finding.
const (
	WildcardKey    FindingCode = "wildcard-key"
	UnknownName    FindingCode = "unknown-name"
	WrongType      FindingCode = "wrong-type"
	BlocksServer   FindingCode = "blocks-server"
	NotOneCommand  FindingCode = "not-one-command"
	BadQuoting     FindingCode = "bad-quoting"
	UnknownCommand FindingCode = "unknown-command"
	WrongArity     FindingCode = "wrong-arity"
	BreaksSchema   FindingCode = "breaks-schema"
)

// MissingName returns the unknown-name finding for something that a reading
// lacks. what is its noun with the name: `prefix "usr:"`. near, if not "", is the
// name that was probably meant. The caller adds a Fix where that is certain.
func MissingName(what string, presence inventory.Presence, near string) Finding {
	message := fmt.Sprintf("There is no %s in this database.", what)
	if presence == inventory.NotSeen {
		message = fmt.Sprintf("The %s was not seen in this partial reading; it may lie beyond it.", what)
	}
	if near != "" {
		message += fmt.Sprintf(" Did you mean %s?", texts.Name(near))
	}
	return Finding{Code: UnknownName, Message: message}
}

// Review is a statement with its findings.
type Review struct {
	Statement Statement
	Findings  []Finding
	// Rest counts the statements of the buffer that come after it.
	Rest int
}

// ReviewFirst parses the buffer and checks its first block, which is what Run
// takes. A block that is not exactly one statement comes back with a Problem.
// inventory may be nil.
func ReviewFirst(dialect Dialect, buffer string, inv *inventory.Inventory) Review {
	statements := ParseBounded(dialect, buffer)
	first := statements[0]
	review := Review{Statement: first, Rest: len(statements) - 1}
	review.Findings = FindingsOf(dialect, first, inv)

	inBlock := 1
	for inBlock < len(statements) && statements[inBlock].Block == first.Block {
		inBlock++
	}
	if inBlock > 1 {
		problem := Finding{Code: NotOneCommand, Message: fmt.Sprintf(
			"This block holds %d commands, and Run takes one. Select one, put a blank line between them, or use Run All.", inBlock)}
		review.Statement = Statement{Text: first.Text, Redacted: first.Redacted, Line: first.Line, Problem: &problem}
		review.Findings = append([]Finding{problem}, review.Findings...)
	}
	return review
}

// ParseBounded parses a buffer into at least one statement: an empty or
// oversized buffer gives one with a Problem.
func ParseBounded(dialect Dialect, buffer string) []Statement {
	problem := Finding{Code: NotOneCommand, Message: "There is no command here. Type one first."}
	if len(buffer) > MaxBufferBytes {
		problem.Message = "This text is over the limit of 64 MiB. Use Import for bulk data."
	} else if statements := dialect.Parse(buffer); len(statements) > 0 {
		return statements
	}
	return []Statement{{Line: 1, Problem: &problem}}
}

// FindingsOf returns the findings of a statement, whether or not it parsed.
func FindingsOf(dialect Dialect, statement Statement, inv *inventory.Inventory) []Finding {
	if statement.Problem != nil {
		return []Finding{*statement.Problem}
	}
	return dialect.Check(statement, inv)
}
