package halt_test

import (
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

func TestHaltClosesWhatIsOpen(t *testing.T) {
	type result struct {
		step, container ledger.Status
		busy            bool
		doubts          int
	}
	for name, c := range map[string]struct {
		step   *workflow.Step
		answer *action.Failure
		// inFlight halts that long into the attempt, and 0 after it.
		inFlight time.Duration
		want     result
	}{
		"a success stays":           {ct.Put("a"), nil, 0, result{ledger.Succeeded, ledger.Cancelled, false, 0}},
		"a back-off from a refusal": {ct.Put("a"), ct.RateLimited, 0, result{ledger.Cancelled, ledger.Cancelled, false, 0}},
		"a back-off from a doubt":   {ct.Put("a"), ct.TimedOut, 0, result{ledger.Cancelled, ledger.Cancelled, false, 1}},
		"a read is never in doubt":  {ct.Get("a"), ct.TimedOut, 0, result{ledger.Cancelled, ledger.Cancelled, false, 0}},
		"an attempt in flight":      {ct.Put("a"), nil, time.Second, result{ledger.Running, ledger.Running, true, 0}},
		"a lease that has run out":  {ct.Put("a"), nil, time.Minute, result{ledger.Cancelled, ledger.Cancelled, false, 1}},
		"the same, in mode careful": {ct.Post("a"), nil, time.Minute, result{ledger.Unknown, ledger.Cancelled, false, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Parallel("p", ct.Steps{c.step}))
			r.Service.Script = ct.Script{"a": {c.answer}}
			id := r.Start("")
			var got result
			halt := func(action.Request) {
				r.Clock.Advance(c.inFlight)
				view := r.View(id)
				report, err := r.Settle.Halter().Halt(t.Context(), view.Beneath(view.Plan.Steps, nil))
				r.Must(err)
				got = result{r.Record(id, "a").Status, r.Record(id, "p").Status, report.Busy(), len(report.Doubts)}
			}
			if c.inFlight > 0 {
				r.Service.During = halt
			}
			r.Task(id, "p")
			if r.Task(id, "a"); c.inFlight == 0 {
				halt(action.Request{})
			}
			ct.Equal(t, "result", got, c.want)
		})
	}
}

func TestHaltLetsGoOfABusinessKey(t *testing.T) {
	r := ct.New(t, ct.Put("a", ct.BusinessKey("${{ input.order }}")))
	r.Service.Script = ct.Script{"a": {ct.RateLimited}}
	id, start := r.Start(`{"order": 7}`), r.Clock.Now()
	r.Task(id, "a")
	_, err := r.Settle.Cancel(t.Context(), id, "ana")
	r.Must(err)
	ct.Equal(t, "the next run", r.Ending(r.Play(`{"order": 7}`)), "succeeded")
	ct.Equal(t, "its wait", r.Clock.Now().Sub(start), 0)
}
