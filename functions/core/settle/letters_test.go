package settle_test

import (
	"errors"
	"testing"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

func TestADoubtThatIsLeftBehindIsFiled(t *testing.T) {
	for name, leave := range map[string]func(r *ct.Rig, id string){
		"by a cancel": cancel,
		"by a replay that skips it": func(r *ct.Rig, id string) {
			r.Walk(id)
			r.PlayAgain(id, replay.Request{Input: []byte(`{"go": false}`)})
		},
		"by a definition that lacks it": func(r *ct.Rig, id string) {
			r.Walk(id)
			r.Deploy(&workflow.Plan{Name: ct.Main, Steps: ct.Steps{ct.Get("other")}})
			r.PlayAgain(id, replay.Request{Definition: replay.Latest, AllowRepeats: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Put("pay", ct.If("${{ input.go }}")))
			r.Service.Script = ct.Script{"pay": {ct.TimedOut, ct.Refused}}
			id := r.Start(`{"go": true}`)
			r.Task(id, "pay")
			leave(r, id)
			ct.Equal(t, "dead letters", r.Filed(id), "doubt:pay")
		})
	}
}

func TestALetterOnAFailurePathClosesWhenTheStepSucceeds(t *testing.T) {
	note := ct.Node("note", workflow.DeadLetter, ct.Object{"reason": "refused"})
	r := ct.New(t, ct.Put("pay", ct.OnFailure(workflow.Edge{Steps: ct.Steps{note}, Then: workflow.ThenFail})))
	r.Service.Script = ct.Script{"pay": {ct.Refused, ct.Refused}}
	id := r.Play("")
	r.PlayAgain(id, replay.Request{})
	ct.Equal(t, "after two failures", r.Filed(id), "node:note")
	r.PlayAgain(id, replay.Request{})
	ct.Equal(t, "after a success", r.Filed(id), "")
}

func TestAFailedHandlerLeavesOneLetterUntilTheRunSucceeds(t *testing.T) {
	r := withHandler(t, ct.Get("a"), ct.Node("tell", workflow.Fail, "no way"))
	r.Service.Script = ct.Script{"a": {ct.Refused, ct.Refused}}
	id := r.Play("")
	for range 2 {
		r.Walk(r.Run(id).Last().Handler)
		ct.Equal(t, "after a failure", r.Filed(id), "handler:tell")
		r.PlayAgain(id, replay.Request{})
	}
	ct.Equal(t, "after a success", r.Filed(id), "")
}

func TestRetention(t *testing.T) {
	for name, c := range map[string]struct {
		answer *action.Failure
		kept   bool
	}{"a success": {nil, false}, "a refusal": {ct.Refused, false}, "a doubt": {ct.TimedOut, true}} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Post("pay"))
			r.Service.Script = ct.Script{"pay": {c.answer}}
			id := r.Play("")
			kept := func() bool {
				_, err := r.Ledger.Run(t.Context(), id)
				return !errors.Is(err, ledger.ErrNotFound)
			}
			sweepAfter(r, 89*ct.Day)
			ct.Equal(t, "kept for 89 days", kept(), true)
			sweepAfter(r, 2*ct.Day)
			ct.Equal(t, "kept for 91 days", kept(), c.kept)
			for _, letter := range r.Letters(id) {
				r.Must(r.Ledger.Dismiss(t.Context(), letter.ID(), "ana"))
			}
			sweepAfter(r, 2*ct.Day)
			ct.Equal(t, "kept with no open letter", kept(), false)
		})
	}
}
