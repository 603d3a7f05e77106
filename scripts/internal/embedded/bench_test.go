package embedded_test

import (
	"context"
	"runtime"
	"strconv"
	"testing"

	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/statemachines/interpreter"
)

// BenchmarkFiveActions measures the engine's share of a run, with handlers that do nothing.
func BenchmarkFiveActions(b *testing.B) {
	ended := make(chan struct{})
	e := embedded.New(embedded.Config{
		Plan:     planOf(b, action("a"), action("b"), action("c"), action("d"), action("e")),
		Invoke:   func(context.Context, string, task.Request) (task.Reply, error) { return task.Reply{}, nil },
		OnCounts: func(engine.Ref, interpreter.Counts) { ended <- struct{}{} },
	})
	defer e.Close()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		must(b, e.Start(b.Context(), engine.Ref{Name: strconv.Itoa(i)}, input))
		<-ended
	}
}

// BenchmarkWaiting measures the memory that 100,000 executions hold while they wait at a gate.
func BenchmarkWaiting(b *testing.B) {
	const executions = 100_000
	for b.Loop() {
		before := liveHeap()
		virtual := clock.NewVirtual(epoch)
		e := embedded.New(embedded.Config{
			Clock: virtual,
			Plan:  planOf(b, gate("g")),
			Invoke: func(context.Context, string, task.Request) (task.Reply, error) {
				return task.Reply{Enter: 1, Seconds: 3600}, nil
			},
		})
		for i := range executions {
			must(b, e.Start(b.Context(), engine.Ref{Machine: ref.Machine, Name: ref.Name + strconv.Itoa(i)}, input))
			virtual.Advance(0)
		}
		b.ReportMetric((liveHeap()-before)/(1<<20), "live-MiB")
		e.Close()
		virtual.Close()
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
