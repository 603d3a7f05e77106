package httpaction

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/workflow"
)

const post = `{"url": "$URL", "method": "POST", "body": {"a": 1}}`

// countingServer hangs up on /lost, and counts those requests and all connections.
type countingServer struct {
	*httptest.Server
	lost, connections atomic.Int32
	// node trusts its certificate.
	node *Node
}

func serveCounting(t testing.TB, secure bool) *countingServer {
	s := &countingServer{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); r.URL.Path == "/lost" {
			s.lost.Add(1)
			nodetest.HangUp()
		}
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	if secure {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	s.node = New(Config{TLS: s.Client().Transport.(*http.Transport).TLSClientConfig})
	return s
}

func (s *countingServer) succeed(t testing.TB, request action.Request) {
	if _, failed := s.node.Attempt(t.Context(), request); failed != nil {
		t.Errorf("got %+v", failed)
	}
}

func TestARequestLostOnAKeptConnectionIsNotSentAgain(t *testing.T) {
	for _, secure := range []bool{false, true} {
		for settings, mode := range map[string]workflow.Mode{
			`{"url": "$URL", "method": "POST"}`: careful, `{"url": "$URL", "method": "PATCH", "body": 1}`: careful,
			post: keyed, `{"url": "$URL"}`: safe, `{"url": "$URL", "method": "DELETE"}`: keyed, `{"url": "$URL", "method": "HEAD"}`: safe,
		} {
			server := serveCounting(t, secure)
			server.succeed(t, nodetest.Request(t, mode, server.URL, settings))
			_, failed := server.node.Attempt(t.Context(), nodetest.Request(t, mode, server.URL+"/lost", settings))
			nodetest.WantFailure(t, failed, action.Failure{Category: failure.Network, Message: "connection was lost"})
			if lost, connections := server.lost.Load(), server.connections.Load(); lost != 1 || connections != 1 && mode != careful {
				t.Errorf("%s came %d times, over %d connections", settings, lost, connections)
			}
		}
	}
}

func TestAnUnkeyedWriteNeverMeetsAConnectionClosedWhileIdle(t *testing.T) {
	server := serveCounting(t, false)
	server.succeed(t, nodetest.Request(t, keyed, server.URL, post))
	for range 3 {
		server.succeed(t, nodetest.Request(t, none, server.URL, post))
	}
	if connections := server.connections.Load(); connections != 4 {
		t.Errorf("there were %d connections, want one for each request", connections)
	}
}

func TestKeyedWritesKeepTheirConnections(t *testing.T) {
	for _, mode := range []workflow.Mode{keyed, careful} {
		t.Run(string(mode), func(t *testing.T) { keepsConnections(t, mode) })
	}
}

func keepsConnections(t *testing.T, mode workflow.Mode) {
	server := serveCounting(t, false)
	request := nodetest.Request(t, mode, server.URL, post)
	const rounds = 25
	for range rounds {
		var group sync.WaitGroup
		for range limits.Concurrency {
			group.Go(func() { server.succeed(t, request) })
		}
		group.Wait()
	}
	// A dial that loses the race against a returned connection adds to the pool.
	if connections := server.connections.Load(); connections > 3*limits.Concurrency {
		t.Errorf("%d requests took %d connections", rounds*limits.Concurrency, connections)
	}
}

func TestNothingSentIsRefused(t *testing.T) {
	for url, words := range map[string]string{
		"http://" + testtools.FreeAddress(t): "refused",
		serveCounting(t, true).URL:           "certificate",
	} {
		_, failed := New(Config{}).Attempt(t.Context(), nodetest.Request(t, none, url, post))
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.Network, Message: words, Refused: true})
	}

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }()
	request := nodetest.Request(t, none, "https://"+silent.Addr().String(), post)
	request.Timeout = 20 * time.Millisecond
	_, failed := New(Config{}).Attempt(t.Context(), request)
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Timeout, Message: "no answer within 20ms", Refused: true})
}

func TestAnAnswerThatBreaksOff(t *testing.T) {
	for status, want := range map[int]action.Failure{
		200: {Category: failure.Network, Status: 200, Message: "body could not be read"},
		402: {Category: failure.BadRequest, Status: 402, Refused: true},
	} {
		url := nodetest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "the start")
		})
		_, failed := New(Config{}).Attempt(t.Context(), nodetest.Request(t, keyed, url, post))
		nodetest.WantFailure(t, failed, want)
	}
}

func TestATimeoutAfterSendingIsInDoubt(t *testing.T) {
	var stall atomic.Bool
	url := nodetest.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); stall.Swap(true) {
			<-r.Context().Done()
		}
	})
	node, request := New(Config{}), nodetest.Request(t, keyed, url, post)
	// The first attempt leaves a connection, so that the second spends none of its time dialling.
	if _, failed := node.Attempt(t.Context(), request); failed != nil {
		t.Fatal(failed)
	}
	request.Timeout = 250 * time.Millisecond
	_, failed := node.Attempt(t.Context(), request)
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Timeout, Message: "no answer within 250ms"})
}

// BenchmarkPost compares keyed writes, which keep their connections, with an unkeyed one.
func BenchmarkPost(b *testing.B) {
	for _, mode := range []workflow.Mode{keyed, careful, none} {
		b.Run(string(mode), func(b *testing.B) {
			server := serveCounting(b, false)
			request := nodetest.Request(b, mode, server.URL, post)
			b.ReportAllocs()
			b.SetParallelism(limits.Concurrency / 2)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					server.succeed(b, request)
				}
			})
		})
	}
}
