package nodes

import (
	"archive/zip"
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/shared/node"
)

// zipFiles takes files by their names, and returns one archive of them.
var zipFiles = node.Define("zip", func(_ context.Context, _ node.Call, files map[string]node.File) (node.File, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(name)
		if err != nil {
			return node.File{}, node.Permanent(err)
		}
		if _, err := entry.Write(files[name].Bytes()); err != nil {
			return node.File{}, node.Permanent(err)
		}
	}
	err := archive.Close()
	return node.NewFile(packed.Bytes(), "application/zip"), node.Permanent(err)
})
