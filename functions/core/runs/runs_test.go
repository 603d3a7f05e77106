package runs_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
)

func TestInputs(t *testing.T) {
	for name, c := range map[string]struct {
		input, stored string
		refused       refusal.Kind
	}{
		"none":              {input: " \n", stored: "{}"},
		"spaced":            {input: `{ "n": 1.50 }`, stored: `{"n":1.50}`},
		"a byte order mark": {input: "\ufeff[1]", stored: "[1]"},
		"not JSON":          {input: `{"n":`, refused: refusal.Malformed},
		"not UTF-8":         {input: "\"\xff\"", refused: refusal.Malformed},
		"too deep":          {input: strings.Repeat("[", 5000) + strings.Repeat("]", 5000), refused: refusal.Malformed},
		"too large":         {input: `"` + strings.Repeat("a", limits.RunInputBytes-1) + `"`, refused: refusal.TooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Get("a"))
			run, _, err := r.Runs.Start(t.Context(), runs.Request{Workflow: ct.Main, Input: []byte(c.input)})
			if ct.Equal(t, "refusal", refusal.KindOf(err), c.refused); err != nil {
				ct.Equal(t, "writes", r.Store.Writes, 0)
				return
			}
			ct.Equal(t, "stored", r.Show(r.Run(run.ID).Input), c.stored)
		})
	}
}

func TestAnUnknownWorkflow(t *testing.T) {
	_, _, err := ct.New(t).Runs.Start(t.Context(), runs.Request{Workflow: "other"})
	ct.Equal(t, "refusal", refusal.KindOf(err), refusal.NotFound)
}

func TestASecondStart(t *testing.T) {
	const input = `{"a": 1, "b": 2}`
	for name, c := range map[string]struct {
		first, second ledger.TriggerKind
		key, input    string
		created       bool
		refused       refusal.Kind
	}{
		"the same key":            {ledger.ByAPI, ledger.ByAPI, "k", input, false, 0},
		"spelled in another way":  {ledger.ByAPI, ledger.ByAPI, "k", `{"b":2,"a":1}`, false, 0},
		"another input":           {ledger.ByAPI, ledger.ByAPI, "k", `{"a": 2}`, false, refusal.Invalid},
		"a webhook's other input": {ledger.ByWebhook, ledger.ByWebhook, "k", `{"a": 2}`, false, 0},
		"another key":             {ledger.ByAPI, ledger.ByAPI, "other", input, true, 0},
		"no key":                  {ledger.ByAPI, ledger.ByAPI, "", input, true, 0},
		"another kind of trigger": {ledger.ByAPI, ledger.ByWebhook, "k", input, true, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Get("a"))
			first, _, err := r.Runs.Start(t.Context(), runs.Request{Workflow: ct.Main, Key: "k", Input: []byte(input), Trigger: ledger.Trigger{Kind: c.first}})
			r.Must(err)
			second, created, err := r.Runs.Start(t.Context(), runs.Request{Workflow: ct.Main, Key: c.key, Input: []byte(c.input), Trigger: ledger.Trigger{Kind: c.second}})
			ct.Equal(t, "refusal", refusal.KindOf(err), c.refused)
			ct.Equal(t, "created", created, c.created)
			ct.Equal(t, "another run", second.ID != first.ID, c.created)
			ct.Equal(t, "another machine", len(r.Engine.Started) == 2, c.created)
		})
	}
}

func TestAStartOutlivesAnEngineThatIsDown(t *testing.T) {
	r := ct.New(t, ct.Get("a"))
	r.Engine.Err = errors.New("down")
	id := r.Start("")
	r.Engine.Err, r.Engine.State = nil, engine.Missing
	r.Clock.Advance(runs.Grace)
	r.Must(r.Settle.Sweep(t.Context()))
	if len(r.Engine.Started) != 1 || r.Engine.Started[0].Run.ID != id {
		t.Errorf("the sweep started %+v", r.Engine.Started)
	}
}

func TestAReplayEntersAtTheFirstStepWithWorkLeft(t *testing.T) {
	for from, entry := range map[string]string{"failure": "c", "start": "a", "b": "b"} {
		r := ct.New(t, ct.Get("a"), ct.Get("b"), ct.Get("c"))
		r.Service.Script = ct.Script{"c": {ct.Refused}}
		r.PlayAgain(r.Play(""), replay.Request{From: from})
		ct.Equal(t, "from "+from, r.Engine.Started[1].Entry, entry)
	}
}

func TestDecisions(t *testing.T) {
	ana := runs.Decision{Approve: true, By: "Ana", Names: []string{"ANA"}}
	cancel := func(r *ct.Rig, id, _ string) {
		_, err := r.Settle.Cancel(t.Context(), id, "bo")
		r.Must(err)
	}
	for name, c := range map[string]struct {
		before   func(r *ct.Rig, id, approval string)
		decision runs.Decision
		refused  refusal.Kind
		outcome  string
	}{
		"approved":          {decision: ana, outcome: "succeeded"},
		"rejected":          {decision: runs.Decision{Names: []string{"ana"}}, outcome: "failed at ask: rejected"},
		"by someone else":   {decision: runs.Decision{Approve: true, Names: []string{"bo"}}, refused: refusal.Forbidden},
		"where anyone may":  {decision: runs.Decision{Approve: true, Anyone: true}, outcome: "succeeded"},
		"too late":          {before: func(r *ct.Rig, _, _ string) { r.Clock.Advance(time.Hour) }, decision: ana, refused: refusal.Conflict},
		"after a cancel":    {before: cancel, decision: ana, refused: refusal.Conflict},
		"opened anew since": {before: func(r *ct.Rig, id, _ string) { cancel(r, id, ""); r.PlayAgain(id, replay.Request{}) }, decision: ana, refused: refusal.Conflict},
		"a second time": {before: func(r *ct.Rig, _, approval string) {
			_, err := r.Runs.Decide(t.Context(), approval, runs.Decision{Anyone: true})
			r.Must(err)
		}, decision: ana, refused: refusal.Conflict},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Gate("ask", "ana"))
			id := r.Play("")
			approval := r.Record(id, "ask").ApprovalID()
			if c.before != nil {
				c.before(r, id, approval)
			}
			_, err := r.Runs.Decide(t.Context(), approval, c.decision)
			if ct.Equal(t, "refusal", refusal.KindOf(err), c.refused); err == nil {
				ct.Equal(t, "woken", strings.Join(r.Engine.Woken, " "), "ask")
				r.Walk(id)
				ct.Equal(t, "the run", r.Ending(id), c.outcome)
			}
		})
	}
}

func TestTheSweepMakesUpForAWakeThatFailed(t *testing.T) {
	r := ct.New(t, ct.Gate("ask"))
	id := r.Play("")
	r.Engine.Err = errors.New("down")
	gate, err := r.Runs.Decide(t.Context(), r.Record(id, "ask").ApprovalID(), runs.Decision{Approve: true, By: "ana", Comment: "fine"})
	r.Must(err)
	ct.Equal(t, "output", r.Show(gate.Output), `{"approved":true,"by":"ana","comment":"fine"}`)
	r.Engine.Err = nil
	for range 2 {
		r.Clock.Advance(runs.Grace)
		r.Must(r.Settle.Sweep(t.Context()))
	}
	ct.Equal(t, "woken", strings.Join(r.Engine.Woken, " "), "ask")
}
