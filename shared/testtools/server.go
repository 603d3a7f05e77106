package testtools

import (
	"bytes"
	"net"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Mailpit starts a mail server on loopback ports, and ends it with the test. It gives the URLs
// for SMTP and for the API that shows what came.
func Mailpit(t testing.TB) (smtpURL, apiURL string) {
	t.Helper()
	smtp, api := FreeAddress(t), FreeAddress(t)
	serve(t, exec.Command(Need(t, "mailpit"), "--smtp", smtp, "--listen", api,
		"--database", filepath.Join(t.TempDir(), "mail.db"), "--disable-version-check", "--smtp-disable-rdns"), smtp, api)
	return "smtp://" + smtp, "http://" + api
}

// StripeMock starts Stripe's checker of requests on loopback ports, and ends it with the test.
func StripeMock(t testing.TB) (url string) {
	t.Helper()
	plain, secure := FreeAddress(t), FreeAddress(t)
	serve(t, exec.Command(Need(t, "stripe-mock"), "-http-addr", plain, "-https-addr", secure), plain)
	return "http://" + plain
}

// OAuthServer starts an issuer of tokens on a loopback port, and ends it with the test.
func OAuthServer(t testing.TB) (url string) {
	t.Helper()
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	serve(t, exec.Command(Need(t, "oauth2-mock-server"), "-a", host, "-p", port), address)
	return "http://" + address
}

// Toxiproxy starts a proxy that breaks connections on cue, and ends it with the test. It gives the URL of its API.
func Toxiproxy(t testing.TB) (url string) {
	t.Helper()
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	serve(t, exec.Command(Need(t, "toxiproxy-server"), "-host", host, "-port", port), address)
	return "http://" + address
}

// serve starts a server for the length of the test, and waits until it listens at the addresses.
func serve(t testing.TB, server *exec.Cmd, addresses ...string) {
	t.Helper()
	name := filepath.Base(server.Path)
	var output bytes.Buffer
	server.Stdout, server.Stderr = &output, &output
	server.WaitDelay = time.Second
	endWithParent(server)
	if err := server.Start(); err != nil {
		t.Fatalf("start %s: %v", name, err)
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
			t.Logf("%s's last output:\n%s", name, output.Bytes()[max(0, output.Len()-tail):])
		}
	})

	for giveUp := time.After(3 * time.Minute); len(addresses) > 0; {
		if conn, err := net.Dial("tcp", addresses[0]); err == nil {
			_ = conn.Close()
			addresses = addresses[1:]
			continue
		}
		select {
		case <-ended:
			t.Fatalf("%s ended before it listened", name)
		case <-giveUp:
			t.Fatalf("%s did not start listening", name)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
