package scale

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/workflow/retry"
	"github.com/reprise/reprise/statemachines/asl"
)

// loop is a way to send a number of items.
type loop struct {
	name string
	// items is enough to fill the history of several machine executions, if they need retries.
	items int
	// steps gives the workflow's steps, and atOnce how many items those let be in flight.
	steps  func(items int) string
	atOnce int
	// attempts is how many each item takes, and retryAfter what the service asks for between them.
	attempts     int
	jitter       string
	retryAfter   time.Duration
	wholeSeconds bool
}

func each(id string, items, concurrency int, steps string) string {
	if steps == "" {
		steps = fmt.Sprintf(`[{id: %s_send, http: {method: POST, url: https://shop.example, body: "${{ item }}"}}]`, id)
	}
	return fmt.Sprintf(`[{id: %s, foreach: {items: "${{ 1..%d }}", concurrency: %d, steps: %s}}]`, id, items, concurrency, steps)
}

func flat(items int) string { return each("all", items, 40, "") }

func nested(outer int) func(int) string {
	return func(items int) string { return each("outer", outer, 4, each("inner", items/outer, 5, "")) }
}

func manyShort(items int) string { return each("outer", items/2, 40, each("inner", 2, 2, "")) }

func sideBySide(items int) string {
	return fmt.Sprintf("[{id: both, parallel: [{steps: %s}, {steps: %s}]}]", each("left", items/2, 7, ""), each("right", items/2, 9, ""))
}

var loops = []loop{
	{name: "flat", items: 6000, steps: flat, atOnce: 40, attempts: 1},
	{name: "retries with small jitter", items: 600, steps: flat, atOnce: 40, attempts: limits.Attempts, jitter: "small"},
	{name: "retries with full jitter", items: 600, steps: flat, atOnce: 40, attempts: limits.Attempts, jitter: "full"},
	{
		name: "retries after waits in whole seconds", items: 600, steps: flat, atOnce: 40, attempts: limits.Attempts, jitter: "small",
		retryAfter: 90500 * time.Millisecond, wholeSeconds: true,
	},
	{name: "nested", items: 4000, steps: nested(10), atOnce: 20, attempts: 1},
	{
		name: "nested with retries", items: 600, steps: nested(10), atOnce: 20, attempts: limits.Attempts, jitter: "small",
		retryAfter: 90500 * time.Millisecond, wholeSeconds: true,
	},
	{name: "many short inner loops", items: 2000, steps: manyShort, atOnce: 80, attempts: 1},
	{name: "in a parallel", items: 4000, steps: sideBySide, atOnce: 16, attempts: 1},
	{
		name: "in a parallel with retries", items: 600, steps: sideBySide, atOnce: 16, attempts: limits.Attempts, jitter: "small",
		retryAfter: 90500 * time.Millisecond, wholeSeconds: true,
	},
}

// run sends the items, and requires that each gets its attempts and no more, that no machine
// execution dies, and that the concurrency is reached and kept.
func (l loop) run(t testing.TB, items int) *rig {
	var (
		r                    *rig
		inFlight, most, ends int
		attempts             = map[string]int{}
	)
	config := sandbox.Config{Around: func(_ context.Context, request task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
		if caught := request.Caught; caught != nil && caught.Error != task.Continue {
			t.Errorf("a machine execution broke off: %+v", *caught)
		}
		return handle()
	}}
	config.Engine.WholeSeconds = l.wholeSeconds
	config.Engine.OnEnd = func(engine.Ref, engine.State) { ends++ }
	settings := fmt.Sprintf("defaults: {retry: {attempts: %d, max_delay: 1m, jitter: %s}}\n", l.attempts, cmp.Or(l.jitter, "none"))
	r = newRig(t, config, func(ctx context.Context, request action.Request) (any, *action.Failure) {
		attempts[request.Path]++
		inFlight++
		most = max(most, inFlight)
		must(t, r.Clock.Sleep(ctx, time.Duration(100+len(attempts)%7*130)*time.Millisecond))
		if inFlight--; request.Attempt < l.attempts {
			return nil, &action.Failure{Category: failure.RateLimited, Message: "slow down", Refused: true, RetryAfter: l.retryAfter}
		}
		return "sent", nil
	}, map[string]string{"main": settings + "output: done\nsteps: " + l.steps(items)})

	run := r.run("{}", ledger.Succeeded)
	if ends > 0 || l.attempts > 1 && run.Last().Segment == 0 {
		t.Errorf("%d of %d machine executions died; want none, of several", ends, run.Last().Segment+1)
	}
	if most != l.atOnce || len(attempts) != items {
		t.Errorf("sent %d items, %d at once; want %d and %d", len(attempts), most, items, l.atOnce)
	}
	for path, count := range attempts {
		if count != l.attempts {
			t.Fatalf("%s had %d attempts, want %d", path, count, l.attempts)
		}
	}
	return r
}

func (r *rig) fullestHistory() (events int) {
	for _, counts := range r.counts {
		events = max(events, counts.Events)
	}
	return events
}

func TestLongLoopsStayWithinTheLimitsOfStepFunctions(t *testing.T) {
	testtools.Slow(t, "its loops fill whole histories")
	for _, l := range loops {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			r := l.run(t, l.items)
			t.Logf("%d machine executions, the fullest with %d events", len(r.counts), r.fullestHistory())
			if r.fullestHistory() >= asl.MaxHistoryEvents {
				t.Error("a history was full")
			}
		})
	}
}

// BenchmarkLongestLoops makes the same checks at the limit of a foreach, with the default number
// of attempts. Give it -benchtime 1x.
func BenchmarkLongestLoops(b *testing.B) {
	for _, l := range loops {
		l.attempts = min(l.attempts, retry.Default().Attempts)
		b.Run(l.name, func(b *testing.B) {
			for b.Loop() {
				r := l.run(b, limits.ForeachItems)
				b.ReportMetric(float64(len(r.counts)), "executions")
				b.ReportMetric(float64(r.fullestHistory()), "most-events")
				b.ReportMetric(float64(r.states())/limits.ForeachItems, "states/item")
			}
		})
	}
}
