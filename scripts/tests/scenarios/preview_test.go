package scenarios

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
)

func TestAKeyInAnotherHeaderProtectsNothing(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a), idempotency: {header: X-Old}}, {id: b, POST(b), retry: {attempts: 1}, idempotency: {header: X-Old}}]`)
	w.script("b", 500, 200)
	id := w.run("failed", "").ID
	w.redefine("main", "X-Old", "x-old")
	w.same(w.preview(id, onLatest).Repeats, `[]`)
	w.redefine("main", "x-old", "X-New")
	w.refused(id, onLatest, refusal.Conflict, "b could happen twice")
	allowed := onLatest
	allowed.AllowRepeats = true
	w.replay(id, "succeeded", allowed)
	w.same(w.preview(id, fromStart).Repeats, `["a"]`)
}

func TestABusinessKeyThatIsWrittenAnotherWayProtectsNothing(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a), idempotency: {key: "${{ input.order }}"}}]`)
	id := w.run("succeeded", `{"order": 1}`).ID
	w.redefine("main", `key: "`, `key: "order-`)
	w.refused(id, from("start", onLatest), refusal.Conflict, "a could happen twice")
	w.same(w.preview(id, fromStart).Repeats, `[]`)
}

func TestAReplayThatPassesAnUndoInDoubtWarnsOfIt(t *testing.T) {
	w := open(t, saga)
	w.script("charge", 402)
	w.script("release", 500)
	id := w.run("failed", "").ID
	w.same(w.preview(id, from("charge", fromFailure)).Warnings,
		`["release is in doubt, so it may have undone reserve. The replay goes on as if it had not, unless you resolve it."]`)
	w.same(list(w.preview(id, fromFailure).Warnings, w.preview(id, from("start", resolve("release", true, ""))).Warnings), `[[], []]`)
}

func TestAnEditOfACallMustFitItsWorkflow(t *testing.T) {
	for _, input := range []string{`{"n": 1}`, `{"n": "no child is made"}`} {
		w := open(t, `steps: [{id: sub, call: {workflow: child, input: "${{ input }}"}}]`,
			"child", `{input: {properties: {n: {type: integer}}}, steps: [{id: a, POST(a, body: "${{ input.n }}")}]}`)
		w.script("a", 400)
		id := w.run("failed", input).ID
		w.refused(id, edit("sub", `{"n": "two"}`), refusal.Invalid, "does not fit the schema of child")
		w.script("a", 200)
		w.replay(id, "succeeded", edit("sub", `{"n": 2}`))
		w.same(w.seen["a"][len(w.seen["a"])-1].body, "2")
	}
}

func TestWarningsReachBusinessKeysItemsAndCallsOnAPath(t *testing.T) {
	w := open(t, `
steps:
  - {id: reserve, POST(reserve)}
  - {id: once, POST(once), idempotency: {key: "${{ steps.reserve.output.status }}"}}
  - {id: each, foreach: {items: [1], steps: [{id: hold, set: "${{ steps.reserve.output }}"}, {id: a, POST(a, body: "${{ steps.hold.output }}")}]}}
  - id: charge
    POST(charge)
    on_failure: {steps: [{id: release, POST(release), undoes: reserve}, {id: sub, call: {workflow: child}}], then: fail}`,
		"child", `steps: [{id: lock, POST(lock)}, {id: sorry, POST(sorry)}, {id: unlock, POST(unlock), undoes: lock}]`)
	w.script("charge", 402)
	w.same(w.preview(w.run("failed", "").ID, fromFailure).Warnings, `[
		"once is reused, but it read reserve, which will run again.",
		"each[0].hold is reused, but it read reserve, which will run again.",
		"sub/sorry is a write on the failure path of charge, and undoes nothing. Its effect stays when charge runs again."]`)
}

func TestADoubtBeneathARenamedCallCanBeResolved(t *testing.T) {
	w := open(t, `steps: [{id: old, call: {workflow: child}}]`,
		"child", `steps: [{id: sub, call: {workflow: bank}}]`, "bank", `steps: [{id: wire, POST(wire), idempotency: none}]`)
	w.script("wire", lost, 200)
	id := w.run("failed", "").ID
	w.redefine("main", "old", "renamed")
	w.refused(id, onLatest, refusal.Conflict, "old/sub/wire could happen twice")
	wrong, right := resolve("old/sub/nowhere", false, ""), resolve("old/sub/wire", false, "")
	wrong.Definition, right.Definition = "latest", "latest"
	w.refused(id, wrong, refusal.Invalid, "no step")
	w.replay(id, "succeeded", right)
}

