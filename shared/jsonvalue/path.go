package jsonvalue

import (
	"maps"
	"slices"
	"strconv"
)

// At returns what stands at a path of a tree, or nil.
func At(tree any, path ...string) any {
	for _, key := range path {
		switch node := tree.(type) {
		case map[string]any:
			tree = node[key]
		case []any:
			at, err := strconv.Atoi(key)
			if err != nil || at >= len(node) {
				return nil
			}
			tree = node[at]
		default:
			return nil
		}
	}
	return tree
}

// With returns a copy of the tree with the value at the path. It shares the rest.
func With(tree any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	switch node := tree.(type) {
	case map[string]any:
		changed := maps.Clone(node)
		changed[path[0]] = With(node[path[0]], path[1:], value)
		return changed
	case []any:
		changed := slices.Clone(node)
		if at, err := strconv.Atoi(path[0]); err == nil && at < len(node) {
			changed[at] = With(node[at], path[1:], value)
		}
		return changed
	}
	return tree
}
