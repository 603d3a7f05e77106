package nodes

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/reprise/reprise/shared/node"
)

func TestZipPacksItsFiles(t *testing.T) {
	const content = "%PDF\xff\x00"
	output, err := zipFiles.RunWith(t.Context(), node.Call{}, map[string]any{"may.pdf": node.NewFile([]byte(content), "application/pdf")})
	if err != nil {
		t.Fatal(err)
	}
	packed := output.(node.File).Bytes()
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(archive, "may.pdf"); string(got) != content {
		t.Errorf("got %q, %v", got, err)
	}
}
