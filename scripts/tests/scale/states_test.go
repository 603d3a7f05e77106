package scale

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/testtools"
)

func TestActionsEnterOneStateEachAndTwoMore(t *testing.T) {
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
		if states := r.states(); states > actions+2 || states < actions {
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
