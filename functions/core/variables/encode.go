package variables

import (
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/value"
)

// Encode gives a value's stored form, or a *failure.Error that names the limit that it passes.
func Encode(what string, tree any, limit int) (value.Encoded, error) {
	encoded, err := value.Encode(tree)
	if err != nil {
		return encoded, failure.New(failure.Expression, "%s cannot be written as JSON: %v", what, err)
	}
	if size := encoded.Size(); size > limit {
		return encoded, failure.New(failure.TooLarge, "%s takes %d bytes, over the limit of %d MiB", what, size, limit>>20)
	}
	return encoded, nil
}
