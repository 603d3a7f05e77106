package ledger

import (
	"crypto/sha256"
	"strconv"

	"go.opentelemetry.io/otel/trace"

	"github.com/reprise/reprise/shared/tracecontext"
)

// TraceID is that of the start's trace, or else one that follows from the run.
func (r *Run) TraceID() trace.TraceID {
	if parent := r.Trace.Span(); parent.IsValid() {
		return parent.TraceID()
	}
	sum := sha256.Sum256([]byte(Derive("trace", r.UniqueID())))
	return trace.TraceID(sum[:16])
}

// SpanID names the span of an execution; of one of its steps, if an address is given; or of one of
// that step's attempts. It follows from those, so a request can name a span that is made only later.
func (r *Run) SpanID(execution int, step Address, attempt int) trace.SpanID {
	sum := sha256.Sum256([]byte(Derive("span", r.UniqueID(), strconv.Itoa(execution), step.String(), strconv.Itoa(attempt))))
	return trace.SpanID(sum[:8])
}

// TraceWithin is what to hand on to a request or a run that such a span makes. An execution that has
// no spans hands on what its start was given.
func (r *Run) TraceWithin(execution *Execution, step Address, attempt int) tracecontext.Parent {
	if !execution.Traced {
		return r.Trace
	}
	return r.Trace.Beneath(r.TraceID(), r.SpanID(execution.Number, step, attempt))
}
