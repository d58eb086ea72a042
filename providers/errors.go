package providers

import (
	"context"
	"errors"
	"fmt"
)

// Code names a kind of failure. Codes are printed by --json, so they are fixed.
// An engine may declare further ones.
type Code string

// Opening a database.
const (
	CodeNotFound           Code = "NOT_FOUND"
	CodeNotADatabase       Code = "NOT_A_DATABASE"
	CodeUnsupportedVersion Code = "UNSUPPORTED_VERSION"
	CodeCorrupt            Code = "CORRUPT_WAL"
	CodeConnection         Code = "CONNECTION_FAILED"
	CodeAuth               Code = "AUTH_FAILED"
)

// Running a statement.
const (
	// CodeStatement is the database's own refusal of a statement.
	CodeStatement  Code = "STATEMENT_FAILED"
	CodePermission Code = "NO_PERMISSION"
	CodeLocked     Code = "LOCKED"
	// CodeChanged means that a write which needed no question now needs one.
	CodeChanged Code = "CHANGED"
	// CodeNoImage means that nothing was written, because what it would replace could not be read.
	CodeNoImage Code = "NO_BEFORE_IMAGE"
	// CodeStale means that the data is no longer what an edit saw.
	CodeStale Code = "STALE"
	// CodeOutcomeUnknown means that a write was sent and no reply came.
	CodeOutcomeUnknown Code = "OUTCOME_UNKNOWN"
)

// Anywhere.
const (
	CodeInvalid     Code = "INVALID_ARGUMENT"
	CodeTooLarge    Code = "TOO_LARGE"
	CodeUnsupported Code = "UNSUPPORTED"
	CodeStopped     Code = "STOPPED"
	CodeFailed      Code = "FAILED"
)

// Error is a failure with a code. Its message is written for the user: it names
// the cause and the next step, and holds no secret.
type Error struct {
	Code Code
	err  error
}

// Errorf returns an [Error]. The format takes %w as fmt.Errorf does.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// CodeOf returns the code of the outermost [Error] in err, and "" for nil.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.Canceled):
		return CodeStopped
	}
	return CodeFailed
}
