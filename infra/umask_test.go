//go:build unix

package infra_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// Every stack of these tests is synthesized as on a machine that keeps new files private.
func init() { syscall.Umask(0o077) }

func TestLambdaCanReadItsFilesWhateverTheUmask(t *testing.T) {
	s, files := plain(t), 0
	for _, key := range []string{s.one(t, "Lambda::LayerVersion").Property("Content.S3Key").Str, s.Function("step").Property("Code.S3Key").Str} {
		err := filepath.WalkDir(s.Asset(key), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			files++
			info, err := os.Stat(path)
			if err == nil && info.Mode().Perm() != 0o755 {
				t.Errorf("%s has the mode %s", entry.Name(), info.Mode())
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if files != 6 {
		t.Errorf("the layer and the code have %d files", files)
	}
}
