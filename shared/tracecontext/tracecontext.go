// Package tracecontext carries a W3C trace context from a start, through the ledger, to requests.
package tracecontext

import (
	"context"
	"net/http"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

const parentHeader, stateHeader = "traceparent", "tracestate"

// Parent holds the two headers that name a span. The zero Parent names none.
type Parent struct {
	Traceparent string `json:"traceparent"`
	Tracestate  string `json:"tracestate,omitempty"`
}

// Read takes the parent from a request's headers. One that is malformed counts as none, as the standard says.
func Read(header http.Header) Parent {
	return of(Parent{header.Get(parentHeader), header.Get(stateHeader)}.Span())
}

func of(span trace.SpanContext) Parent {
	fields := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpanContext(context.Background(), span), fields)
	return Parent{fields[parentHeader], fields[stateHeader]}
}

// Fields gives the headers by name, without an empty one.
func (p Parent) Fields() map[string]string {
	switch {
	case p.Traceparent == "":
		return nil
	case p.Tracestate == "":
		return map[string]string{parentHeader: p.Traceparent}
	}
	return map[string]string{parentHeader: p.Traceparent, stateHeader: p.Tracestate}
}

// AddTo puts the parent into a request's headers, unless they name one.
func (p Parent) AddTo(header http.Header) {
	if header.Get(parentHeader) == "" {
		for name, value := range p.Fields() {
			header.Set(name, value)
		}
	}
}

// Span is the span that the parent names, which is not valid if there is none.
func (p Parent) Span() trace.SpanContext {
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier(p.Fields())))
}

// Beneath names a span below the parent. It keeps the parent's choice of sampling, and is sampled if there is no parent.
func (p Parent) Beneath(in trace.TraceID, id trace.SpanID) Parent {
	span := p.Span()
	if !span.IsValid() {
		span = span.WithTraceFlags(trace.FlagsSampled)
	}
	return of(span.WithTraceID(in).WithSpanID(id))
}
