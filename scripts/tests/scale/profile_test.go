package scale

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/scripts/internal/local"
)

// serve runs a laptop's server on the data folder until the test ends, and returns its address.
func serve(t testing.TB, data string, workflows map[string]string) string {
	server, err := local.Start(local.Config{Dir: "project", Files: filesOf(workflows), Data: data, Listen: "127.0.0.1:0"})
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() { stop(); serving.Wait() })
	return server.URL
}

// BenchmarkFiveCalls is the workload of scripts/bench in one process, for -cpuprofile and
// -memprofile. The callers and the shop are in the profile too.
func BenchmarkFiveCalls(b *testing.B) {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id":"receipt-1"}`)
	}))
	defer shop.Close()
	text, after := "steps:\n", ""
	for _, id := range []string{"reserve", "charge", "pack", "ship", "notify"} {
		text += fmt.Sprintf(`  - {id: %s, http: {method: POST, url: "${{ vars.SHOP }}/%[1]s", body: {order: "${{ input.order }}", after: %q}}}`+"\n", id, after)
		after = "${{ steps." + id + ".output.body.id }}"
	}
	project := map[string]string{"checkout": text + fmt.Sprintf("output: {id: %q}", after), "reprise": "vars: {SHOP: " + shop.URL + "}"}

	for _, callers := range []int{1, 32} {
		b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) {
			url := serve(b, b.TempDir(), project) + "/v1/workflows/checkout/runs?wait=20s"
			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
			defer client.CloseIdleConnections()
			var started atomic.Int64
			var calling sync.WaitGroup
			b.ReportAllocs()
			b.ResetTimer()
			for range callers {
				calling.Go(func() {
					for started.Add(1) <= int64(b.N) && !b.Failed() {
						answer, err := post(client, url, `{"order":"A-1"}`)
						if !strings.Contains(answer, `"output":{"id":"receipt-1"}`) {
							b.Errorf("got %s and %v", answer, err)
						}
					}
				})
			}
			calling.Wait()
		})
	}
}

func post(client *http.Client, url, body string) (string, error) {
	response, err := client.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// BenchmarkFortyLanes is the same for the items of one foreach.
func BenchmarkFortyLanes(b *testing.B) {
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer shop.Close()
	url := serve(b, b.TempDir(), map[string]string{"send": `steps:
  - id: each
    foreach: {items: "${{ 1..input }}", concurrency: 40, steps: [{id: send, http: {method: POST, url: "` + shop.URL + `", body: {n: "${{ item }}"}}}]}
output: ${{ steps.each.output.succeeded }}`})
	b.ResetTimer()
	answer, err := post(http.DefaultClient, url+"/v1/workflows/send/runs?wait=25s", fmt.Sprint(b.N))
	if !strings.Contains(answer, fmt.Sprint(`"output":`, b.N)) {
		b.Errorf("got %s and %v", answer, err)
	}
}
