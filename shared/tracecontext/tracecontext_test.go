package tracecontext

import (
	"net/http"
	"testing"

	"go.opentelemetry.io/otel/trace"
)

func TestAParentIsReadAndHandedOn(t *testing.T) {
	const id, own = "4bf92f3577b34da6a3ce929d0e0e4736", "01000000000000000000000000000000"
	for given, want := range map[string]string{
		"00-" + id + "-00f067aa0ba902b7-01": "00-" + id + "-0700000000000000-01",
		"00-" + id + "-00f067aa0ba902b7-00": "00-" + id + "-0700000000000000-00",
		"00-" + id + "-0000000000000000-01": "00-" + own + "-0700000000000000-01",
		"junk":                              "00-" + own + "-0700000000000000-01",
	} {
		parent, in, sent := Read(http.Header{"Traceparent": {given}}), trace.TraceID{1}, http.Header{}
		if parent != (Parent{}) {
			in = parent.Span().TraceID()
		}
		if parent.Beneath(in, trace.SpanID{7}).AddTo(sent); sent.Get("traceparent") != want || len(sent) != 1 {
			t.Errorf("%s: sent %v, want %s", given, sent, want)
		}
	}
}

func TestAStepsOwnHeaderStays(t *testing.T) {
	header := http.Header{"Traceparent": {"mine"}}
	if (Parent{"theirs", "a=b"}).AddTo(header); header.Get("traceparent") != "mine" || len(header) != 1 {
		t.Errorf("the headers are %v", header)
	}
}
