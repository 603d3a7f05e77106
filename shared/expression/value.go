package expression

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// Value is a JSON tree whose strings may hold expressions.
// A nil *Value is a setting that was left out: it mentions nothing and evaluates to null.
type Value struct {
	source any
	// tree is source with a *Field in place of each string that holds an expression.
	tree   any
	fields []*Field
	refs   Refs
}

// Field is a string of a Value that holds an expression.
type Field struct {
	// Path leads to it: keys, and list positions in decimal.
	Path     []string
	Template *Template
}

// NewValue parses the expressions in a JSON tree.
func NewValue(source any) (*Value, error) {
	value := &Value{source: source}
	tree, err := value.parse(source, nil)
	value.tree = tree
	return value, err
}

func (v *Value) parse(node any, path []string) (any, error) {
	if text, isText := node.(string); isText && strings.Contains(text, "${{") {
		template, err := Parse(text)
		if err != nil {
			return nil, err
		}
		field := &Field{Path: slices.Clone(path), Template: template}
		v.fields, v.refs = append(v.fields, field), v.refs.With(template.Refs())
		return field, nil
	}
	return mapChildren(node, func(key string, child any) (any, error) { return v.parse(child, append(path, key)) })
}

// Source is the tree as written. Callers must not change it.
func (v *Value) Source() any {
	if v == nil {
		return nil
	}
	return v.source
}

// Fields lists the strings that hold expressions.
func (v *Value) Fields() []*Field {
	if v == nil {
		return nil
	}
	return v.fields
}

// Refs is what all its expressions mention.
func (v *Value) Refs() Refs {
	if v == nil {
		return Refs{}
	}
	return v.refs
}

// Eval evaluates every field with the same options.
func (v *Value) Eval(env Env, options Options) (any, error) {
	return v.Render(func(field *Field) (any, error) { return field.Template.Eval(env, options) })
}

// Render builds a new tree with fill's answer in place of each field.
func (v *Value) Render(fill func(*Field) (any, error)) (any, error) {
	if v == nil {
		return nil, nil
	}
	var render func(string, any) (any, error)
	render = func(_ string, node any) (any, error) {
		if field, isField := node.(*Field); isField {
			return fill(field)
		}
		return mapChildren(node, render)
	}
	return render("", v.tree)
}

// mapChildren goes in key order, so that the same fault is always the one reported.
func mapChildren(node any, change func(key string, child any) (any, error)) (any, error) {
	var err error
	switch node := node.(type) {
	case map[string]any:
		changed := make(map[string]any, len(node))
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if changed[key], err = change(key, node[key]); err != nil {
				return nil, err
			}
		}
		return changed, nil
	case []any:
		changed := make([]any, len(node))
		for i, child := range node {
			if changed[i], err = change(strconv.Itoa(i), child); err != nil {
				return nil, err
			}
		}
		return changed, nil
	}
	return node, nil
}

// MarshalJSON wraps the tree in a list of one, so that a written null is not read back as left out.
func (v *Value) MarshalJSON() ([]byte, error) { return jsonvalue.Marshal([1]any{v.source}) }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	var wrapped [1]any
	if err := jsonvalue.Unmarshal(data, &wrapped); err != nil {
		return err
	}
	parsed, err := NewValue(wrapped[0])
	*v = *parsed
	return err
}
