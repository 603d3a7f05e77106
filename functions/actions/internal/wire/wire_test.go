package wire

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func post(t *testing.T, transport *Transport, url string, delivery *Delivery) error {
	t.Helper()
	request, err := http.NewRequestWithContext(Follow(t.Context(), delivery), http.MethodPost, url, strings.NewReader("a"))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Idempotency-Key", "k")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func serve(t *testing.T, secure bool) (server *httptest.Server, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server = httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if secure {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	return server, requests
}

// unawareConn keeps a server's close from net/http until the next write, as a busy machine does.
type unawareConn struct {
	*net.TCPConn
	closed *atomic.Bool
	sawEnd chan<- struct{}
	wrote  chan struct{}
}

func (c unawareConn) Read(data []byte) (int, error) {
	n, err := c.TCPConn.Read(data)
	if errors.Is(err, io.EOF) && !c.closed.Swap(true) {
		c.sawEnd <- struct{}{}
		<-c.wrote
	}
	return n, err
}

func (c unawareConn) Write(data []byte) (int, error) {
	defer c.wake()
	return c.TCPConn.Write(data)
}

func (c unawareConn) Close() error {
	defer c.wake()
	return c.TCPConn.Close()
}

func (c unawareConn) wake() {
	if c.closed.Load() {
		select {
		case c.wrote <- struct{}{}:
		default:
		}
	}
}

func TestAConnectionClosedWhileIdleLeavesNoDoubt(t *testing.T) {
	server, requests := serve(t, false)
	sawEnd := make(chan struct{}, 2)
	transport := newTransport(Options{}, func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := net.Dial(network, address)
		if err != nil {
			return nil, err
		}
		return unawareConn{conn.(*net.TCPConn), new(atomic.Bool), sawEnd, make(chan struct{}, 1)}, nil
	})
	if err := post(t, transport, server.URL, &Delivery{}); err != nil {
		t.Fatal(err)
	}
	server.CloseClientConnections()
	<-sawEnd
	if err := post(t, transport, server.URL, &Delivery{}); err != nil || requests.Load() != 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestAServersCloseRightBeforeAWriteLeavesNoDoubt(t *testing.T) {
	for _, secure := range []bool{false, true} {
		server, _ := serve(t, secure)
		transport := New(Options{TLS: server.Client().Transport.(*http.Transport).TLSClientConfig})
		for range 50 {
			delivery := &Delivery{Reuse: OnlyRecent}
			if err := post(t, transport, server.URL, delivery); err != nil && delivery.Sent {
				t.Fatalf("with TLS %t: %v", secure, err)
			}
			server.CloseClientConnections()
		}
	}
}

func trust(t *testing.T, server *httptest.Server) {
	path := filepath.Join(t.TempDir(), "authority.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(certificatesVariable, path)
}

func TestCertificatesFromTheEnvironment(t *testing.T) {
	server, _ := serve(t, true)
	for path, words := range map[string]string{"": "certificate", filepath.Join(t.TempDir(), "missing"): certificatesVariable, os.DevNull: "PEM"} {
		t.Setenv(certificatesVariable, path)
		delivery := &Delivery{}
		if err := post(t, New(Options{}), server.URL, delivery); err == nil || delivery.Sent || !strings.Contains(err.Error(), words) {
			t.Errorf("%q gave %v, %+v", path, err, delivery)
		}
	}
	trust(t, server)
	if err := post(t, New(Options{}), server.URL, &Delivery{}); err != nil {
		t.Error(err)
	}
}

// tunnel is a proxy that leads to one server, whichever it is asked for.
func tunnel(server *httptest.Server) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic YTpi" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			return
		}
		defer func() { _ = far.Close() }()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer func() { _ = near.Close() }()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}
}

func TestAProxyFromTheEnvironment(t *testing.T) {
	server, requests := serve(t, true)
	trust(t, server)
	proxy := httptest.NewServer(tunnel(server))
	defer proxy.Close()
	onlyProxy := func(_ context.Context, network, address string) (net.Conn, error) {
		if address != proxy.Listener.Addr().String() {
			return nil, errors.New("the proxy was passed over")
		}
		return net.Dial(network, address)
	}
	t.Setenv("NO_PROXY", "none.invalid")
	t.Setenv("no_proxy", "none.invalid")
	for user, passes := range map[string]bool{"a:b@": true, "": false} {
		t.Setenv("HTTPS_PROXY", "http://"+user+proxy.Listener.Addr().String())
		t.Setenv("https_proxy", os.Getenv("HTTPS_PROXY"))
		delivery := &Delivery{}
		// The name is in the test server's certificate, and is never looked up.
		if err := post(t, newTransport(Options{}, onlyProxy), "https://example.com", delivery); (err == nil) != passes || delivery.Sent != passes {
			t.Errorf("as %q: %v, %+v", user, err, delivery)
		}
	}
	if requests.Load() != 1 {
		t.Errorf("%d requests came", requests.Load())
	}
}
