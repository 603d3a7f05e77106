package parse_test

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/shared/workflow"
)

func TestAFallbackThatWritesTakesNoDoubt(t *testing.T) {
	const post, get = `http: {method: POST, url: "https://a.example"}`, `http: {url: "https://a.example"}`
	for edge, want := range map[string]bool{
		`steps: [{id: b, ` + post + `}]`:                                                     true,
		`then: end, steps: [{id: b, switch: [{steps: [{id: c, ` + post + `}]}]}]`:            true,
		`steps: [{id: b, email: {from: a@a.example, to: a@a.example, subject: s, text: t}}]`: true,
		`steps: [{id: b, http: {method: "${{ input.m }}", url: "https://a.example"}}]`:       true,
		`steps: [{id: b, call: {workflow: relays}}]`:                                         true,
		`steps: [{id: b, ` + get + `, on_failure: {steps: [{id: c, ` + post + `}]}}]`:        true,
		`when: [retriable, permanent], steps: [{id: b, ` + post + `}]`:                       false,
		`then: fail, steps: [{id: b, ` + post + `}]`:                                         false,
		`steps: [{id: b, ` + get + `}]`:                                                      false,
		`steps: [{id: b, idempotency: safe, ` + post + `}]`:                                  false,
		`steps: [{id: b, call: {workflow: reads}}]`:                                          false,
		`output: 1`: false,
	} {
		plans := readClean(t, files{
			"main.yaml":   `steps: [{id: a, ` + post + `, on_failure: {` + edge + `}}]`,
			"relays.yaml": `steps: [{id: a, call: {workflow: writes}}]`,
			"writes.yaml": `steps: [{id: a, ` + post + `}]`,
			"reads.yaml":  `steps: [{id: a, ` + get + `}]`,
		}.fs()).Plans
		main := plans[slices.IndexFunc(plans, func(p *workflow.Plan) bool { return p.Name == "main" })]
		stored, err := workflow.Decode(main.Encoded())
		if err != nil {
			t.Fatal(err)
		}
		same(t, edge, stored.Step("a").OnFailure[0].NotInDoubt, want)
	}
}
