package browser

import (
	"strings"
	"testing"
)

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `<b id=marked>A&amp;B</b>`
	s := serve(t)
	s.shop.answer("/charge", 400, markup)
	failed := s.start("checkout", `{"order": "`+markup+`", "amount": 1}`, "failed")
	s.start("refund", `{"order": "`+markup+`"}`, "waiting")

	b := openTab(t, failed.URL)
	b.see("#outcome", markup)
	b.click("Input and output")
	b.see("#record", markup)
	b.count("#marked", 0)
	for _, section := range []string{"Runs", "Approvals"} {
		b.click(section)
		b.see("main .groups, main .approval", markup)
		b.count("#marked", 0)
	}
}

func TestLargeValuesLoadOnDemand(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/reserve", 200, `{"id": 98765432109876543210, "padding": "`+strings.Repeat("x", 400<<10)+`"}`)
	run := s.start("checkout", `{"order": "A-1", "amount": 1, "$ref": "/v1/workflows"}`, "succeeded")

	b := openTab(t, run.URL+"?step=reserve")
	b.click("Load 400 KiB")
	b.see("#step", `"id": 98765432109876543210`, "The first 20,000 of")

	// A user's own $ref is shown, not followed.
	b.click("Input and output")
	b.click("Load")
	b.see("#record", `"$ref": "/v1/workflows"`)
}

func TestEmptyAndErrorStates(t *testing.T) {
	t.Parallel()
	s := serve(t)
	b := openTab(t, s.url+"/runs/nothing")
	b.see("h1", "No such run")
	b.visit(s.url + "/workflows/nothing")
	b.see("h1", "No such workflow")
	b.visit(s.url + "/nothing")
	b.see("h1", "No such page")
	b.visit(s.url + "/?since=yesterday-ish")
	b.see("[role=alert]", "yesterday-ish")
	b.visit(s.url)
	b.see("main", "No runs yet")

	s.start("payout", `{}`, "succeeded")
	b.see(".runs", "payout")
	s.stop()
	b.see("main", "Not updating", "The server cannot be reached", "payout")
}
