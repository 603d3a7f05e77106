package scenarios

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
)

func TestAKeyInDoubtIsNotSentPastItsWindow(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a), idempotency: {window: 1h}, retry: {attempts: 3, delay: 40m, multiplier: 1}}]`)
	w.script("a", 500, 500, 200)
	run := w.run("failed", "")
	w.same(list(run.Error.Category, w.statuses(run.ID), w.counts("a")), `["unknown_outcome", "a unknown", [2]]`)
	w.refused(run.ID, replay.Request{AllowRepeats: true}, refusal.Conflict, "resolve")
	w.replay(run.ID, "succeeded", resolve("a", false, ""))
	w.same(w.keys("a"), "aab")
}

func TestALateReplayOfADoubtIsARepeat(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: a, POST(a), retry: {attempts: 1}}]`)
	w.script("a", 500, 200)
	id := w.run("failed", "").ID
	w.same(w.preview(id, fromFailure).Repeats, `[]`)
	w.Clock.Advance(25 * time.Hour)
	w.same(list(w.preview(id, fromFailure).Repeats, w.preview(id, resolve("a", false, "")).Repeats), `[["a"], []]`)
	w.refused(id, fromFailure, refusal.Conflict, "allow_repeats")
	w.replay(id, "succeeded", replay.Request{AllowRepeats: true})
	w.same(w.keys("a"), "aa")
}

func TestARefusalAfterASuccessIsInDoubt(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: a, POST(a)}]`)
	w.script("a", 200, 422, 200)
	id := w.run("succeeded", "").ID
	w.same(w.replay(id, "failed", fromStart).Error.InDoubt, "true")
	w.replay(id, "succeeded", fromFailure)
	w.same(w.keys("a"), "aaa")
}

func TestACheckSettlesEvenTheLastAttempt(t *testing.T) {
	for answer, want := range map[int]string{
		200: `["succeeded", null]`, 404: `["failed", ["unavailable", false]]`,
		410: `["failed", ["unknown_outcome", true]]`, 500: `["failed", ["unknown_outcome", true]]`,
	} {
		w := open(t, `steps: [{id: a, POST(a), retry: {attempts: 1, delay: 1m, jitter: none}, idempotency: {mode: none, check: {url: "UP/check/${{ step.key }}"}}}]`)
		w.script("a", 502)
		w.script("check", answer)
		id := w.start("")
		w.Clock.RunUntilIdle()
		run := w.get(id)
		var cause any
		if run.Error != nil {
			cause = list(run.Error.Category, run.Error.InDoubt)
		}
		w.same(list(run.Status, cause), want)
		w.same(list(w.counts("a", "check"), w.seen["check"][0].at.Sub(w.seen["a"][0].at).Seconds()), `[[1, 1], 60]`)
	}
}

func TestAnUnknownOutcomeTakesAnEdgeOnlyByName(t *testing.T) {
	w := open(t, `
steps:
  - {id: a, POST(a), idempotency: none, on_failure: [{output: any}, {when: [unknown_outcome], output: named}]}
  - {id: b, POST(b, body: ["${{ steps.a.output }}", "${{ steps.a.status }}"])}`)
	w.script("a", lost)
	w.script("b", 400, 200)
	id := w.run("failed", "").ID
	w.replay(id, "succeeded", fromFailure)
	w.same(list(w.bodies("b")[1], w.counts("a"), w.letters()), `[["named", "unknown"], [1], ["a"]]`)
	w.refused(id, fromStart, refusal.Conflict, "resolve")
}

const businessKey = `
steps:
  - {id: pay, POST(pay), retry: {attempts: 2, delay: 10m}, idempotency: {mode: key, key: "${{ input.order }}", ttl: 3d}}
  - {id: ship, POST(ship), on_failure: {steps: [{id: refund, POST(refund), undoes: pay}], then: fail}}
