package deadletter_test

import (
	"testing"

	"github.com/reprise/reprise/functions/actions/deadletter"
	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/workflow"
)

func note(reason string, data any) *workflow.Step {
	return ct.Node("note", workflow.DeadLetter, ct.Object{"reason": reason, "data": data})
}

func TestALetterShowsItsReasonAndDataButNoSecret(t *testing.T) {
	r := ct.New(t, note("with ${{ secrets.TOKEN }}", ct.Object{"n": "${{ input.n }}", "token": "${{ secrets.TOKEN }}"}))
	id := r.Play(`{"n": 7}`)
	letter := r.Letters(id)[0]
	ct.Equal(t, "reason", letter.Reason, "with [secret]")
	ct.Equal(t, "data, as stored", string(letter.Data.JSON), `{"n":7,"token":"[secret]"}`)
	ct.Equal(t, "output", r.Show(r.Run(id).Output), `{"id":"`+letter.ID()+`"}`)
}

func TestARetryFilesNoSecondLetter(t *testing.T) {
	step := note("why", nil)
	r := ct.New(t, step)
	id := r.Start("")
	for _, key := range []string{"a", "a", "b"} {
		request := action.Request{Run: id, Step: step, Path: "note", Key: key, Settings: step.Settings.Source()}
		if _, failed := (deadletter.Node{Ledger: r.Ledger}).Attempt(t.Context(), request); failed != nil {
			t.Fatal(failed.Message)
		}
	}
	ct.Equal(t, "letters for two keys", len(r.Letters(id)), 2)
}

func TestAHandlersLetterBelongsToTheRunThatFailed(t *testing.T) {
	for name, handler := range map[string]*workflow.Step{"its own": note("why", nil), "of a run that it calls": ct.Call("call", "filing")} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t)
			r.Deploy(&workflow.Plan{Name: ct.Main, OnError: "alert", Steps: ct.Steps{ct.Get("a")}})
			r.Deploy(&workflow.Plan{Name: "alert", Steps: ct.Steps{handler}})
			r.Deploy(&workflow.Plan{Name: "filing", Steps: ct.Steps{note("why", nil)}})
			r.Service.Script = ct.Script{"a": {ct.Refused, ct.Refused, ct.Refused}}
			id := r.Play("")
			for range 2 {
				r.Walk(r.Run(id).Last().Handler)
				ct.Equal(t, "after a failure", r.Filed(id), "handler:a")
				r.PlayAgain(id, replay.Request{})
			}
			late := r.Run(id).Last().Handler
			r.PlayAgain(id, replay.Request{})
			r.Walk(late)
			ct.Equal(t, "after a success has overtaken the handler", r.Filed(id), "")
		})
	}
}
