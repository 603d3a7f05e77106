package settle_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

func cancel(r *ct.Rig, id string) {
	r.T.Helper()
	_, err := r.Settle.Cancel(r.T.Context(), id, "ana")
	r.Must(err)
}

func sweepAfter(r *ct.Rig, wait time.Duration) {
	r.T.Helper()
	r.Clock.Advance(wait)
	r.Must(r.Settle.Sweep(r.T.Context()))
}

// withHandler deploys Main with an error handler, which names itself as its own.
func withHandler(t *testing.T, main, handler *workflow.Step) *ct.Rig {
	r := ct.New(t)
	r.Deploy(&workflow.Plan{Name: ct.Main, OnError: "alert", Timeout: time.Hour, Steps: ct.Steps{main}})
	r.Deploy(&workflow.Plan{Name: "alert", OnError: "alert", Steps: ct.Steps{handler}})
	r.Deploy(&workflow.Plan{Name: "called", OnError: "alert", Steps: ct.Steps{ct.Get("a")}})
	return r
}

func TestTheRunsOutput(t *testing.T) {
	for output, want := range map[string][2]string{
		"":                           {"succeeded", `{"from":"b"}`},
		"${{ steps.a.output.from }}": {"succeeded", `"a"`},
		"${{ input.no.such }}":       {"failed at : expression", "null"},
	} {
		r, plan := ct.New(t), &workflow.Plan{Name: ct.Main, Steps: ct.Steps{ct.Get("a"), ct.Get("b")}}
		if output != "" {
			plan.Output = ct.Value(output)
		}
		r.Deploy(plan)
		id := r.Play("")
		ct.Equal(t, "output: "+output, [2]string{r.Ending(id), r.Show(r.Run(id).Output)}, want)
	}
}

func TestWhoGetsAnErrorHandler(t *testing.T) {
	for name, c := range map[string]struct {
		main     *workflow.Step
		end      func(r *ct.Rig, id string)
		handlers int
	}{
		"a success":                 {ct.Get("fine"), (*ct.Rig).Walk, 0},
		"a failure":                 {ct.Get("a"), (*ct.Rig).Walk, 1},
		"a failure settled twice":   {ct.Get("a"), func(r *ct.Rig, id string) { r.Walk(id); r.Walk(id) }, 1},
		"each failed execution":     {ct.Get("a"), func(r *ct.Rig, id string) { r.Walk(id); r.PlayAgain(id, replay.Request{}) }, 2},
		"a caller, not its call":    {ct.Call("call", "called"), (*ct.Rig).Walk, 1},
		"not a handler that failed": {ct.Get("a"), func(r *ct.Rig, id string) { r.Walk(id); r.Walk(r.Run(id).Last().Handler) }, 1},
		"a cancel":                  {ct.Get("a"), cancel, 0},
		"a timeout":                 {ct.Get("a"), func(r *ct.Rig, _ string) { sweepAfter(r, time.Hour) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := withHandler(t, c.main, ct.Get("tell"))
			r.Service.Script = ct.Script{"a": {ct.Refused, ct.Refused}, "tell": {ct.Refused}}
			c.end(r, r.Start(""))
			handlers, _, err := r.Ledger.Runs(t.Context(), ledger.RunFilter{Workflow: "alert"}, "", 10)
			r.Must(err)
			ct.Equal(t, "handlers", len(handlers), c.handlers)
		})
	}
}

func TestAHandlerIsToldTheFailure(t *testing.T) {
	told := "${{ input.error.step }} ${{ input.error.status }} ${{ input.error.attempts }} ${{ input.error.input.method }} " +
		"${{ input.run.input.n }} ${{ input.run.steps.a.status }}"
	r := withHandler(t, ct.Get("a"), ct.Node("told", workflow.Set, told))
	r.Service.Script = ct.Script{"a": {ct.Broken, ct.Refused}}
	handler := r.Run(r.Play(`{"n": 7}`)).Last().Handler
	r.Walk(handler)
	ct.Equal(t, "told", r.Show(r.Run(handler).Output), `"a 400 2 GET 7 failed"`)
}

