package browser

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/view"
)

// begin starts a run, and does not wait for it.
func (s *server) begin(workflow, input string) (run view.Run) {
	s.t.Helper()
	if err := json.Unmarshal(s.call("POST", "/v1/workflows/"+workflow+"/runs", input), &run); err != nil {
		s.t.Fatal(err)
	}
	return run
}

func TestWhatARunWaitsFor(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	s.write("reprise.yaml", "vars: {SHOP: '"+s.shop.URL+"'}\nservices: {pay: {url: '"+s.shop.URL+"'}}\n")
	s.write("main.yaml", `
labels: {order: "${{ input.order }}"}
concurrency: {limit: 1}
steps:
  - {id: intent, http: {service: pay, method: POST, path: /intents}}
  - id: parts
    repeat:
      steps: [{id: paid, await: {event: payment, key: "${{ input.order }}", timeout: 1h}}]
      until: ${{ steps.paid.output.last }}`)
	s.write("single.yaml", "concurrency: {overflow: skip}\nsteps: [{id: nap, wait: 1h}]")
	s.listen("")
	s.call("POST", "/v1/services/pay/pause", "")
	first := s.begin("main", `{"order": "A-1"}`)
	s.begin("main", `{"order": "A-2"}`)

	b := openTab(t, s.begin("main", `{"order": "A-3"}`).URL)
	b.see("#outcome", "Queued, behind 1 other")
	b.see("#next", "Its turn", "at most 1 run under way")
	b.photograph("inspector-queued")

	b.visit(first.URL)
	b.see(".heading .labels", "A-1")
	b.see("#outcome", "intent waits for the service pay")
	b.see("#next", "The service pay is paused", "1 step parked")
	b.see("#writes", "Not applied intent")
	b.photograph("inspector-parked")

	s.call("POST", "/v1/services/pay/resume", "")
	s.call("POST", "/v1/events/payment", `{"key": "A-1", "data": {"last": false}}`)
	b.see("#outcome", "parts[1].paid waits for the event payment")
	b.see("#next", "The event payment", "With the key A-1", "Times out in")
	b.see(".frame", "round 1")
	b.click("parts")
	b.see("#step", "2 rounds", "1 succeeded", "Until steps.paid.output.last")
	b.audit("inspector-rounds")
	b.fill("Go to round", "0")
	b.see(".frame", "round 0")
	b.see(".node.is-succeeded", "paid")

	s.begin("single", `{}`)
	b.visit(s.begin("single", `{}`).URL)
	b.see("#outcome", "Skipped", "No step ran")
}

func TestDismissAndErase(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/transfer", 400, "")
	run := s.start("settle", `{"amount": 1}`, "failed")
	b := openTab(t, run.URL)
	b.click("Dismiss run")
	b.click("Dismiss the run")
	b.see("#outcome", "Dismissed by local")
	b.lacks(".heading", "Dismiss run")

	b.click("pay/transfer")
	b.see("h1", "payout")
	b.click("Erase")
	b.click("Erase for good")
	b.see("dialog [role=alert]", run.ID)
	b.click("the run that called it")
	b.see("h1", "settle")
	b.click("Erase")
	b.click("Erase for good")
	b.see("h1", "Run erased")
	b.visit(run.URL)
	b.see("h1", "No such run")
}

func TestFailedItemsAgreeWithTheirCount(t *testing.T) {
	t.Parallel()
	s := serveMain(t, `
defaults: {retry: {attempts: 1}}
steps:
  - id: each
    foreach:
      items: [fine, saved, lost, gone]
      policy: continue
      steps:
        - id: send
          http: {url: "${{ vars.SHOP }}/${{ item }}"}
          on_failure: {steps: [{id: fallback, http: {url: "${{ vars.SHOP }}/spare/${{ item }}"}}], then: continue}`)
	for _, path := range []string{"/saved", "/lost", "/gone", "/spare/lost", "/spare/gone"} {
		s.shop.answer(path, 404, `{"trace": "`+strings.Repeat("frame ", 30)+`", "error": "no such customer"}`)
	}
	b := openTab(t, s.start("main", `{}`, "succeeded").URL)
	b.see("#items", "2 failed", "each[2].send", "each[3].send", "no such customer")
	b.count("#items li", 2)
	b.seeWhole("#items li, #items .message")
	b.photograph("inspector-failed-items")
	b.click("Every error")
	b.see("#items li", "each[1].send Failed, and handled")
	b.count("#items li", 5)
}

