package tracing

import (
	"cmp"
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
)

// flushAt keeps a long loop's spans from overflowing the SDK's queue of 2,048.
const flushAt = 1024

// span is one that has ended.
type span struct {
	name       string
	kind       trace.SpanKind
	id         trace.SpanID
	parent     trace.SpanContext
	from, to   time.Time
	failed     *failure.Error
	attributes []attribute.KeyValue
}

// record makes the spans of an execution: its own, and one for each step and attempt that it began.
func (e *Exporter) record(ctx context.Context, view *progress.View) error {
	run, execution := view.Run, view.Execution
	traceID := run.TraceID()
	own := e.add(ctx, traceID, span{
		name: run.Workflow, id: run.SpanID(execution.Number, ledger.Address{}, 0), parent: run.Trace.Span(),
		from: execution.StartedAt, to: execution.EndedAt, failed: execution.Error,
		attributes: []attribute.KeyValue{
			attribute.String("reprise.run", run.ID), attribute.String("reprise.workflow", run.Workflow),
			attribute.String("reprise.version", execution.Version), attribute.Int("reprise.execution", execution.Number),
			attribute.String("reprise.trigger", string(run.Trigger.Kind)), attribute.String("reprise.status", string(execution.Status)),
		},
	})
	if !own.IsSampled() {
		return nil
	}
	for step, err := range view.Ledger.EachStep(ctx, run.ID) {
		if err == nil && e.unsent.Load() >= flushAt {
			err = e.flush(ctx)
		}
		if err != nil {
			return err
		}
		if step.Execution == execution.Number {
			e.addStep(ctx, view, step, own.WithSpanID(run.SpanID(execution.Number, containerOf(view, step), 0)))
		}
	}
	return nil
}

// containerOf is the zero Address for a step that is in no container.
func containerOf(view *progress.View, record *ledger.Step) ledger.Address {
	step := record.In(view.Plan)
	for step != nil && step.Edge() != nil {
		step = step.Parent()
	}
	if step == nil || step.Parent() == nil {
		return ledger.Address{}
	}
	return record.Scope.Of(step.Parent())
}

func (e *Exporter) addStep(ctx context.Context, view *progress.View, step *ledger.Step, parent trace.SpanContext) {
	run, execution := view.Run, view.Execution
	own := e.add(ctx, parent.TraceID(), span{
		name: step.ID, id: run.SpanID(execution.Number, step.Address, 0), parent: parent,
		from: step.StartedAt, to: cmp.Or(step.EndedAt, execution.EndedAt), failed: step.Error,
		attributes: []attribute.KeyValue{
			attribute.String("reprise.step", step.Path), attribute.String("reprise.kind", string(step.Kind)),
			attribute.String("reprise.status", string(step.Status)),
		},
	})
	for _, attempt := range step.Attempts {
		if attempt.Execution == execution.Number {
			e.add(ctx, parent.TraceID(), span{
				name: step.ID + " attempt", kind: trace.SpanKindClient, id: run.SpanID(execution.Number, step.Address, attempt.Number), parent: own,
				from: attempt.StartedAt, to: cmp.Or(attempt.EndedAt, execution.EndedAt), failed: attempt.Error,
				attributes: []attribute.KeyValue{attribute.Int("reprise.attempt", attempt.Number)},
			})
		}
	}
}

func (e *Exporter) add(ctx context.Context, in trace.TraceID, s span) trace.SpanContext {
	ctx = context.WithValue(trace.ContextWithSpanContext(ctx, s.parent), givenIDs{}, ids{in, s.id})
	_, made := e.tracer.Start(ctx, s.name, trace.WithSpanKind(s.kind), trace.WithTimestamp(s.from), trace.WithAttributes(s.attributes...))
	if s.failed != nil { // Its message may quote a response.
		made.SetStatus(codes.Error, string(s.failed.Category))
		made.SetAttributes(attribute.String("error.type", string(s.failed.Category)), attribute.Bool("reprise.in_doubt", s.failed.InDoubt))
		if s.failed.Status != 0 {
			made.SetAttributes(attribute.Int("http.response.status_code", s.failed.Status))
		}
	}
	made.End(trace.WithTimestamp(s.to))
	e.unsent.Add(1)
	return made.SpanContext()
}
