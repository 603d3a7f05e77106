package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

//go:embed static
var static embed.FS

// The system's own table is not used: on Windows and in Lambda it lacks some of these or has them wrong.
var contentTypes = map[string]string{
	".js":    "text/javascript; charset=utf-8",
	".mjs":   "text/javascript; charset=utf-8",
	".css":   "text/css; charset=utf-8",
	".svg":   "image/svg+xml",
	".woff2": "font/woff2",
	".txt":   "text/plain; charset=utf-8",
}

type bundle struct {
	// version changes with any file. It is part of each file's address, so browsers keep files for good.
	version string
	page    []byte
	files   map[string][]byte
}

var embedded = sync.OnceValue(func() bundle {
	files := map[string][]byte{}
	hash := sha256.New()
	err := fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := static.ReadFile(name)
		files[strings.TrimPrefix(name, "static/")] = content
		hash.Write([]byte(name))
		hash.Write(content)
		return err
	})
	if err != nil {
		panic(err) // Reading embedded files cannot fail.
	}
	version := hex.EncodeToString(hash.Sum(nil)[:6])
	return bundle{version, bytes.ReplaceAll(files["index.html"], []byte("VERSION"), []byte(version)), files}
})

// Files gives the console's files by name. They must not be changed.
func Files() map[string][]byte { return embedded().files }

// Version changes with any of the files.
func Version() string { return embedded().version }

func (s *server) file(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	content, exists := embedded().files[name]
	contentType, served := contentTypes[path.Ext(name)]
	if !exists || !served {
		writeProblem(w, http.StatusNotFound, "the console has no file "+name)
		return
	}
	// During a deploy the folder may be another release's, and then has no file of this version.
	if s.config.Packed != "" {
		if packed, err := os.ReadFile(filepath.Join(s.config.Packed, Version(), name)); err == nil {
			content = packed
		}
	}
	// A page opened before a deploy still gets its files, but must not keep them under the old address.
	if r.PathValue("version") == embedded().version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", contentType)
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
