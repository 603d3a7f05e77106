// Package secret fetches secrets, and keeps them out of what is stored.
package secret

import (
	"context"
	"errors"
)

// Mask stands for a secret wherever one would be stored or shown.
const Mask = "[secret]"

// ErrMissing is wrapped by a Source's error for a secret that does not exist or may not be read.
var ErrMissing = errors.New("is not set")

// Source gives secrets by the names that workflows use.
type Source interface {
	Get(ctx context.Context, name string) (string, error)
}
