package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/reprise/reprise/shared/limits"
)

var eventName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}$`)

// CheckEventName says why a value cannot name an event, or returns nil.
func CheckEventName(name any) error {
	if text, _ := name.(string); !eventName.MatchString(text) {
		return errors.New("an event's name has letters, digits and any of _ . : - after the first, up to the limit of 128 characters")
	}
	return nil
}

// ErrLongEventKey refuses a key past its limit.
var ErrLongEventKey = fmt.Errorf("the event's key is longer than the limit of %d bytes", limits.EventKeyBytes)

// EventKey gives a key as the text by which it is compared, so that 41 and "41" are the same key.
func EventKey(key any) (string, error) {
	switch key.(type) {
	case nil:
		key = ""
	case string, json.Number, int, bool:
	default:
		return "", errors.New("an event's key must be text or a number, and no secret")
	}
	switch text := fmt.Sprint(key); {
	case text == "":
		return "", errors.New("the event's key is null or empty")
	case len(text) > limits.EventKeyBytes:
		return "", ErrLongEventKey
	default:
		return text, nil
	}
}
