package browser

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/view"
)

// server is Reprise with a copy of testdata/project, and the shop that its workflows call.
type server struct {
	t    *testing.T
	shop *shop
	dir  string
	url  string
	// api is where the test itself calls the API, with token if that is set.
	api, token string
	stop       func()
}

func newProject(t *testing.T) *server {
	t.Helper()
	testtools.Need(t, "chromium")
	s := &server{t: t, shop: newShop(t), dir: t.TempDir()}
	if err := os.CopyFS(s.dir, os.DirFS("testdata/project")); err != nil {
		t.Fatal(err)
	}
	s.write("reprise.yaml", "defaults: {timeout: 20s}\nvars: {SHOP: '"+s.shop.URL+"'}\n")
	return s
}

func serve(t *testing.T) *server { return serveWithToken(t, "") }

func serveWithToken(t *testing.T, token string) *server {
	t.Helper()
	s := newProject(t)
	s.listen(token)
	return s
}

// listen serves the project until the test ends.
func (s *server) listen(token string) {
	t := s.t
	t.Helper()
	dev, err := local.Start(local.Config{
		Dir: s.dir, Data: t.TempDir(), Listen: "127.0.0.1:0", Token: token,
		Secrets: secret.Static(map[string]string{"SHOP_HOOK": "unused"}),
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- dev.Serve(ctx) }()
	s.url, s.api, s.token = dev.URL, dev.URL, token
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(s.stop)
}

func (s *server) write(file, content string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, file), []byte(content), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

// change edits a workflow's file, and waits for the server to load it.
func (s *server) change(file, old, replacement string) {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.dir, file))
	if err != nil {
		s.t.Fatal(err)
	}
	route := "/v1/workflows/" + strings.TrimSuffix(file, ".yaml")
	before := string(s.call("GET", route, ""))
	s.write(file, strings.Replace(string(content), old, replacement, 1))
	s.await("a new version of "+file, func() bool { return string(s.call("GET", route, "")) != before })
}

func (s *server) await(what string, done func() bool) {
	s.t.Helper()
	for pace, end := time.Tick(20*time.Millisecond), time.Now().Add(patience); !done(); <-pace {
		if time.Now().After(end) {
			s.t.Fatal("waited in vain for " + what)
		}
	}
}

func (s *server) call(method, route, body string) []byte {
	s.t.Helper()
	request, err := http.NewRequest(method, s.api+route, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		s.t.Fatalf("%s %s: %s %s %v", method, route, response.Status, answer, err)
	}
	return answer
}

// start starts a run, which must come to rest with the given status.
func (s *server) start(workflow, input, status string) (run view.Run) {
	s.t.Helper()
	read := func(answer []byte) bool {
		if err := json.Unmarshal(answer, &run); err != nil {
			s.t.Fatal(err)
		}
		return run.Status != view.Running
	}
	read(s.call("POST", "/v1/workflows/"+workflow+"/runs", input))
	s.await("a run of "+workflow, func() bool { return read(s.call("GET", "/v1/runs/"+run.ID+"?wait=20s", "")) })
	if run.Status != status {
		s.t.Fatalf("the run of %s is %s, want %s: %+v", workflow, run.Status, status, run.Error)
	}
	return run
}
