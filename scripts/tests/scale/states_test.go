package scale

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/testtools"
)

func TestActionsThatSucceedEnterOneState(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	conditions := []string{"", `if: "${{ input.yes }}", `, `if: "${{ !input.yes }}", `}
	for _, actions := range []int{1, 2, 3, 5, 20, 100} {
		text, ids := "steps:\n", 0
		add := func(node string) {
			ids++
			text += fmt.Sprintf("  - {id: s%d, %s%s}\n", ids, conditions[random.IntN(len(conditions))], node)
		}
		for i := range actions + 1 {
			for range random.IntN(4) {
				add([]string{"set: 1", "log: hello"}[random.IntN(2)])
			}
			if i < actions {
				add("http: {method: POST, url: https://shop.example}")
			}
		}
		r := newRig(t, sandbox.Config{}, agree, map[string]string{"main": text})
		r.run(`{"yes": true}`, ledger.Succeeded)
		if states := r.states(); states != 1 {
			t.Errorf("%d actions entered %d states:\n%s", actions, states, text)
		}
	}
}

func TestReplayOfOneItemAmongTenThousand(t *testing.T) {
	testtools.Slow(t, "it runs 10,000 items")
	t.Parallel()
	calls, broken := 0, true
	r := newRig(t, sandbox.Config{}, func(_ context.Context, request action.Request) (any, *action.Failure) {
		if calls++; broken && request.Path == "each[7777].send" {
			return nil, refuse()
		}
		return "sent", nil
	}, map[string]string{"main": `
steps:
  - {id: before, http: {url: https://shop.example}}
  - id: each
    foreach:
      items: ${{ 1..10000 }}
      policy: continue
      steps: [{id: send, http: {method: POST, url: https://shop.example, body: "${{ item }}"}}]
output: ${{ steps.each.output.succeeded }}`})
	run := r.run("{}", ledger.Succeeded)
	r.wantOutput(run, "9999")
	t.Logf("the run entered %d states", r.states())

	calls, broken = 0, false
	r.wantOutput(r.replay(run.ID), "10000")
	states := r.states()
	t.Logf("its replay entered %d states", states)
	if states > 20 || calls != 1 {
		t.Errorf("the replay entered %d states and made %d calls, want at most 20 and 1", states, calls)
	}
}

func TestAThousandItemsEnterFewStatesAndOneThatWaitsHoldsBackNoOther(t *testing.T) {
	sent, limited := 0, ""
	r := newRig(t, sandbox.Config{}, func(_ context.Context, request action.Request) (any, *action.Failure) {
		if sent++; request.Path == limited && request.Attempt == 1 {
			return nil, &action.Failure{Category: failure.RateLimited, Refused: true}
		}
		return "sent", nil
	}, map[string]string{"main": `steps: [{id: each, foreach: {items: "${{ 1..1000 }}", steps: [{id: send, retry: {delay: 1h}, http: {url: "https://shop.example"}}]}}]`})
	r.run("{}", ledger.Succeeded)
	if states := r.states(); states != 37 || sent != 1000 {
		t.Errorf("%d items entered %d states", sent, states)
	}
	sent, limited = 0, "each[3].send"
	run, err := r.Start(t.Context(), "main", nil)
	must(t, err)
	if r.Clock.Advance(time.Minute); sent != 1000 {
		t.Errorf("%d items were sent while one waited", sent)
	}
	r.end(run.ID, ledger.Succeeded)
}
