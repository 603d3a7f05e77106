package scenarios

import (
	"context"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
)

// deaf loses every status event.
var deaf = sandbox.Config{Engine: embedded.Config{OnEnd: func(engine.Ref, engine.State) {}}}

func (w *world) ref(id string, execution int) engine.Ref {
	w.t.Helper()
	run, err := w.Ledger.Run(w.t.Context(), id)
	w.must(err)
	return run.Ref(&run.Executions[execution-1])
}

func (w *world) redrive(id string, execution int) {
	w.t.Helper()
	w.Clock.Advance(time.Second)
	w.must(w.Engine.Redrive(w.ref(id, execution)))
	w.Clock.Advance(time.Minute)
}

func TestARedriveIsAReplayFromTheFailure(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a)}, {id: b, POST(b)}]`)
	w.script("b", 400, 400, 200)
	id := w.run("failed", "").ID
	w.replay(id, "failed", fromFailure)
	w.redrive(id, 1)
	w.same(list(len(w.get(id).Executions), w.counts("b")), `[2, [2]]`)
	w.redrive(id, 2)
	run := w.get(id)
	w.same(list(run.Status, run.Executions[2].From, run.Executions[2].By, w.counts("a", "b")), `["succeeded", "failure", "a Redrive in Step Functions", [1, 3]]`)
}

func TestARedriveCannotPassTheGuards(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a), idempotency: none}]`)
	w.script("a", lost, 200)
	id := w.run("failed", "").ID
	w.redrive(id, 1)
	w.same(list(w.get(id).Status, len(w.get(id).Executions), w.counts("a")), `["failed", 1, [1]]`)
}

func TestARedriveOfACancelledRunPerformsNothingItself(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a), retry: {delay: 10s}}]`)
	w.script("a", 503, 200)
	id := w.start("")
	w.Clock.Advance(time.Second)
	w.cancel(id)
	w.redrive(id, 1)
	attempts := w.steps(id)["a"].Attempts
	w.same(list(w.get(id).Status, attempts[1].Execution, w.keys("a")), `["succeeded", 2, "aa"]`)
}

func TestARunOutlivesTheChangeAndRemovalOfItsWorkflow(t *testing.T) {
	w := open(t, `steps: [{id: nap, wait: 1h}, {id: a, POST(a)}]`)
	w.script("a", 400, 200)
	id := w.start("")
	w.redefine("main", "POST(a)", "POST(other)")
	w.reach(id, "failed")
	w.Deploy(nil, nil, nil)
	w.replay(id, "succeeded", fromFailure)
	w.same(w.counts("a", "other"), `[2, 0]`)
}

func TestTheSweepMakesUpForLostEvents(t *testing.T) {
	w := openWith(t, deaf, `{timeout: 1h, on_error: alert, steps: [{id: ask, gate: {prompt: ok?}}]}`, "alert", alert)
	late, stopped := w.run("waiting", "").ID, w.run("waiting", "").ID
	w.must(w.Engine.Stop(t.Context(), w.ref(stopped, 1), "by hand"))
	w.pass(2 * time.Minute)
	w.same(list(w.get(late).Status, w.get(stopped).Status), `["waiting", "cancelled"]`)
	w.pass(time.Hour)
	w.same(list(w.get(late).Error.Category, w.counts("page"), w.approvals()), `["timeout", [1], []]`)
}

func TestLateAndRepeatedEventsChangeNothing(t *testing.T) {
	w := openWith(t, deaf, `{on_error: alert, steps: [{id: a, POST(a)}, {id: ask, gate: {prompt: ok?}}]}`, "alert", alert)
	w.script("a", 400, 200)
	id := w.run("failed", "").ID
	w.replay(id, "waiting", fromFailure)
	for _, name := range []string{w.ref(id, 1).Name, w.ref(id, 1).Name, w.ref(id, 2).Name, "started-by-hand", "GONE-1-0"} {
		w.must(w.Settle.Reconcile(t.Context(), name))
	}
	w.Clock.Advance(time.Minute)
	w.same(list(w.get(id).Status, w.counts("a", "page")), `["waiting", [2, 1]]`)
}

// unreachable is an engine whose calls all get lost.
type unreachable struct{ engine.Engine }

func (unreachable) Start(context.Context, engine.Ref, task.Input) error { return table.ErrUnavailable }
func (unreachable) Wake(context.Context, string) error                  { return table.ErrUnavailable }

func TestWhatWasStoredButNotSentIsSentByTheSweep(t *testing.T) {
	w := open(t, `steps: [{id: ask, gate: {prompt: ok?}}]`)
	cutOff := func(act func()) {
		w.Runs.Engine = unreachable{w.Engine}
		act()
		w.Runs.Engine = w.Engine
	}
	var id string
	cutOff(func() { id = w.start("") })
	w.pass(time.Second)
	w.same(w.get(id).Status, "running")
	w.pass(time.Minute)
	w.same(w.get(id).Status, "waiting")
	cutOff(func() { w.approve(true) })
	w.pass(time.Minute)
	w.same(w.get(id).Status, "succeeded")
}
