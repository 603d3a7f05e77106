package expression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

// indexOf counts in characters, as len and slices do.
func indexOf(e *evaluation, name string, args []any) any {
	at := onText(e, name, args).(int)
	if at < 0 {
		return at
	}
	return utf8.RuneCountInString(args[0].(string)[:at])
}

// occurrences is how often a function with an optional count at args[at] acts on its text.
func occurrences(name string, args []any, at int) int {
	count := strings.Count(textOf(name, args[0]), textOf(name, args[1]))
	if len(args) > at && intOf(name, args[at]) >= 0 {
		return min(count, intOf(name, args[at]))
	}
	return count
}

func split(e *evaluation, name string, args []any) any {
	e.reserve(occurrences(name, args, 2)+1, 2*elementBytes)
	parts := callLibrary(name, args).([]string)
	list := make([]any, len(parts))
	for i, part := range parts {
		list[i] = part
	}
	return list
}

func replace(e *evaluation, name string, args []any) any {
	e.reserve(occurrences(name, args, 3), len(textOf(name, args[2])))
	e.built(args[0])
	return callLibrary(name, args)
}

func repeat(e *evaluation, name string, args []any) any {
	text, count := textOf(name, args[0]), intOf(name, args[1])
	if count < 0 {
		panic(errors.New("repeat needs a count of 0 or more"))
	}
	e.reserve(count, len(text))
	return strings.Repeat(text, count)
}

func join(e *evaluation, name string, args []any) any {
	list, separator := listOf(name, args[0]), ""
	if len(args) > 1 {
		separator = textOf(name, args[1])
	}
	e.spend(len(list) * compareCost)
	e.reserve(len(list), len(separator))
	parts := make([]string, len(list))
	for i, element := range list {
		text, ok := scalarText(element)
		if !ok || element == nil {
			refuseFile(element)
			panic(fmt.Errorf("join cannot write %s, at position %d", describe(element), i))
		}
		e.reserve(len(text), 1)
		parts[i] = text
	}
	return strings.Join(parts, separator)
}

func toString(e *evaluation, _ string, args []any) any {
	if text, ok := scalarText(args[0]); ok {
		return e.built(text)
	}
	return e.encode(args[0], "")
}

func toJSON(e *evaluation, _ string, args []any) any { return e.encode(args[0], "  ") }

func (e *evaluation) encode(value any, indent string) any {
	held := e.held
	x := exporter{evaluation: e, form: asText, limit: limits.OutputBytes, indent: len(indent)}
	tree, _ := x.tree(value, 0)
	e.spend(x.size * compareCost)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(tree); err != nil {
		panic(err)
	}
	e.held = held
	return e.built(strings.TrimSuffix(out.String(), "\n"))
}

func fromJSON(e *evaluation, name string, args []any) any {
	text := e.document(name, args[0], nil)
	e.reserve(len(text), 1)
	e.reserve(strings.Count(text, ",")+strings.Count(text, "["), elementBytes)
	e.reserve(strings.Count(text, "{"), objectBytes)
	if jsonvalue.CheckDepth([]byte(text)) != nil {
		panic(errDeep)
	}
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		panic(fmt.Errorf("fromJSON was not given JSON: %w", err))
	}
	return value
}
