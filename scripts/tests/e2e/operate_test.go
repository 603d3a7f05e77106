package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
)

func (d *deployment) operating(c client) {
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	spans := make(chan []byte, 10)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		spans <- body
	}))
	defer collector.Close()
	for _, role := range []string{"api", "settle"} {
		d.install(c.T, role, role, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	}
	start := func(status int) string {
		return c.send(status, "POST", "/v1/workflows/labelled/runs", `{"order": "A-1042"}`,
			"Idempotency-Key", "once", "traceparent", "00-"+trace+"-00f067aa0ba902b7-01").Get("id").Str
	}
	run := start(http.StatusAccepted)
	c.await(run, "failed")
	eventually(c.T, "the spans are exported", func() bool { return len(spans) > 0 })
	if !strings.Contains(hex.EncodeToString(<-spans), trace) {
		c.Error("the spans are not in the caller's trace")
	}
	for _, query := range []string{"label=order:A-1042", "q=a-1042"} {
		c.expect(c.get("/v1/runs?"+query), "items.#.id", `["`+run+`"]`)
	}
	c.expect(c.get("/v1/incidents"), `items.#(workflow=="labelled").[step,runs]`, `["stop",1]`)
	c.expect(c.send(http.StatusOK, "POST", "/v1/incidents/dismiss", `{"workflow": "labelled", "step": "stop", "category": "failed"}`), "runs", "1")

	c.send(http.StatusNoContent, "DELETE", "/v1/runs/"+run, "")
	c.send(http.StatusNotFound, "GET", "/v1/runs/"+run, "")
	start(http.StatusOK)
	c.expect(c.get("/v1/runs?label=order:A-1042"), "items.#", "0")
}
