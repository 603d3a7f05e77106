package parse_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/workflow"
)

func TestModesWithAndWithoutTrustInKeys(t *testing.T) {
	request := func(method string) string { return `http: {method: "` + method + `", url: "https://a.example"}` }
	// Each value is the mode and that of writes: by default, and then under `idempotency: key`.
	for step, want := range map[string][4]workflow.Mode{
		request("GET"):                                                     {"safe", "careful", "safe", "key"},
		request("GET") + ", idempotency: safe":                             {"safe", "careful", "safe", "key"},
		request("put"):                                                     {"key", "careful", "key", "key"},
		request("DELETE"):                                                  {"key", "careful", "key", "key"},
		request("POST"):                                                    {"careful", "careful", "key", "key"},
		request("PATCH"):                                                   {"careful", "careful", "key", "key"},
		request("${{ input.m }}"):                                          {"by_method", "careful", "by_method", "key"},
		request("POST") + ", idempotency: safe":                            {"safe", "", "safe", ""},
		request("POST") + ", idempotency: none":                            {"none", "", "none", ""},
		request("PUT") + ", idempotency: careful":                          {"careful", "", "careful", ""},
		request("POST") + ", idempotency: {header: K}":                     {"key", "key", "key", "key"},
		request("POST") + ", idempotency: {window: 1h}":                    {"key", "key", "key", "key"},
		request("POST") + ", idempotency: {mode: careful, header: K}":      {"careful", "", "careful", ""},
		request("POST") + `, idempotency: {key: "${{ input.a }}"}`:         {"careful", "careful", "key", "key"},
		"lambda: {function: f}":                                            {"careful", "", "key", ""},
		"uses: resize":                                                     {"careful", "", "key", ""},
		"uses: resize, idempotency: {window: 1h}":                          {"key", "", "key", ""},
		"email: {from: a@a.example, to: a@a.example, subject: s, text: t}": {"none", "", "none", ""},
		"dead_letter: {reason: r}":                                         {"safe", "", "safe", ""},
	} {
		steps := "steps: [{id: a, " + step + "}]"
		plain := planOf(t, steps).Step("a").Action.Idempotency
		trusting := planOf(t, "defaults: {idempotency: key}\n"+steps).Step("a").Action.Idempotency
		same(t, step, [4]workflow.Mode{plain.Mode, plain.Writes, trusting.Mode, trusting.Writes}, want)
	}
}

func TestAWorkflowMayTakeBackThePlatformsTrustInKeys(t *testing.T) {
	const steps = "steps: [{id: a, lambda: {function: f}}]"
	plans := readClean(t, files{
		"reprise.yaml": "defaults: {idempotency: key}", "a.yaml": steps, "b.yaml": "defaults: {idempotency: careful}\n" + steps,
	}.fs()).Plans
	same(t, "inherited", plans[0].Step("a").Action.Idempotency.Mode, workflow.ModeKey)
	same(t, "taken back", plans[1].Step("a").Action.Idempotency.Mode, workflow.ModeCareful)
}

func TestAKeyMustBeTheSameEachTime(t *testing.T) {
	for _, place := range []string{
		`steps: [{id: a, lambda: {function: f}, idempotency: {key: "KEY"}}]`,
		`steps: [{id: a, lambda: {function: f}, idempotency: {key: [order, "KEY"]}}]`,
		`steps: [{id: a, foreach: {items: [1], key: "KEY", steps: [{id: b, log: x}]}}]`,
		`{triggers: [{webhook: {public: true, dedupe: "KEY"}}], steps: [{id: a, log: x}]}`,
	} {
		for key, refused := range map[string]bool{"${{ uuid() }}": true, "${{ input.id }}-${{ now() }}": true, "${{ input.now }}": false} {
			text := strings.Replace(place, "KEY", key, 1)
			problems := read(t, files{"main.yaml": text}.fs()).Problems
			same(t, text, problems.HasErrors(), refused)
			same(t, text, strings.Contains(headings(problems), "calls now() or uuid()"), refused)
		}
	}
}

func TestAKeyThatLacksItsBracesIsAnError(t *testing.T) {
	for _, place := range []string{
		`{concurrency: {key: "KEY"}, steps: [{id: a, log: x}]}`,
		`steps: [{id: a, await: {event: e, key: "KEY"}}]`,
		`steps: [{id: a, emit: {event: e, key: "KEY"}}]`,
	} {
		for key, refused := range map[string]bool{"input.id": true, "steps.a.output[0]": true, "${{ input.id }}": false, "nightly.sync": false} {
			text := strings.Replace(place, "KEY", key, 1)
			same(t, text, strings.Contains(headings(read(t, files{"main.yaml": text}.fs()).Problems), "is the fixed text"), refused)
		}
	}
}
