package flowtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// object is a map that keeps its order.
type object []field

// Its fields are exported so that objects can be compared by their JSON.
type field struct {
	Key   string
	Value any
}

func (o object) with(key string, value any) object { return append(o, field{key, value}) }

// toYAML writes objects and trees of JSON as people write tests: each value on one line if it
// fits, and numbers with the digits that they came with.
func toYAML(root object) string { return strings.TrimPrefix(block(root, ""), "\n") + "\n" }

// block gives a map or a list as lines, each with a line break before it.
func block(value any, indent string) string {
	var text strings.Builder
	items, _ := value.([]any)
	for _, item := range items {
		written := after(item, indent, len(indent))
		if _, isList := item.([]any); !isList && strings.HasPrefix(written, "\n") {
			written = written[len(indent)+2:] // A map begins on the dash's line.
		}
		text.WriteString("\n" + indent + "-" + written)
	}
	for _, f := range fieldsOf(value) {
		key := scalar(f.Key)
		text.WriteString("\n" + indent + key + ":" + after(f.Value, indent, len(indent)+len(key)))
	}
	return text.String()
}

// after gives what follows a key or a dash that ends in this column.
func after(value any, indent string, column int) string {
	const width = 90
	line := flow(value)
	if column+len(line) <= width || len(line) == len("{}") || !strings.ContainsAny(line[:1], "{[") {
		return " " + line
	}
	return block(value, indent+"  ")
}

func flow(value any) string {
	var parts []string
	switch value := value.(type) {
	case object, map[string]any:
		for _, f := range fieldsOf(value) {
			parts = append(parts, scalar(f.Key)+": "+flow(f.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		return scalar(value)
	case json.Number, int, bool:
		return fmt.Sprint(value)
	}
	return "null"
}

func fieldsOf(value any) object {
	fields, _ := value.(object)
	tree, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		fields = fields.with(key, tree[key])
	}
	return fields
}

var (
	plainText = regexp.MustCompile(`^(?:[A-Za-z_$][\w./-]*(?: \w[\w./-]*)*|(?:\d+[dhms]+)+)$`)
	keyword   = regexp.MustCompile(`(?i)^(?:null|true|false)$`)
)

// scalar relies on Go's escapes all being YAML's too.
func scalar(text string) string {
	if plainText.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
