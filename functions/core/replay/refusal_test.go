package replay_test

import (
	"errors"
	"strings"
	"testing"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure/refusal"
)

func TestRequestsThatMakeNoSense(t *testing.T) {
	r := ct.New(t, ct.Put("done"), ct.Post("held"), ct.Put("later"))
	r.Service.Script = ct.Script{"held": {ct.TimedOut}}
	id := r.Play("")
	both := ct.Resolved("held", true, "")
	both.Edit = edit("held", "{}").Edit
	for cause, request := range map[string]replay.Request{
		"recorded or latest":   {Definition: "newest"},
		"no execution 2":       {Execution: 2},
		"top-level step":       {From: "nowhere"},
		"is not finished":      {From: "later"},
		"no step \"later\"":    edit("later", "{}"),
		"is not a call":        edit("held/inner", "{}"),
		"only a failed step":   edit("done", "{}"),
		"must be an object":    edit("held", "[]"),
		"no setting \"bodie\"": edit("held", `{"bodie": 1}`),
		"removes url":          edit("held", `{"url": null}`),
		"[secret]":             edit("held", `{"body": "Bearer [secret]"}`),
		"not in doubt":         ct.Resolved("done", true, ""),
		"has no output":        ct.Resolved("held", false, "1"),
		"is not JSON":          ct.Resolved("held", true, "{"),
		"true or false":        {Resolve: map[string]replay.Resolve{"held": {}}},
		"both edited":          both,
	} {
		_, err := r.Replay.Start(t.Context(), id, request)
		if refusal.KindOf(err) != refusal.Invalid || !strings.Contains(err.Error(), cause) {
			t.Errorf("want a 422 that says %q, got %v", cause, err)
		}
	}
	ct.Equal(t, "executions", len(r.Run(id).Executions), 1)
}

func TestConflicts(t *testing.T) {
	r := ct.New(t, ct.Put("a"))
	r.Service.Script = ct.Script{"a": {ct.Refused}}
	id := r.Start("")
	conflicts := func(request replay.Request, want error) {
		t.Helper()
		if _, err := r.Replay.Start(t.Context(), id, request); !errors.Is(err, want) || refusal.KindOf(err) != refusal.Conflict {
			t.Errorf("want a 409 that the run %v, got %v", want, err)
		}
	}
	conflicts(replay.Request{}, replay.ErrNotEnded)

	r.Service.During = func(action.Request) {
		r.Service.During = nil
		_, err := r.Settle.Cancel(t.Context(), id, "ana")
		r.Must(err)
		conflicts(replay.Request{}, replay.ErrInFlight)
	}
	r.Walk(id)

	r.Store.Before = func() error { // Another replay gets in first.
		r.PlayAgain(id, replay.Request{})
		return nil
	}
	conflicts(replay.Request{}, replay.ErrReplayedSince)
	conflicts(replay.Request{}, replay.ErrNothingToRun)
	ct.Equal(t, "executions", len(r.Run(id).Executions), 2)
}

func TestWhatIsGivenToASensitiveStepIsSealed(t *testing.T) {
	r := ct.New(t, ct.Post("a", ct.Sensitive))
	r.Service.Script = ct.Script{"a": {ct.TimedOut}}
	id := r.Play("")
	r.PlayAgain(id, ct.Resolved("a", true, `{"token": "found-by-hand"}`))
	stored := string(r.Run(id).Last().Terms.Amendments.JSON) + string(r.Record(id, "a").Output.JSON)
	ct.Equal(t, "stored in the clear", strings.Contains(stored, "found-by-hand"), false)
	ct.Equal(t, "shown", r.Show(r.Record(id, "a").Output), `"[secret]"`)
}

func TestAReplayCannotBeginAfterWhatItHasUndone(t *testing.T) {
	r := ct.New(t, ct.Put("reserve"), ct.Put("release", ct.Undoes("reserve")))
	_, err := r.Replay.Start(t.Context(), r.Play(""), replay.Request{From: "release"})
	ct.Equal(t, "refusal", refusal.KindOf(err), refusal.Invalid)
}
