package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/tracing"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/tracecontext"
)

const callersSpan = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"

func (w *world) startTraced() string {
	run, err := w.StartBy(w.t.Context(), runs.Request{Workflow: "main", Trace: tracecontext.Parent{Traceparent: callersSpan}})
	w.must(err)
	return run.ID
}

func TestSpansFollowARunThroughCallsHandlersAndReplays(t *testing.T) {
	spans := tracetest.NewInMemoryExporter()
	w := openWith(t, sandbox.Config{Export: tracing.New(spans).Now}, `
on_error: alert
steps: [{id: each, foreach: {items: [1], steps: [{id: sub, call: {workflow: child}}]}}]`,
		"child", `steps: [{id: get, GET(get), retry: {attempts: 2}}]`, "alert", `steps: [{id: note, log: told}]`)
	w.script("get", httpaction.Canned{Status: 503, Body: "Ada Private"}, 503, 200)
	id := w.startTraced()
	w.reach(id, "failed")
	w.pass(time.Minute)
	w.replay(id, "succeeded", fromFailure)
	w.pass(time.Minute)

	byID := map[string]tracetest.SpanStub{}
	for _, span := range spans.GetSpans() {
		byID[span.SpanContext.SpanID().String()] = span
		if told := fmt.Sprint(span); span.SpanContext.TraceID().String() != callersSpan[3:35] || strings.Contains(told, "Private") {
			t.Errorf("a span is %s", told)
		}
	}
	pathOf := func(id string) (path string) {
		for path = byID[id].Status.Description; id != callersSpan[36:52]; id = byID[id].Parent.SpanID().String() {
			if path = byID[id].Name + "/" + path; byID[id].Name == "" {
				t.Fatalf("the span %s is missing", id)
			}
		}
		return path
	}
	var requests, all []string
	for _, header := range w.headers("get", "traceparent") {
		requests = append(requests, pathOf(header[36:52]))
	}
	for id := range byID {
		all = append(all, pathOf(id))
	}
	const attempt = `"main/each/sub/child/get/get attempt/`
	w.same(requests, `[`+attempt+`unavailable", `+attempt+`unavailable", `+attempt+`"]`)
	w.same(list(len(all), len(spans.GetSpans()), slices.Contains(all, "main/alert/note/")), `[15, 15, true]`)
}

func TestWithoutACollectorTheCallersTraceIsOnlyHandedOn(t *testing.T) {
	w := open(t, `steps: [{id: get, GET(get)}]`)
	w.reach(w.startTraced(), "succeeded")
	w.run("succeeded", "{}")
	w.same(w.headers("get", "traceparent"), `["`+callersSpan+`", ""]`)
}