func TestNothingIsCutWithoutACue(t *testing.T) {
	t.Parallel()
	const condition = `input.country in ["DE", "AT", "CH"] && input.amount > 1000 && input.customer.tier == "wholesale"`
	workflow := "steps:\n"
	for _, id := range strings.Fields("a b c d e f g h") {
		workflow += "  - {id: write_" + id + `, http: {method: POST, url: "${{ vars.SHOP }}/write"}}` + "\n"
	}
	s := serveMain(t, workflow+`
  - id: route_by_country_and_amount_of_the_order
    switch:
      - if: '${{ `+condition+` }}'
        steps: [{id: other, log: wholesale}]
      - steps:
          - id: send_the_confirmation_to_the_warehouse
            fail: "`+strings.Repeat("Context. ", 100)+`The cause."
            on_failure: {when: [timeout, network, unavailable, rate_limited], then: fail}`)
	b := openTab(t, s.start("main", `{"country": "FR"}`, "failed").URL)
	b.see(".label", condition)
	b.seeWhole(".label, .node, .node b, #writes ul, #outcome .message")
	b.see("#outcome", "…", "The cause.")
	b.photograph("inspector-long")
	b.click("Show the whole message")
	b.lacks("#outcome", "…")
	b.click("Show 2 more")
	b.count("#writes li", 8)
	b.click("route_by_country")
	b.see("#step", condition, "otherwise Taken")
}

func TestKeepingOnesPlaceAmongItems(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/send/c3", 404, "")
	b := openTab(t, s.start("notify", customers(25), "succeeded").URL)
	b.click("All items")
	b.count("#items li", 20)
	b.click("Next")
	b.click("customers[12].send")
	b.see("#step-title", "customers[12].send")
	b.stepBack()
	b.see("#items", "Page 2", "customers[12].send")
	b.until("be back at the item's row", `() => {
		const {top} = document.activeElement.getBoundingClientRect();
		return document.activeElement.matches("#items a") && document.activeElement.innerText === "customers[12].send" && top >= 0 && top < innerHeight;
	}`)

	b.fill("Go to item", "24")
	b.see(".frame", "item 24")
	b.see(".node.is-succeeded", "send")

	b.onAPhone()
	b.click("stamp")
	b.see("#step-title", "customers[24].stamp")
	b.until("see the panel without scrolling", `() => {
		const {top} = all("#step-title")[0].getBoundingClientRect();
		return top >= 0 && top < innerHeight - 150 && document.activeElement.id === "step-title";
	}`)
}

func TestTheNextGateDoesNotSlipUnderThePointer(t *testing.T) {
	t.Parallel()
	s := serveMain(t, `steps: [{id: each, foreach: {items: [first, second], steps: [{id: ask, gate: {prompt: "Pay the ${{ item }}"}}]}}]`)
	run := s.begin("main", `{}`)
	s.await("both gates", func() bool { return len(s.approvals()) == 2 })
	oldest, other := s.approvals()[0], s.approvals()[1]
	b := openTab(t, run.URL)
	b.see("#next", oldest.Prompt)
	b.rest("#next .primary")
	s.call("POST", "/v1/approvals/"+oldest.ID, `{"approve": true}`)
	b.see("#next", oldest.Prompt, "No longer open")
	b.rest("h1")
	b.see("#next", other.Prompt, "Approve")
}
