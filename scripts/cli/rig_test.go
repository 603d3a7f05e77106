package cli

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/view"
)

// served is a project on a real server, whose vars.UP is a service that answers as it is told.
type served struct {
	t   *testing.T
	url string

	mu sync.Mutex
	// status is the service's answer; 0 hangs up.
	status int
	bodies []string
}

func serve(t *testing.T, token string, workflows map[string]string) *served {
	t.Parallel()
	s, dir := &served{t: t, status: http.StatusOK}, t.TempDir()
	service := httptest.NewServer(s)
	t.Cleanup(service.Close)
	workflows["reprise"] = "vars: {UP: '" + service.URL + "'}"
	for name, text := range workflows {
		s.must(os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(text), 0o600))
	}
	server, err := local.Start(local.Config{Dir: dir, Data: t.TempDir(), Listen: "127.0.0.1:0", Token: token})
	s.must(err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- server.Serve(ctx) }()
	t.Cleanup(func() { stop(); s.must(<-stopped) })
	s.url = server.URL
	return s
}

func (s *served) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bodies = append(s.bodies, string(body)); s.status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(s.status)
	_, _ = io.WriteString(w, "said \x1b[2J\u009b")
}

// answerWith also returns the bodies that the service got since the last call.
func (s *served) answerWith(status int) (bodies []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	bodies, s.bodies, s.status = s.bodies, nil, status
	return bodies
}

func (s *served) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// printed is what a command wrote.
type printed struct {
	t              *testing.T
	stdout, stderr string
}

func (s *served) cli(exit int, args ...string) printed {
	s.t.Helper()
	var stdout, stderr strings.Builder
	got := run(s.t.Context(), append(args, "--url", s.url), &stdout, &stderr, nil)
	if got != exit || strings.ContainsAny(stdout.String()+stderr.String(), "\x1b\u009b") {
		s.t.Fatalf("%q: exit %d, want %d and no escapes:\n%q\n%q", args, got, exit, &stdout, &stderr)
	}
	return printed{s.t, stdout.String(), stderr.String()}
}

func (p printed) says(parts ...string) {
	p.t.Helper()
	text := strings.Join(strings.Fields(p.stdout+p.stderr), " ")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Errorf("%q is missing from:\n%s%s", part, p.stdout, p.stderr)
		}
	}
}

func decoded[T any](p printed) (value T) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.stdout), &value); err != nil {
		p.t.Fatalf("%v in:\n%s", err, p.stdout)
	}
	return value
}

func (s *served) newest() string {
	s.t.Helper()
	return decoded[[]view.Run](s.cli(0, "runs", "--json", "--limit", "1"))[0].ID
}
