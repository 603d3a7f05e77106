// Package jsonvalue reads and writes users' JSON without changing it: numbers keep their digits
// as json.Number, and `<`, `>` and `&` stay as they are.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/reprise/reprise/shared/limits"
)

// ErrTooDeep is returned for JSON that is nested past the limit.
var ErrTooDeep = fmt.Errorf("JSON is nested deeper than the limit of %d levels", limits.JSONDepth)

// Marshal encodes a value compactly.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return out.Bytes()[:out.Len()-1], nil
}

// Unmarshal decodes exactly one JSON value into target.
func Unmarshal(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("more text follows the JSON value, at byte %d", decoder.InputOffset())
	}
	return nil
}

// Decode gives a tree of nil, bool, string, json.Number, []any and map[string]any.
func Decode(data []byte) (any, error) {
	var value any
	err := Unmarshal(data, &value)
	return value, err
}

// CheckDepth returns ErrTooDeep if the JSON text is nested past the limit. It builds nothing,
// so it can go before Decode.
func CheckDepth(data []byte) error {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > limits.JSONDepth {
				return ErrTooDeep
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil
}

// MergePatch applies a JSON merge patch (RFC 7386) to a decoded value, and changes neither.
func MergePatch(target, patch any) any {
	changes, isObject := patch.(map[string]any)
	if !isObject {
		return patch
	}
	merged := map[string]any{}
	if fields, ok := target.(map[string]any); ok {
		for name, value := range fields {
			merged[name] = value
		}
	}
	for name, change := range changes {
		if change == nil {
			delete(merged, name)
		} else {
			merged[name] = MergePatch(merged[name], change)
		}
	}
	return merged
}
