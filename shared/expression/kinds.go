package expression

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// describe names a value's kind. Messages never quote data, which may be secret or huge.
// A secret has no kind to name: whatever complains of one has tried to compute with it.
func describe(value any) string {
	refuseSecret(value)
	switch value.(type) {
	case *fileValue:
		return "a file"
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	case time.Time:
		return "a time"
	case time.Duration:
		return "a duration"
	case *time.Location:
		return "a time zone"
	}
	if isNumber(value) {
		return "a number"
	}
	return fmt.Sprintf("a %T", value)
}

// native gives a number as an int if it is one, for expr's own functions and Go's methods.
func native(value any) any {
	if n, ok := asNumber(value); ok {
		if small, fits := n.value().(int); fits {
			return small
		}
		float, _ := n.large.Float64() // They only refuse it, by its type.
		return float
	}
	return value
}

func as[T any](user string, value any) T {
	typed, ok := value.(T)
	if !ok {
		panic(fmt.Errorf("%s needs %s, not %s", user, describe(typed), describe(value)))
	}
	return typed
}

func textOf(user string, value any) string {
	refuseFile(value)
	return as[string](user, value)
}

func listOf(user string, value any) []any            { return as[[]any](user, value) }
func objectOf(user string, value any) map[string]any { return as[map[string]any](user, value) }

// keyOf gives a value as the key of an object, which JSON makes a string. Equal numbers give one key.
func keyOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	if n, ok := asNumber(value); ok {
		return n.String()
	}
	text, ok := scalarText(value)
	if !ok {
		panic(fmt.Errorf("%s cannot be a key", describe(value)))
	}
	return text
}

// scalarText writes anything but a list or an object.
func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case nil:
		return "null", true
	case string:
		return value, true
	case json.Number:
		return string(value), true
	case bool:
		return strconv.FormatBool(value), true
	case time.Time:
		return value.Format(time.RFC3339Nano), true
	case time.Duration:
		return value.String(), true
	case *time.Location:
		return value.String(), true
	}
	n, ok := asNumber(value)
	return n.String(), ok
}
