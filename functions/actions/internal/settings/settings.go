// Package settings checks an action's settings as it runs, when expressions and edits have had
// their say. Its errors name the setting and never quote its value, which may be a secret.
package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Fields are the settings of one action.
type Fields map[string]any

// Read checks that the settings are an object with no other keys than the known ones.
func Read(value any, known ...string) (Fields, error) {
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, Mismatch("the settings", "an object", value)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no setting %q; there are %s", name, strings.Join(known, ", "))
		}
	}
	return fields, nil
}

// Text gives a setting as text, which is empty if it was left out.
func (f Fields) Text(name string) (string, error) {
	text, ok := Scalar(f[name])
	if !ok && f[name] != nil {
		return "", Mismatch(name, "text", f[name])
	}
	return text, nil
}

// Required is Text for a setting that may not be blank.
func (f Fields) Required(name string) (string, error) {
	text, err := f.Text(name)
	if err == nil && strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%s is missing or empty", name)
	}
	return text, err
}

// Pairs reads an object of names and values, such as headers. A list gives the name once for each
// element, and a null leaves it out.
func (f Fields) Pairs(name string) (map[string][]string, error) {
	object, ok := f[name].(map[string]any)
	if !ok && f[name] != nil {
		return nil, Mismatch(name, "an object", f[name])
	}
	pairs := make(map[string][]string, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		texts, err := textsOf(name+"."+key, object[key])
		if err != nil {
			return nil, err
		}
		if len(texts) > 0 {
			pairs[key] = texts
		}
	}
	return pairs, nil
}

// textsOf reads a value that is one text or a list of them, leaving out nulls.
func textsOf(name string, value any) ([]string, error) {
	var texts []string
	for _, element := range OneOrMany(value) {
		if text, ok := Scalar(element); ok {
			texts = append(texts, text)
		} else if element != nil {
			return nil, Mismatch(name, "text, a number, a boolean or a list of these", element)
		}
	}
	return texts, nil
}

// OneOrMany gives the elements of a list, or else the value alone.
func OneOrMany(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

// Scalar writes a string, a number or a boolean as text.
func Scalar(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return string(value), true
	case int:
		return strconv.Itoa(value), true
	case bool:
		return strconv.FormatBool(value), true
	}
	return "", false
}
