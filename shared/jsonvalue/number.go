package jsonvalue

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/limits"
)

// InRange reports whether a JSON Schema can be asked about the number. The validator writes it out
// in full with math/big, which takes minutes for a very long one and panics on 1e999999999.
func InRange(number json.Number) bool {
	if len(number) > limits.NumberDigits {
		return false
	}
	at := strings.IndexAny(string(number), "eE")
	if at < 0 {
		return true
	}
	exponent, err := strconv.Atoi(string(number[at+1:]))
	return err == nil && -limits.NumberDigits <= exponent && exponent <= limits.NumberDigits
}

// FindOutOfRange looks through a decoded value for a number that is not InRange.
func FindOutOfRange(value any) (number json.Number, found bool) {
	switch value := value.(type) {
	case json.Number:
		return value, !InRange(value)
	case []any:
		for _, item := range value {
			if number, found = FindOutOfRange(item); found {
				return number, true
			}
		}
	case map[string]any:
		for _, field := range value {
			if number, found = FindOutOfRange(field); found {
				return number, true
			}
		}
	}
	return "", false
}
