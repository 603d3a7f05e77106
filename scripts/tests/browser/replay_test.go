package browser

import (
	"fmt"
	"strings"
	"testing"
)

const order = `{"order": "A-1042", "amount": 19.90}`

func TestFindInspectAndReplay(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.start("checkout", order, "succeeded")
	s.shop.answer("/charge", 503, `{"error": "the card network is down"}`)
	run := s.start("checkout", order, "failed")

	b := openTab(t, s.url)
	b.choose("Workflow", "checkout")
	b.choose("Status", "Failed")
	b.choose("Started", "Last hour")
	b.at(s.url + "/?workflow=checkout&status=failed&last=1h")
	b.visit(s.url + "/?workflow=checkout&status=failed&last=1h")
	b.count(".runs tbody tr", 1)
	b.see("#failures", "1 run", "checkout › charge", "unavailable")
	b.click("checkout " + run.ID[len(run.ID)-8:])
	b.at(run.URL)

	b.see("#outcome", "charge failed after 3 attempts", "unavailable · 503", "Looks transient", "the card network is down")
	b.see("#writes", "In doubt charge", "Applied reserve")
	b.see("[data-preview=reuse]", "reserve")
	b.see("[data-preview=run]", "charge")
	b.see("[data-preview=unreached]", "fulfil", "done")
	b.see(".node.is-failed[aria-pressed=true]", "charge")
	b.see(".node.is-unreached", "ship")
	b.see("#step", "Attempt 1", "Waited", "Attempt 3", `"amount": 19.90`)

	s.shop.mend("/charge")
	b.click("Replay from the failure")
	b.see("#run-status", "Succeeded")
	b.see("#step", "as execution 2", "Attempt 4 succeeded")
	b.see("#record", "Order A-1042 is on its way")
	s.shop.got(t, "/reserve", 2)
	if charges := s.shop.got(t, "/charge", 5); charges[4].key != charges[1].key {
		t.Errorf("the replay changed the key: %v", charges)
	}

	b.click("Executions")
	b.see("#record", "Execution 2 Succeeded", "From the failure, by local", "Execution 1 Failed")
	b.click("Error handler's run")
	b.see("h1", "page-oncall")
	b.click("a failed run")
	b.at(run.URL)
}

func TestEditAndReplay(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/charge", 400, `{"error": "unknown currency"}`)
	b := openTab(t, s.start("checkout", `{"order": "A-1", "amount": 12345678901234567890.10}`, "failed").URL)
	b.see("#outcome", "Needs a change")
	b.see("#writes", "Not applied charge")

	b.click("Edit first")
	b.click("Edit the input of charge")
	const field = "JSON of the input of charge"
	recorded := b.valueOf(field)
	b.fill(field, recorded+",")
	b.see("dialog [role=alert]", "The input of charge is not valid JSON")
	b.count("dialog .primary:disabled", 1)
	b.fill(field, strings.Replace(recorded, `"EUR"`, "null", 1))
	b.see("dialog [role=alert]", "cannot set body.currency to null")
	b.fill(field, strings.Replace(recorded, `"EUR"`, `"USD", "account": 9007199254740993`, 1))
	s.shop.mend("/charge")
	b.click("Replay")
	b.see("#run-status", "Succeeded")

	sent := s.shop.got(t, "/charge", 2)[1].body
	for _, want := range []string{`"currency":"USD"`, `"account":9007199254740993`, `"amount":12345678901234567890.10`} {
		if !strings.Contains(sent, want) {
			t.Errorf("the replay sent %s, which lacks %s", sent, want)
		}
	}
}

func TestReplayWithOtherInputAndLatestDefinition(t *testing.T) {
	t.Parallel()
	s := serve(t)
	run := s.start("checkout", order, "succeeded")
	s.change("checkout.yaml", "is on its way", "has left")
	b := openTab(t, run.URL)
	b.click("Replay options")
	b.choose("Start from", "Step done")
	b.click("Latest")
	b.see("dialog", "The workflow has changed")
	b.click("Edit the run's input")
	b.fill("JSON of the run's input", `{"order": "B-7", "amount": 1}`)
	b.see("dialog [data-preview=reuse]", "reserve", "charge")
	b.click("Replay")
	b.see("#record", "Order B-7 has left")
	s.shop.got(t, "/charge", 1)
}

func TestResolveAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/transfer", 504, "")
	b := openTab(t, s.start("payout", `{"amount": 250}`, "failed").URL)
	b.see("#outcome", "transfer has no known outcome", "Needs a decision")
	b.click("Resolve and replay")
	b.see("dialog [data-preview=unresolved]", "transfer")
	b.count(".resolver input", 3) // With no key, it cannot be sent anyway.
	b.count("dialog .primary:disabled", 1)

	b.click("It happened")
	b.see(".resolver", "is not sent again")
	b.choose("Start from", "The start")
	b.see(".resolver", "may happen twice")
	b.choose("Start from", "The failure")
	b.fill("Output of transfer, for later steps (JSON, optional)", `{"reference": "T-77"}`)
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	s.shop.got(t, "/transfer", 1)
	if booked := s.shop.got(t, "/book", 1)[0].body; booked != `{"reference":"T-77"}` {
		t.Errorf("the next step sent %s", booked)
	}
}

func TestResolveInACalledRun(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/rates", 503, "")
	s.shop.answer("/transfer", 504, "")
	b := openTab(t, s.start("settle", `{"amount": 250}`, "failed").URL)
	b.see(".label.when.taken", "on retriable")
	b.see(".label.case.taken", "otherwise")
	b.see("#outcome", "In the called run: pay/transfer")
	b.see("#writes", "Held pay/transfer")
	b.see("[data-preview=unreached]", "pay/book")
	b.click("pay/transfer")
	b.see("h1", "payout")
	b.click("Open the calling run")

	s.shop.mend("/transfer")
	b.click("Resolve and replay")
	b.click("It did not happen")
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	s.shop.got(t, "/transfer", 2)
}

func TestARepeatNeedsLeave(t *testing.T) {
	t.Parallel()
	s := serve(t)
	b := openTab(t, s.start("payout", `{}`, "succeeded").URL)
	b.click("Replay options")
	b.see("dialog [data-preview=repeats]", "transfer")
	b.count("dialog .primary:disabled", 1)
	b.click("Allow 2 writes to happen twice")
	b.click("Replay")
	b.see("#outcome", "Succeeded after 1 replay")
	s.shop.got(t, "/transfer", 2)
}

func TestAReplayOfWhatIsOutOfDateIsRefused(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/charge", 400, "")
	run := s.start("checkout", order, "failed")
	b := openTab(t, run.URL)
	b.click("Edit first")
	b.count("dialog .primary:enabled", 1)

	s.call("POST", "/v1/runs/"+run.ID+"/replay", `{}`)
	b.see("#step", "Attempt 2 bad_request")
	b.see("#run-status", "Failed")
	b.click("Replay")
	b.see("dialog [role=alert]", "xecution")
	s.shop.got(t, "/charge", 2)
}

func TestBulkReplay(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/reserve", 404, "")
	s.start("checkout", order, "failed")
	s.shop.mend("/reserve")
	s.shop.answer("/charge", 401, `{"error": "the key has expired"}`)
	for i := range 4 {
		s.start("checkout", fmt.Sprintf(`{"order": "A-%d", "amount": 5}`, i), "failed")
	}
	s.shop.mend("/charge")

	b := openTab(t, s.url+"/?workflow=checkout")
	b.see("#failures li", "4 runs", "checkout › charge", "auth")
	b.click("Replay all of checkout charge auth")
	b.click("Replay 4 runs")
	b.see("#bulk", "Bulk replay finished", "Started 4 of 4 replays")
	b.see(".totals", "Succeeded 4", "Failed 1")
	b.count("#failures li", 1)
	s.shop.got(t, "/reserve", 5)
	s.shop.got(t, "/charge", 8)
}
