// Package tracing makes spans of an execution's records once it has ended, and exports them over
// OTLP/HTTP. Spans hold names, times and categories, and no user data.
package tracing

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/reprise/reprise/functions/core/progress"
)

// Exporter exports executions.
type Exporter struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
	// unsent counts the spans since the last flush.
	unsent atomic.Int64
}

// FromEnvironment returns the exporter that the OTEL_ variables describe, or nil if they name no
// endpoint or turn traces off. It makes no request.
func FromEnvironment(log *slog.Logger) *Exporter {
	endpoint := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"))
	if endpoint == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil
	}
	var lastWarned atomic.Int64
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		if minute := time.Now().Unix() / 60; lastWarned.Swap(minute) != minute {
			log.Warn("spans could not be exported", "error", err)
		}
	}))
	sender, err := otlptracehttp.New(context.Background(), otlptracehttp.WithRetry(otlptracehttp.RetryConfig{}))
	if err != nil {
		otel.Handle(err)
		return nil
	}
	return New(sender)
}

// New returns an exporter that hands its spans to the sender.
func New(sender sdk.SpanExporter) *Exporter {
	about, err := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", "reprise")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		otel.Handle(err) // What could be read is still used.
	}
	provider := sdk.NewTracerProvider(sdk.WithResource(about), sdk.WithIDGenerator(givenIDs{}), sdk.WithBatcher(sender, sdk.WithBatchTimeout(time.Second)))
	return &Exporter{provider: provider, tracer: provider.Tracer("reprise")}
}

// exportTime bounds what a collector that hangs can cost a Lambda.
const exportTime = 3 * time.Second

// Now exports an execution before it returns, as a Lambda must.
func (e *Exporter) Now(ctx context.Context, view *progress.View) {
	ctx, cancel := context.WithTimeout(ctx, exportTime)
	defer cancel()
	if err := cmp.Or(e.record(ctx, view), e.flush(ctx)); err != nil {
		otel.Handle(err)
	}
}

// Queue returns a function that exports an execution later, and one that does that work until its
// context ends. While the collector does not keep up, executions are dropped.
func (e *Exporter) Queue() (later func(context.Context, *progress.View), work func(context.Context)) {
	queue := make(chan *progress.View, 1024)
	later = func(_ context.Context, view *progress.View) {
		run := *view.Run // Its caller may go on to replay it.
		run.Executions = slices.Clone(run.Executions)
		select {
		case queue <- progress.New(context.Background(), view.Ledger, view.Plan, &run, run.Last()):
		default:
			otel.Handle(errors.New("more executions have ended than the collector takes"))
		}
	}
	return later, func(ctx context.Context) {
		for ctx.Err() == nil {
			select {
			case view := <-queue:
				if err := e.record(context.WithoutCancel(ctx), view); err != nil {
					otel.Handle(err)
				}
			case <-ctx.Done():
			}
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), exportTime)
		defer cancel()
		for len(queue) > 0 && e.record(ctx, <-queue) == nil {
		}
		_ = e.provider.Shutdown(ctx) // The process is ending.
	}
}

func (e *Exporter) flush(ctx context.Context) error {
	e.unsent.Store(0)
	return e.provider.ForceFlush(ctx)
}

// givenIDs gives a span the ids that its context holds, since requests have named them already.
type givenIDs struct{}

type ids struct {
	trace trace.TraceID
	span  trace.SpanID
}

func (givenIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	given, _ := ctx.Value(givenIDs{}).(ids)
	return given.trace, given.span
}

func (g givenIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := g.NewIDs(ctx)
	return id
}
