package scenarios

import (
	"errors"
	"testing"

	"github.com/reprise/reprise/functions/core/runs"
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
	w.must(w.Ledger.Save(t.Context(), ledger.Removed(w.runsOf("main")[0]), &ledger.Remains{Run: request.ID()}))
	if err := start(); !errors.Is(err, table.ErrUnavailable) {
		t.Fatalf("the start gave %v, want to be told to come back", err)
	}
	w.pass(0)
	w.must(start())
	w.pass(2 * runs.Grace) // The engine still knows the execution's name, so the sweep starts one under the next.
	w.reach(request.ID(), "succeeded")
	w.same(w.counts("pay"), `[2]`)
}
