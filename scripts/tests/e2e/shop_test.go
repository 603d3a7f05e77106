package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// shop honours idempotency keys, and fails in set ways until it is mended.
type shop struct {
	url string

	mu     sync.Mutex
	mended bool
	// requests counts by path, and charges by key.
	requests, charges map[string]int
	// allAsked is closed once every renewal has sent its first request.
	allAsked chan struct{}
}

// renewals is how many steps must fail to take a service down.
const renewals = 5

func openShop(t *testing.T) *shop {
	s := &shop{}
	s.reset()
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *shop) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mended, s.requests, s.charges = false, map[string]int{}, map[string]int{}
	s.allAsked = make(chan struct{})
}

func (s *shop) mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mended = true
}

// books tells how many requests a path got, and how often money was taken.
func (s *shop) books(path string) (requests, charges int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[path], len(s.charges)
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	path := r.URL.Path
	s.requests[path]++
	declined := !s.mended && strings.HasPrefix(gjson.GetBytes(body, "order").Str, "S-")
	if path == "/charge" && !declined {
		s.charges[r.Header.Get("Idempotency-Key")]++
	}
	if declined && s.requests[path] == renewals {
		close(s.allAsked)
	}
	first, broken, allAsked := s.requests[path] == 1, !s.mended, s.allAsked
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	w.Header()["Date"] = nil
	switch {
	case declined:
		select { // Or, on a busy machine, the first would spend its retries before the last has begun.
		case <-allAsked:
		case <-r.Context().Done():
		}
		http.Error(w, "renewals are down", http.StatusServiceUnavailable)
	case path == "/charge" && first:
		<-r.Context().Done()
	case path == "/ship" && broken:
		http.Error(w, "shipping is down", http.StatusServiceUnavailable)
	case path == "/notify" && broken && gjson.GetBytes(body, "customer").Str == "bad":
		http.Error(w, "no such customer", http.StatusUnprocessableEntity)
	case strings.HasPrefix(path, "/files/"):
		serveFile(w, r, body)
	case path == "/missing":
		http.NotFound(w, r)
	case path == "/busy" && first:
		w.Header().Set("Retry-After", "3")
		w.WriteHeader(http.StatusTooManyRequests)
	case path == "/busy":
		_, _ = w.Write(encode(r.Header.Get("Authorization")))
	default:
		_, _ = w.Write(encode(fields{"id": path[1:] + "-1"}))
	}
}
