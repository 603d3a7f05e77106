package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// shop is the service that the test workflows call. It succeeds until it is told otherwise.
type shop struct {
	*httptest.Server
	mu       sync.Mutex
	answers  map[string]answer
	received map[string][]request
}

type answer struct {
	status int
	body   string
}

type request struct{ key, body string }

func newShop(t *testing.T) *shop {
	s := &shop{answers: map[string]answer{}, received: map[string][]request{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.received[r.URL.Path] = append(s.received[r.URL.Path], request{r.Header.Get("Idempotency-Key"), string(body)})
		given, told := s.answers[r.URL.Path]
		s.mu.Unlock()
		if !told {
			given = answer{http.StatusOK, `{"id": "rsv_8c41f2"}`}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(given.status)
		_, _ = io.WriteString(w, given.body)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *shop) answer(path string, status int, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers[path] = answer{status, body}
}

func (s *shop) mend(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.answers, path)
}

// got checks how many requests a path has had, and returns them.
func (s *shop) got(t *testing.T, path string, want int) []request {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.received[path]) != want {
		t.Fatalf("the shop got %d requests for %s, want %d: %v", len(s.received[path]), path, want, s.received[path])
	}
	return s.received[path]
}
