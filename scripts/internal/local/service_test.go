package local

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"
	"time"
)

// BenchmarkHealthyService runs five POSTs with a service and without one, by turns, and reports the ratio of their times.
func BenchmarkHealthyService(b *testing.B) {
	upstream := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer upstream.Close()
	steps := func(where string) *fstest.MapFile {
		text := "defaults: {idempotency: key}\nsteps:\n"
		for i := range 5 {
			text += fmt.Sprintf("  - {id: s%d, http: {method: POST, %s, body: {n: 1}}}\n", i, where)
		}
		return &fstest.MapFile{Data: []byte(text)}
	}
	server, err := Start(Config{Dir: "bench", Data: b.TempDir(), Listen: "127.0.0.1:0", Files: fstest.MapFS{
		"reprise.yaml": {Data: []byte("services: {pay: {url: '" + upstream.URL + "'}}")},
		"plain.yaml":   steps("url: '" + upstream.URL + "/a'"), "served.yaml": steps("service: pay, path: /a"),
	}})
	if err != nil {
		b.Fatal(err)
	}
	go func() { _ = server.Serve(b.Context()) }()
	took := map[string]time.Duration{}
	for b.Loop() {
		for _, name := range []string{"plain", "served"} {
			began := time.Now()
			response, err := http.Post(server.URL+"/v1/workflows/"+name+"/runs?wait=20s", "application/json", nil)
			if err != nil {
				b.Fatal(err)
			}
			if run, _ := io.ReadAll(response.Body); response.Body.Close() != nil || !bytes.Contains(run, []byte(`"status":"succeeded"`)) {
				b.Fatalf("%s", run)
			}
			took[name] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took["served"])/float64(took["plain"]), "served/plain")
}
