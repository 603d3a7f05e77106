package scenarios

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/task"
)

func TestBackOffFollowsThePolicy(t *testing.T) {
	for _, wholeSeconds := range []bool{false, true} {
		w := openWith(t, sandbox.Config{Engine: embedded.Config{WholeSeconds: wholeSeconds}},
			`steps: [{id: a, POST(a), retry: {retries: 5, delay: 10s, multiplier: 3, max_delay: 2m, jitter: none}}]`)
		w.script("a", 503, httpaction.Canned{Status: 429, Headers: map[string]string{"Retry-After": "3600"}}, lost, 500)
		run := w.run("failed", "")
		w.same(w.gaps("a"), `[10, 3600, 90, 120, 120]`)
		w.same(w.keys("a"), "aaaaaa")
		w.same(list(run.Error.Category, run.Error.InDoubt), `["unavailable", true]`)
	}
}

func TestJitterStaysWithinItsBounds(t *testing.T) {
	for jitter, bounds := range map[string][2]float64{"small": {60, 62}, "full": {0, 60}} {
		w := open(t, `steps: [{id: a, GET(a), retry: {retries: 10, delay: 1m, multiplier: 1, jitter: `+jitter+`}}]`)
		w.script("a", 503)
		w.run("failed", "")
		distinct := map[float64]bool{}
		for _, gap := range w.gaps("a") {
			if distinct[gap] = true; gap < bounds[0] || gap > bounds[1] {
				t.Errorf("%s jitter waited %v s", jitter, gap)
			}
		}
		w.same(len(distinct), "10")
	}
}

func TestAConflictIsRetriedOnlyAfterADoubt(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: a, POST(a)}]`)
	w.script("a", 409, lost, 409, 200)
	w.same(w.run("failed", "").Error.Category, "bad_request")
	w.run("succeeded", "")
	w.same(w.keys("a"), "abbb")
}

func TestATaskDeliveredTwiceSendsOnce(t *testing.T) {
	var w *world
	w = openWith(t, sandbox.Config{Around: func(_ context.Context, _ task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
		w.Clock.AfterFunc(0, func() { _, _ = handle() })
		return handle()
	}}, `steps: [{id: a, POST(a)}, {id: e, foreach: {items: [1, 2], steps: [{id: b, POST(b)}]}}]`)
	w.script("a", slow{10 * time.Second, 200})
	w.run("succeeded", "")
	w.same(w.counts("a", "b"), `[1, 2]`)
}

func TestThrottlingSpendsNoAttempt(t *testing.T) {
	throttles := 5
	w := openWith(t, sandbox.Config{Around: func(_ context.Context, _ task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
		if throttles--; throttles >= 0 {
			return task.Reply{}, errors.New("throttled")
		}
		return handle()
	}}, `steps: [{id: a, POST(a), retry: {attempts: 1}}]`)
	w.same(len(w.steps(w.run("succeeded", "").ID)["a"].Attempts), "1")
}

func TestAHandlerThatAlwaysDiesFailsTheRunAndTellsTheTeam(t *testing.T) {
	w := openWith(t, sandbox.Config{Around: func(_ context.Context, r task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
		if r.Step == "b" {
			return task.Reply{}, errors.New("out of memory")
		}
		return handle()
	}}, `{on_error: alert, steps: [{id: p, parallel: [{steps: [{id: a, POST(a)}, {id: nap, wait: 1s}, {id: b, POST(b)}]}]}]}`, "alert", `steps: [{id: page, POST(page)}]`)
	run := w.run("failed", "")
	w.same(list(run.Error.Category, w.counts("a", "b", "page")), `["crash", [1, 0, 1]]`)
}
