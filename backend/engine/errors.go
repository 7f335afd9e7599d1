package engine

import (
	"errors"
	"fmt"
)

// The kinds of error that are the caller's to mend. Their messages are safe
// for users and say what to do next.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
)

type userError struct {
	kind    error
	message string
}

func (e userError) Error() string { return e.message }
func (e userError) Unwrap() error { return e.kind }

func notFound(format string, args ...any) error {
	return userError{ErrNotFound, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return userError{ErrInvalid, fmt.Sprintf(format, args...)}
}
