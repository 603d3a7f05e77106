package local

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/view"
)

// rig is a project in a scratch folder, and the server on it.
type rig struct {
	t      *testing.T
	config Config
	server *Server
	stop   func()
}

func newRig(t *testing.T, files map[string]string) *rig {
	r := &rig{t: t, config: Config{Dir: t.TempDir(), Data: filepath.Join(t.TempDir(), "data"), Listen: "127.0.0.1:0", Out: t.Output()}}
	for name, text := range files {
		r.write(name, text)
	}
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) write(name, text string) {
	r.must(os.WriteFile(filepath.Join(r.config.Dir, name), []byte(text), 0o600))
}

func (r *rig) serve() *rig {
	server, err := Start(r.config)
	r.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	r.server, r.stop = server, sync.OnceFunc(func() {
		cancel()
		r.must(<-done)
	})
	r.t.Cleanup(r.stop)
	return r
}

// ask sends "METHOD /path", requires the status, and decodes the answer.
func ask[T any](r *rig, status int, route, body string) (answer T) {
	r.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, r.server.URL+path, strings.NewReader(body))
	r.must(err)
	response, err := http.DefaultClient.Do(request)
	r.must(err)
	text, err := io.ReadAll(response.Body)
	r.must(err)
	r.must(response.Body.Close())
	if response.StatusCode != status {
		r.t.Fatalf("%s: got %d, want %d: %s", route, response.StatusCode, status, text)
	}
	if len(bytes.TrimSpace(text)) > 0 {
		r.must(jsonvalue.Unmarshal(text, &answer))
	}
	return answer
}

// reach waits for the run to stop running, and requires the status.
func (r *rig) reach(id, status string) view.Run {
	r.t.Helper()
	run := ask[view.Run](r, 200, "GET /v1/runs/"+id+"?wait=20s", "")
	if run.Status != status {
		r.t.Fatalf("the run is %s, want %s: %+v", run.Status, status, run.Error)
	}
	return run
}

func (r *rig) run(input, status string) view.Run {
	r.t.Helper()
	return r.reach(ask[view.Run](r, 202, "POST /v1/workflows/main/runs", input).ID, status)
}
