package scenarios

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/compile"
)

// The machine in testdata/machine1 is as the first release compiled it. Runs in flight keep theirs.
func TestAMachineOfTheFirstReleaseWorksWithTheseHandlers(t *testing.T) {
	text, unread := os.ReadFile("testdata/machine1/main.yaml")
	definition, err := os.ReadFile("testdata/machine1/main.asl.json")
	recorded, undecoded := asl.Unmarshal(definition)
	var config sandbox.Config
	config.Engine.Compile = func(plan *workflow.Plan) *asl.Machine {
		return map[string]*asl.Machine{"main": recorded, "alert": compile.StepByStep(plan)}[plan.Name]
	}
	w := openWith(t, config, string(text), "alert", `steps: [{id: a, set: 1}]`)
	w.must(errors.Join(unread, err, undecoded))
	w.script("first", 503, 200)
	w.script("send", 400, 503, 200)
	w.script("last", 401, 404)
	id := w.run("waiting", "{}").ID
	w.approve(true)
	w.reach(id, "failed")
	w.pass(time.Second)
	w.same(list(w.replay(id, "succeeded", fromFailure).Output, w.counts("first", "send", "last"), len(w.runsOf("alert")), w.letters()), `["missing", [2, 702, 2], 2, []]`)
}

func TestAStepThatRanAheadKeepsTheWaitsOfItsPolicy(t *testing.T) {
	for place, nested := range nestings(`{id: a, GET(a)}, {id: b, GET(b), retry: {attempts: 4, delay: 10s, jitter: none}}, {id: c, GET(c)}`) {
		t.Run(place, func(t *testing.T) {
			w := open(t, nested.main, "child", nested.child)
			w.script("b", 503, 503, 503, 200)
			w.run("succeeded", "{}")
			w.same(list(w.gaps("b"), w.counts("a", "c")), `[[10, 20, 40], [1, 1]]`)
		})
	}
}

func TestNoStepBeginsThatTheInvocationHasNoTimeFor(t *testing.T) {
	var w *world
	var longest time.Duration
	w = openWith(t, sandbox.Config{Around: func(_ context.Context, _ task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
		defer func(began time.Time) { longest = max(longest, w.Clock.Now().Sub(began)) }(w.Clock.Now())
		return handle()
	}}, `
defaults: {timeout: 14m}
steps:
  - {id: a, GET(short)}
  - {id: b, GET(long)}
  - {id: each, foreach: {items: [1, 2, 3], concurrency: 1, steps: [{id: c, GET(short)}, {id: d, GET(long)}]}}`)
	w.script("short", slow{45 * time.Second, 200})
	w.script("long", slow{14 * time.Minute, 200})
	w.run("succeeded", "{}")
	w.same(list(longest.String(), w.counts("short", "long")), `["14m0s", [4, 4]]`)
}

func TestACancelBetweenTwoStepsOfOneInvocationBeginsNothing(t *testing.T) {
	w := open(t, `steps: [{id: a, GET(a)}, {id: note, log: hello}, {id: b, POST(b)}]`)
	w.script("a", slow{time.Second, 200})
	id := w.start("{}")
	w.Clock.Advance(time.Millisecond)
	w.cancel(id)
	w.pass(time.Minute)
	w.same(w.statuses(id), "a succeeded")
}
