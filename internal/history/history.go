// Package history keeps the log of what was read, drafted and run: one JSON object
// a line, after a line that gives the format's version.
package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// Version is the format of the history file.
const Version = 1

// Bounds of the log. At MaxBytes its older half is dropped.
const (
	MaxBytes          = 8 << 20
	MaxStatementBytes = 16 << 10
)

// Kind is what happened.
type Kind string

// The kinds of event.
const (
	InventoryRead  Kind = "inventory-read"
	Drafted        Kind = "plan-statement-drafted"
	Ran            Kind = "statement-run"
	AgentStatement Kind = "agent-statement"
	// BulkAction is an import, a delete by prefix or an undo. Its Statement is a
	// description, not something to run.
	BulkAction Kind = "bulk-action"
)

// Event is one line of the log. The caller hides secrets before appending.
type Event struct {
	Time       time.Time `json:"time"`
	Kind       Kind      `json:"kind"`
	Connection string    `json:"connection"`
	// Location is where the connection leads, which outlasts its name.
	Location  string      `json:"location,omitempty"`
	Database  string      `json:"database,omitempty"`
	Dialect   string      `json:"dialect"`
	Statement texts.Bytes `json:"statement"`
	// Altered is true if Statement was shortened or had a secret hidden, so that
	// running it would not do the same again.
	Altered   bool                    `json:"altered,omitempty"`
	ReadOnly  bool                    `json:"read_only"`
	Objective string                  `json:"objective,omitempty"`
	DraftedBy string                  `json:"drafted_by,omitempty"`
	Findings  []providers.FindingCode `json:"findings,omitempty"`
	// Outcome is a few words: "3 rows", or an error's code.
	Outcome string `json:"outcome,omitempty"`
	// Change is the id under which the journal has the write, or "".
	Change string `json:"change,omitempty"`
}

// Runnable reports whether the event holds a statement that can be run again.
func (e Event) Runnable() bool { return e.Statement != "" && !e.Altered && e.Kind != BulkAction }

// Matches reports whether every word of the query occurs in the event, in any case.
func (e Event) Matches(query string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		holds := func(text string) bool { return strings.Contains(strings.ToLower(text), word) }
		if !holds(string(e.Kind)) && !holds(e.Connection) && !holds(string(e.Statement)) && !holds(e.Objective) &&
			!holds(e.Outcome) {
			return false
		}
	}
	return true
}

// Log is the history file. It is safe for concurrent use, also by two programs.
type Log struct {
	Path string
}

var header = fmt.Sprintf(`{"keyplan_history":%d}`+"\n", Version)

// checkHeader takes the start of the file, which may be empty.
func (l Log) checkHeader(start []byte) error {
	var first struct {
		Version int `json:"keyplan_history"`
	}
	line, _, _ := bytes.Cut(bytes.TrimPrefix(start, []byte("\ufeff")), []byte("\n"))
	switch err := json.Unmarshal(line, &first); {
	case len(start) == 0:
		return nil
	case first.Version > Version:
		return fmt.Errorf("%s comes from a newer Keyplan and is left alone", l.Path)
	case err != nil || first.Version < 1:
		return fmt.Errorf("%s is %w", l.Path, files.ErrDamaged)
	}
	return nil
}

// Check reports a log that cannot be used. A damaged one is set aside, so that
// the next event starts a new one.
func (l Log) Check() error {
	file, err := os.Open(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the history cannot be read: %w", err)
	}
	err = l.checkFile(file)
	file.Close()
	return files.SetAsideIfDamaged(l.Path, err)
}

func (l Log) checkFile(file *os.File) error {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, 256))
	if err != nil {
		return err
	}
	return l.checkHeader(start)
}

// Append records events.
func (l Log) Append(events ...Event) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, event := range events {
		if len(event.Statement) > MaxStatementBytes {
			event.Statement, event.Altered = texts.Bytes(texts.Shorten(string(event.Statement), MaxStatementBytes)), true
		}
		if err := encoder.Encode(event); err != nil {
			return err
		}
	}
	return files.Locked(l.Path, func() error {
		size, err := l.appendLines(lines.Bytes())
		if err == nil && size > MaxBytes {
			err = l.dropOlder()
		}
		return err
	})
}

// appendLines returns the new size of the file.
func (l Log) appendLines(lines []byte) (int64, error) {
	file, err := os.OpenFile(l.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if err := l.checkFile(file); err != nil {
		return 0, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	var last [1]byte
	if size == 0 {
		lines = append([]byte(header), lines...)
	} else if _, err := file.ReadAt(last[:], size-1); err != nil || last[0] != '\n' {
		// A crash tore the last line. It is skipped on reading, and must not take this one with it.
		lines = append([]byte{'\n'}, lines...)
	}
	_, err = file.Write(lines)
	return size + int64(len(lines)), err
}

func (l Log) dropOlder() error {
	data, err := os.ReadFile(l.Path)
	if err != nil {
		return err
	}
	_, newer, _ := bytes.Cut(data[max(0, len(data)-MaxBytes/2):], []byte("\n"))
	return l.replace(newer)
}

func (l Log) replace(lines []byte) error {
	return files.Replace(l.Path, func(w io.Writer) error {
		_, err := w.Write(append([]byte(header), lines...))
		return err
	})
}

// Events returns the log, oldest first, without any line that a crash tore.
func (l Log) Events() ([]Event, error) {
	data, err := os.ReadFile(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the history cannot be read: %w", err)
	}
	if err := l.checkHeader(data); err != nil {
		return nil, err
	}
	events := make([]Event, 0, bytes.Count(data, []byte(`"kind"`)))
	for line := range strings.Lines(string(data)) {
		if event, ok := parseEvent(line); ok {
			events = append(events, event)
		}
	}
	return events, nil
}

// parseEvent reads a line several times as fast as encoding/json, and shares its text.
func parseEvent(line string) (event Event, ok bool) {
	ok = gjson.Valid(line)
	gjson.Parse(line).ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "time":
			event.Time = value.Time()
		case "kind":
			event.Kind = Kind(value.Str)
		case "connection":
			event.Connection = value.Str
		case "location":
			event.Location = value.Str
		case "database":
			event.Database = value.Str
		case "dialect":
			event.Dialect = value.Str
		case "statement":
			event.Statement = texts.Bytes(value.Str)
			if value.IsObject() {
				ok = ok && event.Statement.UnmarshalJSON([]byte(value.Raw)) == nil
			}
		case "altered":
			event.Altered = value.Bool()
		case "read_only":
			event.ReadOnly = value.Bool()
		case "objective":
			event.Objective = value.Str
		case "drafted_by":
			event.DraftedBy = value.Str
		case "findings":
			for _, code := range value.Array() {
				event.Findings = append(event.Findings, providers.FindingCode(code.Str))
			}
		case "change":
			event.Change = value.Str
		case "outcome":
			event.Outcome = value.Str
		}
		return ok
	})
	return event, ok && event.Kind != ""
}

// Clear empties the log.
func (l Log) Clear() error {
	return files.Locked(l.Path, func() error {
		if err := l.Check(); err != nil {
			return err
		}
		return l.replace(nil)
	})
}
