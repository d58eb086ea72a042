package sqlite

import (
	"errors"
	"strings"

	"github.com/mattn/go-sqlite3"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/relational"
)

// maxProbes bounds the tries at finding which of several equal words is at fault.
const maxProbes = 32

func (f *file) openError(err error) error {
	cause, ok := errors.AsType[sqlite3.Error](err)
	name := texts.Name(f.path)
	switch {
	case !ok:
		return err
	case cause.Code == sqlite3.ErrNotADB:
		return providers.Errorf(providers.CodeNotADatabase, "%s is not a SQLite database, or it is encrypted. Choose another file.", name)
	case cause.Code == sqlite3.ErrCorrupt:
		return providers.Errorf(providers.CodeNotADatabase, "%s is damaged (%s). Restore a backup, or try .recover in the sqlite3 shell.", name, texts.Escape(err.Error()))
	case cause.Code == sqlite3.ErrBusy:
		return providers.Errorf(providers.CodeLocked, "Another program has locked %s. Try again when it has finished.", name)
	case cause.ExtendedCode == sqlite3.ErrReadonlyRollback:
		return providers.Errorf(providers.CodeLocked,
			"%s has a transaction left over from a crash, and rolling that back would change the file. Open it once with the program that owns it.", name)
	}
	return providers.Errorf(providers.CodeFailed,
		"SQLite cannot open %s: %w. Check the permissions of the file and its folder.", name, err)
}

func (c *conn) failure(sql string, err error) error {
	cause, ok := errors.AsType[sqlite3.Error](err)
	if !ok {
		return err
	}
	failure := &relational.Failure{Code: providers.CodeStatement, Message: cause.Error(), Offset: -1}
	switch cause.Code {
	case sqlite3.ErrBusy, sqlite3.ErrLocked:
		failure.Code = providers.CodeLocked
		failure.Message += ". Another session is using the file; try again when it has finished."
	case sqlite3.ErrReadonly, sqlite3.ErrAuth, sqlite3.ErrPerm:
		failure.Code = providers.CodePermission
	case sqlite3.ErrError:
		failure.Offset = c.locate(sql, failure.Message)
	}
	return failure
}

// locate finds the word that a message names, since the driver does not pass on
// sqlite3_error_offset. It returns -1 if there is none.
func (c *conn) locate(sql, message string) int {
	if message == "incomplete input" {
		return len(sql)
	}
	if word, ok := strings.CutPrefix(strings.TrimSuffix(message, `": syntax error`), `near "`); ok {
		// The parser stops at the first word that cannot follow, so a text that ends there fails alike.
		offsets := syntax.Occurrences(sql, word)
		for _, offset := range offsets[:min(len(offsets), maxProbes)] {
			statement, err := c.raw.Prepare(sql[:min(offset+len(word), len(sql))])
			if err == nil {
				_ = statement.Close()
			} else if err.Error() == message {
				return offset
			}
		}
		return -1
	}
	_, name, _ := strings.Cut(message, ": ")
	if offsets := syntax.Occurrences(sql, strings.Trim(name[strings.LastIndexByte(name, '.')+1:], `"`)); len(offsets) > 0 {
		return offsets[0]
	}
	return -1
}
