package flowtest

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"

	"github.com/reprise/reprise/scripts/internal/client"
)

// inlineBytes is the largest file that a recorded test holds itself, in base64.
const inlineBytes = 1 << 10

func (r *Recording) fetchFiles(ctx context.Context, text json.RawMessage) error {
	for _, file := range client.FilesIn(text) {
		if _, fetched := r.files[file.Name]; fetched {
			continue
		}
		// What the server does not know is data that only looks like a file.
		if data, err := r.api.Download(ctx, file); err == nil {
			r.files[file.Name] = data
		} else if client.StatusOf(err) != http.StatusNotFound {
			return err
		}
	}
	return nil
}

// Files are the larger files of the run, by the paths beside the test at which it reads them.
func (r *Recording) Files() map[string][]byte {
	beside := map[string][]byte{}
	for _, data := range r.files {
		if len(data) > inlineBytes {
			beside[pathFor(data)] = data
		}
	}
	return beside
}

func pathFor(data []byte) string { return "testdata/" + digest(data)[:32] }

// mocked gives a recorded value as a mock gives it.
func (r *Recording) mocked(text json.RawMessage) any {
	return r.spellFiles(text, func(data []byte) (string, string) {
		if len(data) > inlineBytes {
			return readKey, pathFor(data)
		}
		return base64Key, base64.StdEncoding.EncodeToString(data)
	})
}

// expected gives a recorded value as a test expects it.
func (r *Recording) expected(text json.RawMessage) any {
	return r.spellFiles(text, func(data []byte) (string, string) { return sha256Key, digest(data) })
}

func (r *Recording) spellFiles(text json.RawMessage, spell func(data []byte) (key, content string)) any {
	return client.ReplaceFiles(r.value(text), func(file client.File) any {
		data, fetched := r.files[file.Name]
		if !fetched {
			return file.Shown()
		}
		key, content := spell(data)
		return map[string]any{key: content, "type": file.Type}
	})
}
