package browser

import (
	"fmt"
	"testing"

	"github.com/reprise/reprise/shared/view"
)

func TestReplayAllOfAnIncidentWithNoStep(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	inOutput := s.start("orders", `{"order": "A-1", "total": "many"}`, "failed")
	s.change("orders.yaml", `"/orders/${{ input.order }}"`, `"/orders/${{ int(input.order) }}"`)
	inStep := s.start("orders", `{"order": "A-2"}`, "failed")
	if inOutput.Error.Category != inStep.Error.Category {
		t.Fatalf("the runs must differ only by their step: %+v, %+v", inOutput.Error, inStep.Error)
	}
	b := openTab(t, s.url)
	b.click("Replay all of orders expression")
	b.see("dialog", "outside the steps")
	b.click("Replay 1 run")
	b.see("#bulk", "finished", "Started 1 of 1 replay", "1 failed again")
	for _, run := range listOf[view.Run](s, "/v1/runs") {
		if replayed := len(run.Executions) > 1; replayed != (run.ID == inOutput.ID) {
			t.Errorf("the run that failed at %q has %d executions", run.Error.Step, len(run.Executions))
		}
	}
}

func TestStopABulkReplay(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.shop.answer("/orders/A-1", 404, "")
	s.startMany(60, "orders", `{"order": "A-1"}`)
	s.shop.mend("/orders/A-1")
	b := openTab(t, s.url)
	b.click("Replay all")
	b.fill("Replays per second", "2")
	b.click("Replay 60 runs")
	b.see("#bulk", "succeeded")
	b.click("Stop")
	b.see("#bulk", "stopped")

	// The turn that was under way at the Stop is counted after it.
	b.until("see as many replays as there were", `async () => {
		const {items} = await (await fetch("/v1/runs")).json();
		const replayed = items.filter(({executions}) => executions.length > 1).length;
		return document.querySelector("#bulk").innerText.includes("Started " + replayed + " of 60");
	}`)
}

func TestAHaltedBulkReplay(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.shop.answer("/orders/A-1", 404, "")
	s.startMany(50, "orders", `{"order": "A-1"}`)
	s.call("POST", fmt.Sprintf("/v1/runs/%s/dismiss", listOf[view.Run](s, "/v1/runs")[0].ID), "")
	s.call("POST", "/v1/replays", `{"per_second": 10}`)
	b := openTab(t, s.url+"/replays")
	b.see(".bulk", "Bulk replay halted", "halted by itself", "failed again", "orders › fetch not_found: 49 runs", "1 run left out: someone has dismissed")
	b.count(".bulk button:enabled", 0)
}
