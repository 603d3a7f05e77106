package testtools

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"sync"
	"testing"
)

// Moto starts moto, an emulator of AWS, on a loopback port, and ends it with the test. Each env
// is NAME=value. Requests run side by side: where conditional writes race, add Serialize.
func Moto(t testing.TB, env ...string) (endpoint string) {
	t.Helper()
	program := Need(t, "moto_server")
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)

	server := exec.Command(program, "--host", host, "--port", port)
	server.Env = append(AWSEnv(""), env...)
	serve(t, server, address)
	return "http://" + address
}

// Serialize returns a proxy that passes one request at a time to the endpoint, which makes
// moto's conditional writes as atomic as DynamoDB's.
func Serialize(t testing.TB, endpoint string) (proxyEndpoint string) {
	t.Helper()
	target, err := url.Parse(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	var turn sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// FreeAddress returns a loopback host and port on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	return listener.Addr().String()
}
