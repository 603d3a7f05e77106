package value

import (
	"errors"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// Secret is a value that holds a secret. It is passed on sealed, and only an action opens it.
type Secret struct {
	// Shown is the value with its secrets masked. That is a text, but for an object that has a
	// secret in a key: then it is the object, with those keys masked.
	Shown any
	// Sealed is the real value, encrypted. Equal values are sealed alike.
	Sealed []byte
}

// MarshalJSON writes what is shown.
func (s *Secret) MarshalJSON() ([]byte, error) { return jsonvalue.Marshal(s.Shown) }

// Private is how a node marks a part of its output as a secret, such as a cookie. The handler
// makes a Secret of it before anything is stored.
type Private struct{ Value any }

// MarshalJSON fails, so that a mark that was overlooked is never stored in the clear.
func (Private) MarshalJSON() ([]byte, error) { return nil, errors.New("a secret was not sealed") }

// Unmarked takes off the marks of what is private, for a tree that is sealed as a whole.
func Unmarked(tree any) any {
	bare, _, _ := Replace(tree, func(leaf any) (any, bool, error) {
		private, isPrivate := leaf.(Private)
		return private.Value, isPrivate, nil
	})
	return bare
}
