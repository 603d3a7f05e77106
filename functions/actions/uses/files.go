package uses

import (
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/value"
)

// withNodeFiles gives a copy of the settings in which files are those of the public API.
func withNodeFiles(with any) (any, error) {
	return mapLeaves(with, func(leaf any) (any, error) {
		file, ok := leaf.(*value.File)
		if !ok {
			return leaf, nil
		}
		data, err := settings.Content(file)
		return node.NewFile(data, file.Type), err
	})
}

// withFiles puts back the files that node.Encode took out of a result.
func withFiles(tree any, files map[string]node.File) (any, error) {
	if len(files) == 0 {
		return tree, nil
	}
	return mapLeaves(tree, func(leaf any) (any, error) {
		token, _ := leaf.(string)
		if file, ok := files[token]; ok {
			return value.NewFile(file.Bytes(), file.Type()), nil
		}
		return leaf, nil
	})
}

func mapLeaves(tree any, change func(leaf any) (any, error)) (_ any, err error) {
	switch tree := tree.(type) {
	case map[string]any:
		changed := make(map[string]any, len(tree))
		for key, child := range tree {
			if changed[key], err = mapLeaves(child, change); err != nil {
				return nil, err
			}
		}
		return changed, nil
	case []any:
		changed := make([]any, len(tree))
		for i, child := range tree {
			if changed[i], err = mapLeaves(child, change); err != nil {
				return nil, err
			}
		}
		return changed, nil
	}
	return change(tree)
}
