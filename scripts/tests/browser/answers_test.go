package browser

import (
	"fmt"
	"testing"
)

// workflows start runs whose three answers a step's status alone would get wrong.
var workflows = map[string]string{
	"optional": `
steps:
  - {id: pay, if: "${{ input.pay }}", http: {method: POST, url: "${{ vars.SHOP }}/pay"}, idempotency: none}`,
	"branching": `
steps:
  - id: route
    switch:
      - if: ${{ true }}
        steps:
          - {id: lookup, fail: no account}
          - {id: wire, http: {method: POST, url: "${{ vars.SHOP }}/wire"}}
      - steps: [{id: other, log: not taken}]`,
	"absorbing": `
steps:
  - id: each
    foreach:
      items: [up, down]
      steps:
        - id: send
          http: {method: POST, url: "${{ vars.SHOP }}/${{ item }}"}
          retry: {attempts: 1}
          on_failure: {then: continue}`,
	"calling": `
steps:
  - id: lists
    foreach:
      items: [1]
      steps: [{id: list, call: {workflow: notify, input: {customers: [gone]}}}]`,
	"slow": `
timeout: 1s
steps: [{id: nap, wait: 1h}]`,
	"ordering": `
steps: [{id: place, call: {workflow: checkout, input: "${{ input }}"}}]`,
	"asking": `
steps: [{id: ask, call: {workflow: refund, input: {order: A-9}}}]`,
}

func TestTheThreeAnswers(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	for name, text := range workflows {
		s.write(name+".yaml", text)
	}
	s.listen("")
	b := openTab(t, s.url)

	// A write stays applied when a later execution skips it, and a repeat is told.
	run := s.start("optional", `{"pay": true}`, "succeeded")
	for _, pay := range []bool{true, false} {
		s.call("POST", "/v1/runs/"+run.ID+"/replay?wait=20s", fmt.Sprintf(`{"from": "start", "allow_repeats": true, "input": {"pay": %t}}`, pay))
	}
	b.visit(run.URL)
	b.see(".node.is-skipped", "pay")
	b.see("#writes", "Applied pay", "succeeded 2 times, with no key")

	b.visit(s.start("branching", `{}`, "failed").URL)
	b.see("[data-preview=unreached]", "wire")
	b.count("[data-preview=unreached] .chip", 1)

	// A replay that resumes a compensation does not get to the steps after it.
	s.shop.answer("/charge", 402, "")
	s.shop.answer("/release", 400, "")
	b.visit(s.start("checkout", order, "failed").URL)
	b.see("#outcome", "release failed", "failure path of charge", "402")
	b.see("#next", "finishes the failure path of charge")
	b.count("[data-preview=unreached]", 0)
	s.shop.mend("/charge")

	s.shop.answer("/down", 503, "")
	b.visit(s.start("absorbing", `{}`, "succeeded").URL)
	b.see("#outcome", "not in every part", "each[1].send failed")
	b.click("1 open dead letter")
	b.see("#record .letter", "May have been applied")

	s.shop.answer("/send/gone", 404, "")
	b.visit(s.start("calling", `{}`, "succeeded").URL)
	b.see("#outcome", "not in every part")
	b.see("[data-preview=run]", "lists[0].list/customers[0].send")

	b.visit(s.start("slow", `{}`, "failed").URL)
	b.see("#outcome", "The run timed out at nap")

	b.visit(s.start("ordering", `{}`, "failed").URL)
	b.click("Edit first")
	b.click("Edit the input of place")
	b.fill("JSON of the input of place", order)
	b.click("Replay")
	b.see("#outcome", "Succeeded after 1 replay", "No failure is outstanding")

	s.call("POST", "/v1/workflows/asking/runs", `{}`)
	b.visit(s.url + "/?workflow=asking")
	b.click("asking")
	b.see("#next", "Refund order A-9?")
	b.click("Approve")
	b.see("#run-status", "Succeeded")
}
