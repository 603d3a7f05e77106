package client

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/value"
)

// File is a file as the API shows it within a value.
type File struct {
	Run, Name, Type string
	Bytes           int64
}

var fileRoute = regexp.MustCompile(`/v1/runs/(\w+)/files/([\w-]+)$`)

// FileAt reads the route of a file, which does not tell its size.
func FileAt(route string) (File, bool) {
	parts := fileRoute.FindStringSubmatch(route)
	if parts == nil {
		return File{}, false
	}
	mediaType, isName := value.TypeOf(parts[2])
	return File{Run: parts[1], Name: parts[2], Type: mediaType}, isName
}

// FileOf reports whether a part of a value has the shape in which the API shows a file.
func FileOf(tree any) (File, bool) {
	fields, _ := tree.(map[string]any)
	route, _ := fields["$file"].(string)
	size, _ := fields["bytes"].(json.Number)
	file, isRoute := FileAt(route)
	bytes, err := size.Int64()
	file.Bytes = bytes
	return file, isRoute && err == nil && len(fields) == 3 && fields["type"] == file.Type
}

// Route is where the API serves the file.
func (f File) Route() string { return route("runs", f.Run, "files", f.Name) }

// Shown is the reverse of FileOf.
func (f File) Shown() map[string]any {
	return map[string]any{"$file": f.Route(), "type": f.Type, "bytes": json.Number(strconv.FormatInt(f.Bytes, 10))}
}

// ReplaceFiles gives a copy of a value, with what change returns in place of each file.
func ReplaceFiles(tree any, change func(File) any) any {
	if file, isFile := FileOf(tree); isFile {
		return change(file)
	}
	switch tree := tree.(type) {
	case []any:
		items := slices.Clone(tree)
		for i, item := range tree {
			items[i] = ReplaceFiles(item, change)
		}
		return items
	case map[string]any:
		fields := maps.Clone(tree)
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			fields[key] = ReplaceFiles(tree[key], change)
		}
		return fields
	}
	return tree
}

// FilesIn lists the different files in a value.
func FilesIn(text json.RawMessage) (files []File) {
	tree, _ := jsonvalue.Decode(text) // What is not JSON holds none.
	seen := map[File]bool{}
	ReplaceFiles(tree, func(file File) any {
		if !seen[file] {
			files, seen[file] = append(files, file), true
		}
		return nil
	})
	return files
}

// Download gives a file's content.
func (c *Client) Download(ctx context.Context, file File) ([]byte, error) {
	return c.fetch(ctx, file.Route())
}
