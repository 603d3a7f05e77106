package testtools

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"sync"
	"testing"
	"time"
)

// Moto starts moto, an emulator of AWS, on a loopback port, and ends it with the test. Each env
// is NAME=value. Requests run side by side: where conditional writes race, add Serialize.
func Moto(t testing.TB, env ...string) (endpoint string) {
	t.Helper()
	program := Need(t, "moto_server")
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)

	var output bytes.Buffer
	server := exec.Command(program, "--host", host, "--port", port)
	server.Env = append(AWSEnv(""), env...)
	server.Stdout, server.Stderr = &output, &output
	server.WaitDelay = time.Second
	endWithParent(server)
	if err := server.Start(); err != nil {
		t.Fatalf("start moto: %v", err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // Being killed is how it ends.
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-ended
		if t.Failed() {
			const tail = 1500
			t.Logf("moto's last output:\n%s", output.Bytes()[max(0, output.Len()-tail):])
		}
	})

	for giveUp := time.After(3 * time.Minute); ; {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return "http://" + address
		}
		select {
		case <-ended:
			t.Fatal("moto ended before it listened")
		case <-giveUp:
			t.Fatal("moto did not start listening")
		case <-time.After(50 * time.Millisecond):
		}
	}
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