output: ${{ steps.pay.output.body }}`

func TestABusinessKeyIsSharedUntilItLapses(t *testing.T) {
	w := open(t, trustsKeys+businessKey)
	w.script("pay", 429, body(1), body(2), body(3))
	first, second := w.start(`{"order": 7}`), w.start(`{"order": "7"}`)
	w.same(list(w.reach(second, "succeeded").Output, w.reach(first, "succeeded").Output), `[1, 1]`)
	w.same(w.run("succeeded", `{"order": 8}`).Output, "2")
	w.same(w.preview(first, fromStart).Repeats, `[]`)
	w.Clock.Advance(73 * time.Hour)
	w.same(w.preview(first, fromStart).Repeats, `["pay", "ship"]`)
	w.same(list(w.run("succeeded", `{"order": 7}`).Output, w.keys("pay")), `[3, "aabc"]`)
	w.same(w.run("failed", `{"order": ""}`).Error.Category, "expression")
}

func TestABusinessKeyForgetsRefusalsAndUndosButNotDoubts(t *testing.T) {
	w := open(t, businessKey)
	w.script("pay", 402, 500, 500, 200)
	w.script("ship", 400, 200)
	for range 3 {
		w.run("failed", `{"order": 1}`)
	}
	w.run("succeeded", `{"order": 1}`)
	w.same(w.keys("pay"), "abbbc")
}

func TestADoubtWithoutAKeyHoldsOtherRunsUntilItIsResolved(t *testing.T) {
	for _, applied := range []bool{true, false} {
		w := open(t, strings.Replace(businessKey, "mode: key", "mode: none", 1))
		w.script("pay", lost, body("sent"))
		first, second := w.run("failed", `{"order": 1}`), w.run("failed", `{"order": 1}`)
		w.same(list(second.Error.Category, w.counts("pay")), `["unknown_outcome", [1]]`)
		output, want := "", `["sent", "sent", [2]]`
		if applied {
			output, want = `{"body": "found"}`, `["found", "found", [1]]`
		}
		w.same(list(w.replay(first.ID, "succeeded", resolve("pay", applied, output)).Output, w.run("succeeded", `{"order": 1}`).Output, w.counts("pay")), want)
	}
}

func TestTheKeyInAFieldFollowsTheKeyThatIsSent(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a, body: {ref: "${{ step.key }}"})}]`)
	w.script("a", 400, 200)
	id := w.run("failed", "").ID
	w.replay(id, "succeeded", fromFailure)
	for _, r := range w.seen["a"] {
		w.same(json.RawMessage(r.body), `{"ref": "`+r.key+`"}`)
	}
	step := w.steps(id)["a"]
	w.same(list(w.keys("a"), strings.Contains(string(step.Input), string(step.Key))), `["ab", true]`)
}

func TestMemoryKeepsValuesForTheirTime(t *testing.T) {
	w := open(t, `steps: [{id: m, memory: {op: "${{ input.op }}", key: k, value: "${{ input.v }}", ttl: 1h}}]`)
	first := w.run("succeeded", `{"op": "add", "v": 1.10}`)
	w.same(first.Output, `{"added": true, "value": 1.10}`)
	w.same(w.run("succeeded", `{"op": "add", "v": 2}`).Output, `{"added": false, "value": 1.10}`)
	w.same(w.replay(first.ID, "succeeded", fromStart).Output, `{"added": true, "value": 1.10}`)
	w.Clock.Advance(time.Hour)
	w.same(w.run("succeeded", `{"op": "get"}`).Output, `{"value": null}`)
	w.same(w.run("succeeded", `{"op": "set", "v": [3]}`).Output, `{"value": [3]}`)
	w.run("succeeded", `{"op": "delete"}`)
	w.same(w.run("succeeded", `{"op": "get"}`).Output, `{"value": null}`)
	w.same(w.run("failed", `{"op": "set", "v": "`+strings.Repeat("x", 256<<10)+`"}`).Error.Category, "too_large")
}
