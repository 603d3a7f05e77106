package tally_test

import (
	"encoding/json"
	"testing"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

func loop(t *testing.T, goesOn bool, items int, script ct.Script) (r *ct.Rig, id string) {
	r = ct.New(t, ct.ForEach("each", workflow.Foreach{Continue: goesOn}, ct.Steps{ct.Get("a")}))
	r.Service.Script = script
	input, err := json.Marshal(ct.Object{"items": make([]int, items)})
	r.Must(err)
	return r, r.Play(string(input))
}

func TestCounts(t *testing.T) {
	for name, c := range map[string]struct {
		goesOn  bool
		script  ct.Script
		want    ledger.Counts
		letters string
	}{
		"no items":              {false, nil, ledger.Counts{}, ""},
		"fail_fast":             {false, ct.Script{"each[1].a": {ct.Refused}}, ledger.Counts{Total: 4, Succeeded: 1, Failed: 1}, ""},
		"continue":              {true, ct.Script{"each[1].a": {ct.Refused}}, ledger.Counts{Total: 4, Succeeded: 3, Failed: 1}, "item:each[1].a"},
		"past a page and batch": {true, ct.Script{"each[500].a": {ct.Refused}}, ledger.Counts{Total: 501, Succeeded: 500, Failed: 1}, "item:each[500].a"},
	} {
		t.Run(name, func(t *testing.T) {
			r, id := loop(t, c.goesOn, c.want.Total, c.script)
			ct.Equal(t, "counts", r.Record(id, "each").Loop.Counts, c.want)
			ct.Equal(t, "dead letters", r.Filed(id), c.letters)
		})
	}
}

func TestAnItemsLetterIsUpdatedAndThenClosed(t *testing.T) {
	r, id := loop(t, true, 2, ct.Script{"each[1].a": {ct.Refused, ct.NotFound}})
	r.PlayAgain(id, replay.Request{})
	if letters := r.Letters(id); len(letters) != 1 || letters[0].Error.Status != 404 {
		t.Fatalf("want one letter, of the second failure: %+v", letters)
	}
	r.PlayAgain(id, replay.Request{})
	ct.Equal(t, "dead letters", r.Filed(id), "")
	ct.Equal(t, "counts", r.Record(id, "each").Loop.Counts, ledger.Counts{Total: 2, Succeeded: 2})
}

func TestADismissedItemIsLeftOut(t *testing.T) {
	r, id := loop(t, true, 2, ct.Script{"each[0].a": {ct.Refused}, "each[1].a": {ct.Refused}})
	for _, letter := range r.Letters(id) {
		if letter.Step == "each[0].a" {
			r.Must(r.Ledger.Dismiss(t.Context(), letter.ID(), "ana"))
		}
	}
	r.PlayAgain(id, replay.Request{})
	ct.Equal(t, "sent", r.Service.Sent(), "each[0].a each[1].a each[1].a")
	ct.Equal(t, "dead letters", r.Filed(id), "")
}