func TestCancel(t *testing.T) {
	r := ct.New(t, ct.Call("call", "called"))
	r.Deploy(&workflow.Plan{Name: "called", Steps: ct.Steps{ct.Gate("ask")}})
	id := r.Play("")
	cancel(r, id)
	cancel(r, id)
	child := r.Record(id, "call").Call.Run
	ct.Equal(t, "the run", r.Ending(id), "cancelled")
	ct.Equal(t, "by", r.Run(id).Last().CancelledBy, "ana")
	ct.Equal(t, "the called run", r.Ending(child), "cancelled")
	ct.Equal(t, "its gate", r.Record(child, "ask").Status, ledger.Cancelled)
	ct.Equal(t, "machines stopped", len(r.Engine.Stopped), 2)

	r = ct.New(t, ct.Get("a"))
	_, err := r.Settle.Cancel(t.Context(), r.Play(""), "ana")
	ct.Equal(t, "of a run that has succeeded", refusal.KindOf(err), refusal.Conflict)
}

func TestTheSweepPaysWhatAnEndStillOwes(t *testing.T) {
	r := ct.New(t, ct.Gate("ask"))
	id := r.Play("")
	r.Engine.Err = errors.New("down")
	cancel(r, id)
	ct.Equal(t, "owed while the engine is down", r.Run(id).Owed, true)
	r.Engine.Err = nil
	sweepAfter(r, time.Minute)
	ct.Equal(t, "owed after a sweep", r.Run(id).Owed, false)
	ct.Equal(t, "machines stopped", len(r.Engine.Stopped), 1)
}

func TestWhatTheSweepMakesOfAMachine(t *testing.T) {
	for _, c := range []struct {
		state          engine.State
		sweeps, starts int
		want           string
	}{
		{engine.Running, 5, 1, "running"},
		{engine.Missing, 1, 2, "running"},
		{engine.Aborted, 1, 1, "cancelled"},
		{engine.Full, 9, 10, "running"},
		{engine.Failed, 3, 4, "running"},
		{engine.Failed, 4, 4, "failed at a: crash"},
	} {
		r := ct.New(t, ct.Get("a"))
		id := r.Start("")
		r.Engine.State = c.state
		for range c.sweeps {
			sweepAfter(r, time.Minute)
		}
		ct.Equal(t, string(c.state), r.Ending(id), c.want)
		ct.Equal(t, string(c.state)+": machines started", len(r.Engine.Started), c.starts)
	}
}

func TestATimeoutNamesTheWriteInDoubt(t *testing.T) {
	r := withHandler(t, ct.Put("a"), ct.Get("tell"))
	r.Service.Script = ct.Script{"a": {ct.TimedOut}}
	id := r.Start("")
	r.Task(id, "a")
	r.Clock.Advance(time.Hour)
	r.Walk(id)
	ct.Equal(t, "the run", r.Ending(id), "failed at a: timeout, in doubt")
	ct.Equal(t, "requests", strings.Count(r.Service.Sent(), "a:"), 1)
}

func TestACalledRunWakesItsCallerAndIsKeptAsLong(t *testing.T) {
	r := ct.New(t, ct.Call("call", "called"))
	r.Deploy(&workflow.Plan{Name: "called", Steps: ct.Steps{ct.Get("a")}})
	run := r.Run(r.Start(""))
	r.Task(run.ID, "call")
	_, err := r.Step.Handle(t.Context(), task.Request{Op: task.OpAwait, Run: run.Walk(run.Last()), Step: "call", Token: "token"})
	r.Must(err)
	child := r.Record(run.ID, "call").Call.Run
	r.Walk(child)
	ct.Equal(t, "woken", strings.Join(r.Engine.Woken, " "), "token")
	sweepAfter(r, 100*ct.Day)
	ct.Equal(t, "past its retention", r.Ending(child), "succeeded")
}
