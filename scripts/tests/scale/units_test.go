package scale

import (
	"context"
	"strings"
	"testing"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/dynamo"
	"github.com/reprise/reprise/shared/ledger/dynamo/dynamotest"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/statemachines/compile"
)

func TestWhatAnActionCostsInDynamoDB(t *testing.T) {
	t.Parallel()
	store, wire := dynamotest.Create(t, testtools.Moto(t)), &meter{}
	store.AWS.HTTPClient = wire
	taken := map[string]meter{}
	config := sandbox.Config{
		Store: dynamo.New(store),
		Around: func(_ context.Context, request task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
			*wire = meter{}
			defer func() { taken[request.Step] = *wire }()
			return handle()
		},
	}
	config.Engine.Compile = compile.StepByStep // So that each Task is one step.
	r := newRig(t, config, func(_ context.Context, request action.Request) (any, *action.Failure) {
		if request.Path == "large" {
			return strings.Repeat("x", 200), nil
		}
		return "done", nil
	}, map[string]string{"main": `
steps:
  - {id: small, http: {method: POST, url: https://shop.example, body: "${{ input.order }}"}}
  - {id: large, http: {method: POST, url: https://shop.example, body: "${{ repeat('x', 1150) }}"}}
  - {id: names_one, http: {method: POST, url: https://shop.example, body: "${{ steps.small.output }}"}}
  - id: names_two
    if: ${{ steps.small.output == "done" }}
    http: {method: POST, url: https://shop.example, body: ["${{ steps.small.status }}", "${{ len(steps.large.output) }}"]}
  - id: each
    foreach:
      items: [1]
      steps: [{id: in_item, http: {method: POST, url: https://shop.example, body: "${{ item }}"}}]`})
	r.run(`{"order": "A-1"}`, ledger.Succeeded)

	if size := taken["large"].largest; size < 1800 || size > 2<<10 {
		t.Errorf("the large record has %d bytes, and should be just under 2 KB", size)
	}
	for step, most := range map[string]bill{
		"small":     {trips: 4, readUnits: 3, writeUnits: 2},
		"large":     {trips: 4, readUnits: 3, writeUnits: 4},
		"names_one": {trips: 4, readUnits: 4, writeUnits: 2},
		"names_two": {trips: 4, readUnits: 5, writeUnits: 2},
		// It reads its foreach with the run, both times: another item may have stopped it.
		"in_item": {trips: 4, readUnits: 5, writeUnits: 2},
	} {
		got := taken[step]
		t.Logf("%s: %+v, with a record of %d bytes", step, got.bill, got.largest)
		if got.trips > most.trips || got.readUnits > most.readUnits || got.writeUnits > most.writeUnits || got.writeUnits < 2 || got.unbilled != nil {
			t.Errorf("%s took %+v and %q, want at most %+v and nothing else", step, got.bill, got.unbilled, most)
		}
	}
}