// crowd is a store whose reads of business keys, once it has a meeting, wait until two have met.
type crowd struct {
	table.Store
	meeting chan struct{}
	met     context.Context
	meet    context.CancelFunc
}

func (c *crowd) Get(ctx context.Context, keys ...table.Key) ([]table.Row, error) {
	if c.meeting != nil && keys[0].Sort == "claim" {
		select {
		case c.meeting <- struct{}{}:
		case <-c.meeting:
			c.meet()
		case <-c.met.Done():
		}
	}
	return c.Store.Get(ctx, keys...)
}

func TestALongListIsPreviewedSideBySideAndInOrder(t *testing.T) {
	store := &crowd{Store: inmemory.New()}
	w := openWith(t, sandbox.Config{Store: store}, `
steps:
  - {id: reserve, POST(reserve)}
  - id: outer
    foreach:
      items: [1]
      steps:
        - id: each
          foreach:
            items: ${{ 0..259 }}
            policy: continue
            steps:
              - id: pay
                POST(pay, body: ["${{ item }}", "${{ steps.reserve.output.status }}"])
                retry: {attempts: 1}
                idempotency: {key: "${{ item }}", window: 1h}
  - {id: charge, POST(charge), on_failure: {steps: [{id: release, POST(release), undoes: reserve}], then: fail}}`)
	var reused, failed []string
	for i := range 260 {
		if path := fmt.Sprintf("outer[0].each[%d].pay", i); i%10 < 5 {
			reused = append(reused, path)
		} else {
			failed = append(failed, path)
		}
	}
	w.script("pay", func(r request) any {
		if number, _, _ := strings.Cut(r.body, ","); number[len(number)-1] >= '5' {
			return 503
		}
		return 200
	})
	w.script("charge", 402, 200)
	id := w.run("failed", "").ID
	w.Clock.Advance(2 * time.Hour)

	store.meeting = make(chan struct{})
	store.met, store.meet = context.WithTimeout(t.Context(), time.Minute)
	defer store.meet()
	preview := w.preview(id, edit(failed[100], `{"body": 1}`))
	w.same(store.met.Err().Error(), context.Canceled.Error())
	w.same(preview.Reuse, w.text(reused))
	w.same(preview.Run, w.text(slices.Concat([]string{"reserve", "outer", "outer[0].each"}, failed, []string{"charge"})))
	w.same(preview.Repeats, w.text(failed))
	w.same(len(preview.Warnings), "130")
}

func TestABulkReplayFindsAStepWithinACalledRun(t *testing.T) {
	w := open(t, `steps: [{id: each, foreach: {items: [1], steps: [{id: sub, call: {workflow: child}}]}}]`,
		"child", `steps: [{id: a, POST(a)}, {id: b, POST(b)}]`)
	w.script("a", 400, 200)
	w.script("b", 400)
	atA, atB := w.run("failed", "").ID, w.run("failed", "").ID
	service := &bulk.Service{Ledger: w.Ledger, Clock: w.Clock, Replayer: bulk.Singly(w.Replay)}
	for step, want := range map[string][]string{"sub": {atB, atA}, "sub/a": {atA}, "each[0].sub/b": {atB}, "b": {}, "sub/b/c": {}} {
		found, err := service.Preview(t.Context(), ledger.BulkTerms{Step: step})
		w.must(err)
		w.same(slices.Sorted(slices.Values(found.Runs)), w.text(slices.Sorted(slices.Values(want))))
	}
}

func TestThePreviewOfACalledRunNamesItsCallersFallback(t *testing.T) {
	w := open(t, `
steps:
  - id: sub
    call: {workflow: child}
    on_failure: [{when: [refused], steps: [{id: other, POST(other)}], then: continue}]`, "child", `steps: [{id: pay, POST(pay)}]`)
	w.script("pay", 400)
	caller := w.run("succeeded", "")
	w.says(strings.Join(w.preview(w.runsOf("child")[0].ID, fromFailure).Warnings, " "), caller.ID, "the write other on the failure path of sub")
}
