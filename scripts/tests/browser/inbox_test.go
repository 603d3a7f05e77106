package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestApprove(t *testing.T) {
	t.Parallel()
	s := serve(t)
	run := s.start("refund", `{"order": "A-1"}`, "waiting")
	b := openTab(t, s.url+"/approvals")
	b.fill("Comment (optional)", "The parcel")

	// A live update must leave the typing where it is.
	s.start("refund", `{"order": "A-2"}`, "waiting")
	b.see(".approval", "Refund order A-2?")
	b.press(" is lost" + kb.Tab + kb.Tab + kb.Enter)
	b.see(".notice", "Approved “Refund order A-1?” (refund › review)")
	b.count(".approval:not(.gone)", 1)

	b.visit(run.URL)
	b.see("#run-status", "Succeeded")
	if sent := s.shop.got(t, "/refund", 1)[0].body; sent != `{"comment":"The parcel is lost"}` {
		t.Errorf("the refund sent %s", sent)
	}
}

func TestRejectFromTheInspector(t *testing.T) {
	t.Parallel()
	s := serve(t)
	b := openTab(t, s.start("refund", `{"order": "A-1"}`, "waiting").URL)
	b.see("#next", "Refund order A-1?")
	b.click("Reject")
	b.see("#outcome", "review failed", "rejected")
	s.shop.got(t, "/refund", 0)
}

func TestCancel(t *testing.T) {
	t.Parallel()
	s := serve(t)
	b := openTab(t, s.start("refund", `{"order": "A-1"}`, "waiting").URL)
	b.click("Cancel run")
	b.see("dialog", "Cancel this run?")
	b.press(kb.Escape)
	b.until("get the focus back", `() => !document.querySelector("dialog") && document.activeElement.innerText.includes("Cancel run")`)
	b.see("#run-status", "Waiting")

	b.press(kb.Enter)
	b.click("Cancel the run")
	b.see("#outcome", "Cancelled by local")
	b.click("Approvals")
	b.see("main", "Nothing to decide")
}

func TestCancelDuringABackOff(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.change("checkout.yaml", "delay: 1s", "delay: 30m")
	s.shop.answer("/charge", 503, "")
	s.call("POST", "/v1/workflows/checkout/runs", order)
	b := openTab(t, s.url)
	b.click("checkout")
	b.see("#outcome", "charge tries again in")
	b.see("#step", "Next attempt in")

	b.click("Cancel run")
	b.click("Cancel the run")
	b.see(".node.is-cancelled", "charge")
	b.see("#writes", "In doubt charge", "Applied reserve")
	s.shop.mend("/charge")
	b.click("Replay from the failure")
	b.see("#run-status", "Succeeded")
	s.shop.got(t, "/charge", 2)
}

// customers is the input of the notify workflow: c0, c1 and so on.
func customers(count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf(`"c%d"`, i)
	}
	return `{"customers": [` + strings.Join(names, ",") + `]}`
}

func TestItemsOfAForeach(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/send/c31", 404, `{"error": "no such customer"}`)
	b := openTab(t, s.start("notify", customers(45), "succeeded").URL)
	b.see("#items", "45 items", "44 succeeded", "1 failed", "customers[31].send")
	b.count("#items li", 1)
	b.see("#writes", "Applied customers[31].stamp", "Not applied customers[31].send", "44 of 45 items done")
	b.see("[data-preview=reuse]", "customers[…].send × 44")

	b.click("All items")
	b.count("#items li", 20)
	b.click("Next")
	b.see("#items", "Page 2", "customers[10].send")
	b.fill("Go to item", "44")
	b.click("customers[44].send")
	b.see("#step", "customers[44].send Succeeded", "/send/c44")
	b.see(".frame", "item 44")
	b.see(".node.is-succeeded[aria-pressed=true]", "send")
}

func TestDeadLetters(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/send/c1", 404, "")
	s.shop.answer("/send/c2", 404, "")
	s.start("notify", customers(4), "succeeded")
	b := openTab(t, s.url+"/dead-letters")
	b.count(".letter", 2)

	s.shop.mend("/send/c1")
	b.click("Replay the run")
	b.see("dialog [data-preview=run]", "customers[1].send", "customers[2].send")
	b.click("Replay")
	b.count(".letter", 1)
	b.see(".letter", "customers[2]")
	s.shop.got(t, "/send/c0", 1)

	b.click("Dismiss")
	b.click("Dismiss it")
	b.see("main", "No dead letters")
}

func TestALostAnswerToADecision(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.start("refund", `{"order": "A-1"}`, "waiting")
	b := openTab(t, s.url+"/approvals")
	b.until("lose one request, and then the answers", `() => {
		const real = fetch;
		let posts = 0;
		window.fetch = async (address, options) => {
			if (options?.method !== "POST") return real(address, options);
			if (posts++ > 0) await real(address, options);
			throw new TypeError("lost");
		};
		return true;
	}`)
	b.click("Approve")
	b.see(".notice", "Refund order A-1?", "The gate is still open")
	b.count("[aria-busy=true]", 0)
	b.click("Approve")
	b.see(".notice", "Refund order A-1?", "The gate is now approved")
}

func TestManyDeadLetters(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.startMany(2, "audit", `{"order": "A-1"}`)
	s.startMany(25, "audit", `{"order": "A-2"}`)
	b := openTab(t, s.url+"/dead-letters")
	b.click("Next")
	b.see(".letter", "Run ", "order:A-1")
	b.click("All on this page")
	b.click("Dismiss the chosen")
	b.see("dialog", "Dismiss 2 dead letters?")
	b.click("Dismiss them")
	b.click("Go to the first page")
	b.count(".letter", 25)
	b.fill("Label", "order:A-1")
	b.see("main", "No dead letter matches")

	s.shop.answer("/send/c1", 404, "")
	s.shop.answer("/send/c2", 404, "")
	s.startMany(2, "notify", customers(3))
	s.shop.mend("/send/c1")
	s.shop.mend("/send/c2")
	b.click("Show all dead letters")
	b.choose("Workflow", "notify")
	b.count(".letter", 4)
	b.click("All on this page")
	b.click("Replay their runs")
	b.click("Replay 2 runs")
	b.see(".notice", "Started 2 replays")
	b.see("main", "No dead letter matches")
	s.shop.got(t, "/send/c0", 2)
}
