package variables

import (
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// Encode gives a value's JSON text, or a *failure.Error that names the limit that it passes.
func Encode(what string, value any, limit int) ([]byte, error) {
	data, err := jsonvalue.Marshal(value)
	if err != nil {
		return nil, failure.New(failure.Expression, "%s cannot be written as JSON: %v", what, err)
	}
	if len(data) > limit {
		return nil, failure.New(failure.TooLarge, "%s takes %d bytes, over the limit of %d MiB", what, len(data), limit>>20)
	}
	return data, nil
}
