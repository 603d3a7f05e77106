package scenarios

import (
	"errors"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

func TestAKeyIsFreeOnlyOnceItsExpiredRunIsWhollyGone(t *testing.T) {
	w := open(t, `steps: [{id: pay, POST(pay)}]`)
	request := runs.Request{Workflow: "main", Trigger: ledger.Trigger{Kind: ledger.ByAPI}, Key: "order-1"}
	start := func() error {
		_, _, err := w.Runs.Start(t.Context(), request)
		return err
	}
	w.must(start())
	w.reach(request.ID(), "succeeded")

	// A deletion that was cut short after its first write.
	halfGone := w.runsOf("main")[0]
	halfGone.Strip(ledger.Expired, sandbox.Dawn.Add(-system.DefaultRetention))
	w.must(w.Ledger.Save(t.Context(), halfGone))
	if err := start(); !errors.Is(err, table.ErrUnavailable) {
		t.Fatalf("the start gave %v, want to be told to come back", err)
	}
	w.pass(time.Second)
	w.must(start())
	w.reach(request.ID(), "succeeded")
	w.same(w.counts("pay"), `[2]`)
}

func TestAStartKeyIsForOneInput(t *testing.T) {
	w := open(t, barePost)
	start := func(kind ledger.TriggerKind, input string) []any {
		_, created, err := w.Runs.Start(t.Context(), runs.Request{Workflow: "main", Trigger: ledger.Trigger{Kind: kind}, Key: "k", Input: []byte(input)})
		return list(created, refusal.KindOf(err))
	}
	w.script("pay", 400, 200)
	w.same(start(ledger.ByAPI, `{"a": 1, "b": [2]}`), `[true, 0]`)
	id := w.reach(w.runsOf("main")[0].ID, "failed").ID
	w.replay(id, "succeeded", withInput(`{"a": 2}`))
	w.same(list(start(ledger.ByAPI, `{"b":[ 2 ],"a":1}`), start(ledger.ByAPI, `{"a": 2}`), start(ledger.ByAPI, ``)), `[[false, 0], [false, 422], [false, 422]]`)
	w.same(list(start(ledger.ByWebhook, `1`), start(ledger.ByWebhook, `2`)), `[[true, 0], [false, 0]]`)
}

func TestAKeyThatReturnsAfterRetentionStartsAWhollyNewRun(t *testing.T) {
	w := open(t, `steps: [{id: pay, POST(pay)}, {id: sub, call: {workflow: child}}, {id: ask, gate: {prompt: ok?}}]`, "child", `steps: [{id: wire, POST(wire)}]`)
	request := runs.Request{Workflow: "main", Trigger: ledger.Trigger{Kind: ledger.ByAPI}, Key: "order-1"}
	names := map[string]bool{}
	for range 2 {
		_, _, err := w.Runs.Start(t.Context(), request)
		w.must(err)
		w.Clock.Advance(time.Second)
		w.same(w.get(request.ID()).Status, "waiting")
		names[w.ref(request.ID(), 1).Name] = true
		w.cancel(request.ID())
		w.pass(91 * 24 * time.Hour)
	}
	w.same(list(len(names), w.keys("pay"), w.keys("wire")), `[2, "ab", "ab"]`)
}
