package value

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// Replace gives the tree with each leaf, which is anything but []any and map[string]any, swapped
// for what change returns, if it reports a change. The result shares all that stayed the same.
func Replace(tree any, change func(leaf any) (any, bool, error)) (replaced any, changed bool, err error) {
	switch node := tree.(type) {
	case []any:
		list := node
		for i, element := range node {
			other, differs, err := Replace(element, change)
			if err != nil {
				return nil, false, err
			}
			if differs && !changed {
				list, changed = slices.Clone(node), true
			}
			if differs {
				list[i] = other
			}
		}
		return list, changed, nil
	case map[string]any:
		object := node
		for key, field := range node {
			other, differs, err := Replace(field, change)
			if err != nil {
				return nil, false, err
			}
			if differs && !changed {
				object, changed = maps.Clone(node), true
			}
			if differs {
				object[key] = other
			}
		}
		return object, changed, nil
	}
	if replaced, changed, err = change(tree); !changed {
		replaced = tree
	}
	return replaced, changed, err
}

// Holds reports whether the tree has a leaf of the type.
func Holds[Leaf any](tree any) bool {
	switch node := tree.(type) {
	case []any:
		return slices.ContainsFunc(node, Holds[Leaf])
	case map[string]any:
		for _, field := range node {
			if Holds[Leaf](field) {
				return true
			}
		}
	}
	_, found := tree.(Leaf)
	return found
}

// Masked gives the tree with each secret replaced by what is shown of it.
func Masked(tree any) any {
	masked, _, _ := Replace(tree, func(leaf any) (any, bool, error) {
		secret, isSecret := leaf.(*Secret)
		if !isSecret {
			return nil, false, nil
		}
		return Masked(secret.Shown), true, nil
	})
	return masked
}

// Shown gives the tree as the API shows it: masked, and with each file as the route that serves it.
func Shown(tree any, routePrefix string) any {
	shown, _, _ := Replace(Masked(tree), func(leaf any) (any, bool, error) {
		file, isFile := leaf.(*File)
		if !isFile {
			return nil, false, nil
		}
		return map[string]any{"$file": routePrefix + "/" + file.Blob(), "type": file.Type, "bytes": json.Number(strconv.Itoa(file.Size))}, true, nil
	})
	return shown
}

// Loaded gives the tree with its files read into memory. An error is the store's.
func Loaded(ctx context.Context, tree any) (any, error) {
	loaded, _, err := Replace(tree, func(leaf any) (any, bool, error) {
		file, isFile := leaf.(*File)
		if !isFile || file.blobs == nil {
			return nil, false, nil
		}
		data, err := file.Bytes(ctx)
		return &File{Type: file.Type, Size: file.Size, name: file.name, data: data}, true, err
	})
	return loaded, err
}

// Same reports whether two trees hold the same data, files and secrets.
func Same(a, b any) bool {
	first, firstErr := Encode(a)
	second, secondErr := Encode(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first.JSON, second.JSON)
}
