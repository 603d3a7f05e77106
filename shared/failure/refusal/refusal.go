// Package refusal is how the core says no to a request. A refused request has changed nothing.
package refusal

import (
	"errors"
)

// Kind is the reason for a refusal. Its value is the HTTP status that stands for it.
type Kind int

// The kinds.
const (
	Malformed Kind = 400
	Forbidden Kind = 403
	NotFound  Kind = 404
	Conflict  Kind = 409
	TooLarge  Kind = 413
	Invalid   Kind = 422
)

// Error is a refusal, with a sentence that names its cause.
type Error struct {
	Kind Kind
	Code Code
	err  error
}

// New returns a refusal; %w works as in fmt.Errorf.
func New(kind Kind, format string, args ...any) error {
	return Coded(kind, CodeOfStatus(int(kind)), format, args...)
}

func (e *Error) Error() string { return e.err.Error() }

func (e *Error) Unwrap() error { return e.err }

// KindOf returns the kind of a refusal, or 0 for any other error.
func KindOf(err error) Kind {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused.Kind
	}
	return 0
}
