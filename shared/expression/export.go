package expression

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// numberBytes is what a computed number takes once it is a json.Number.
const numberBytes = 32

// form is what an exported tree is for, which decides the fate of its files and secrets.
type form int

const (
	// asTree passes both on.
	asTree form = iota
	// asText refuses both.
	asText
	// asMaskedText refuses files, and takes what is shown of secrets.
	asMaskedText
)

// exporter turns a value into a plain JSON tree. It copies only the lists and objects in which
// something changes, and measures as it goes: parts may be shared, so a value that is small in
// memory can be vast as JSON.
type exporter struct {
	*evaluation
	form  form
	limit int
	// indent is the bytes that each level adds to each line, if the tree is to be indented.
	indent int
	// size is never more than the length of the JSON so far.
	size int
}

func (x *exporter) export(value any) (tree any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			var isError bool
			if err, isError = cause.(error); !isError {
				panic(cause)
			}
		}
	}()
	tree, _ = x.tree(value, 0)
	return tree, nil
}

func (x *exporter) grow(bytes int) {
	if x.size += bytes; x.size > x.limit {
		panic(errSize(x.limit))
	}
}

func (x *exporter) tree(value any, depth int) (tree any, changed bool) {
	if depth > maxDepth {
		panic(errDeep)
	}
	x.grow(depth * x.indent)
	switch node := value.(type) {
	case nil, bool:
		x.grow(len("true"))
		return value, false
	case string:
		x.grow(len(node) + len(`""`))
		return value, false
	case json.Number:
		x.grow(len(node))
		return value, false
	case *fileValue:
		if x.form != asTree {
			refuseFile(node)
		}
		x.grow(node.Size)
		return value, false
	case *secretValue:
		return x.secret(node, depth)
	case []any:
		if copied := x.list(node, depth); copied != nil {
			return copied, true
		}
		return value, false
	case map[string]any:
		if copied := x.object(node, depth); copied != nil {
			return copied, true
		}
		return value, false
	}
	text, ok := scalarText(value)
	if !ok {
		panic(fmt.Errorf("%s cannot be written as JSON", describe(value)))
	}
	x.grow(len(text))
	x.reserve(1, numberBytes)
	if isNumber(value) {
		return json.Number(text), true
	}
	return text, true
}

func (x *exporter) secret(secret *secretValue, depth int) (tree any, changed bool) {
	if x.form == asText {
		panic(ErrSecret)
	}
	shown, _ := x.tree(secret.Shown, depth)
	if x.form == asMaskedText {
		return shown, true
	}
	return secret, false
}

// list returns nil if nothing in it changes.
func (x *exporter) list(list []any, depth int) (copied []any) {
	x.grow(len(list) + 1)
	for i, element := range list {
		if tree, changed := x.tree(element, depth+1); changed {
			if copied == nil {
				x.built(list)
				copied = slices.Clone(list)
			}
			copied[i] = tree
		}
	}
	return copied
}

// object returns nil if nothing in it changes.
func (x *exporter) object(object map[string]any, depth int) (copied map[string]any) {
	x.grow(1)
	for key, field := range object {
		x.grow(len(key) + len(`"":,`))
		if tree, changed := x.tree(field, depth+1); changed {
			if copied == nil {
				x.built(object)
				copied = maps.Clone(object)
			}
			copied[key] = tree
		}
	}
	return copied
}
