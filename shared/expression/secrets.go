package expression

import (
	"errors"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/value"
)

type secretValue = value.Secret

// ErrSecret marks the failure of an expression that computes with a sealed secret.
var ErrSecret = errors.New("it computes with a value that holds a secret; outside an action, such a value can only be passed on whole")

var errUntold = errors.New("it gives no value that can be sent; the cause is left out, since it may hold a secret")

// secretFailure is both a *failure.Error and ErrSecret.
type secretFailure struct{ failed *failure.Error }

func (s secretFailure) Error() string   { return s.failed.Error() }
func (s secretFailure) Unwrap() []error { return []error{s.failed, ErrSecret} }

// refuseSecret goes before whatever would give an answer that depends on the value.
func refuseSecret(operand any) {
	if _, isSecret := operand.(*secretValue); isSecret {
		panic(ErrSecret)
	}
}

// secretMember looks into an object that is a secret because one of its keys holds one.
func (e *evaluation) secretMember(secret *secretValue, key any) any {
	object, isObject := secret.Shown.(map[string]any)
	field, found := object[keyOf(key)]
	// A key that is not shown may be the masked one, which only an action can know.
	if !isObject || !found && e.canReveal {
		panic(ErrSecret)
	}
	return field
}

// untold keeps only the causes that never quote data.
func untold(cause error) error {
	if errors.As(cause, new(tooLarge)) || errors.As(cause, new(storeError)) || errors.Is(cause, value.ErrFileInJSON) {
		return cause
	}
	return errUntold
}
