package scenarios

import (
	"errors"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
)

func from(where string, ask replay.Request) replay.Request {
	ask.From = where
	return ask
}

func withInput(input string) replay.Request { return replay.Request{Input: []byte(input)} }

func TestAnEditThatCouldNeverBeSentIsRefused(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a, body: {zip: 1})}]`)
	w.script("a", 400, 200)
	id := w.run("failed", "").ID
	w.refused(id, edit("a", `{"zip": 2}`), refusal.Invalid, `no setting "zip"`)
	w.refused(id, edit("a", `{"url": null}`), refusal.Invalid, "removes url")
	w.replay(id, "succeeded", edit("a", `{"body": null, "form": {"zip": 2}}`))
	w.same(w.seen["a"][1].body, "zip=2")
}

func TestAReadThatBecomesAWriteBringsNoDoubt(t *testing.T) {
	w := open(t, `steps: [{id: a, GET(a), retry: {attempts: 1}}]`)
	w.script("a", 503, 400, 200)
	id := w.run("failed", "").ID
	w.redefine("main", "GET(a)", "POST(a), idempotency: none")
	cause := w.replay(id, "failed", onLatest).Error
	w.same(list(cause.Category, cause.InDoubt), `["bad_request", false]`)
	w.replay(id, "succeeded", fromFailure)
}

func TestAReplayDoesNotBeginPastStepsThatAnEndLeftOut(t *testing.T) {
	w := open(t, `steps: [{id: a, fail: no, on_failure: {then: end}}, {id: b, POST(b)}, {id: c, POST(c)}]`)
	id := w.run("succeeded", "").ID
	w.refused(id, from("c", fromFailure), refusal.Invalid, "b, before it, is not finished")
	w.replay(id, "succeeded", from("b", fromFailure))
	w.same(w.counts("b", "c"), `[1, 1]`)
}

func TestAnotherRunsSuccessMakesALateReplayNoRepeat(t *testing.T) {
	w := open(t, businessKey)
	w.script("pay", 500, 500, body("paid"))
	id := w.run("failed", `{"order": 1}`).ID
	w.run("succeeded", `{"order": 1}`)
	w.Clock.Advance(25 * time.Hour)
	w.same(list(w.replay(id, "succeeded", fromFailure).Output, w.counts("pay")), `["paid", [3]]`)
}

func TestItemsKeepTheirKeysWhenTheForeachGetsAnotherKey(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: each, foreach: {items: "${{ input }}", concurrency: 1, steps: [{id: a, POST(a)}]}}]`)
	id := w.run("succeeded", `[{"id": 1}, {"id": 2}]`).ID
	w.redefine("main", "items:", `key: "${{ item.id }}", items:`)
	w.replay(id, "succeeded", replay.Request{From: "start", Definition: "latest", Input: []byte(`[{"id": 2, "more": true}, {"id": 1}]`)})
	w.same(w.keys("a"), "abba")
}

func TestAnUndoThatIsResolvedAsAppliedHasUndoneItsTarget(t *testing.T) {
	const text = `
steps:
  - {id: reserve, POST(reserve), idempotency: {key: "${{ run.id }}"}}
  - {id: charge, POST(charge), on_failure: {steps: [{id: release, POST(release), undoes: reserve, idempotency: none}], then: fail}}`
	held := func() (*world, string) {
		w := open(t, text)
		w.script("charge", 402)
		w.script("release", lost, 200)
		return w, w.run("failed", "").ID
	}
	w, id := held()
	w.replay(id, "failed", from("start", resolve("release", true, "")))
	w.same(list(w.keys("reserve"), w.counts("release")), `["ab", [2]]`)

	w, id = held()
	w.refused(id, from("charge", resolve("release", true, "")), refusal.Invalid, "was undone")
	w.replay(id, "failed", resolve("release", true, ""))
	w.same(list(w.counts("reserve", "charge", "release"), w.steps(id)["reserve"].Status), `[[1, 1, 1], "undone"]`)
}

func TestAPreviewListsWhatIsInsideAnAbsorbedContainer(t *testing.T) {
	w := open(t, `steps: [{id: s, switch: [{steps: [{id: a, POST(a)}, {id: b, fail: no}]}], on_failure: {output: 0}}, {id: z, fail: no}]`)
	w.same(w.preview(w.run("failed", "").ID, fromFailure).Reuse, `["s", "a", "b"]`)
}

func TestAPreviewKnowsOfTheAttemptInFlight(t *testing.T) {
	w := open(t, `{timeout: 5s, steps: [{id: a, POST(a)}]}`)
	w.script("a", slow{20 * time.Second, 200})
	id := w.run("failed", "").ID
	w.same(errors.Is(w.preview(id, fromFailure).Refusal(), replay.ErrInFlight), "true")
	w.pass(time.Minute)
	w.must(w.preview(id, fromFailure).Refusal())
}

func TestAHandlerHearsOfTheAttemptsBehindAResumedPath(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: a, POST(a), on_failure: {steps: [{id: b, POST(b)}], then: fail}}]}`,
		"alert", `steps: [{id: page, POST(page, body: ["${{ input.error.step }}", "${{ input.error.attempts }}"])}]`)
	w.script("a", 503)
	w.script("b", 400, 200)
	w.replay(w.run("failed", "").ID, "failed", fromFailure)
	w.pass(time.Minute)
	w.same(w.bodies("page"), `[["b", 1], ["a", 3]]`)
}

func TestACalledWriteWhoseKeyLapsesOnTheWayTakesNoFallback(t *testing.T) {
	w := open(t, `steps: [{id: nap, wait: 20h}, {id: sub, call: {workflow: child}, on_failure: {steps: [{id: other, POST(other)}]}}]`,
		"child", `steps: [{id: a, POST(a), idempotency: {window: 1h}}]`)
	cause := w.replay(w.run("succeeded", "").ID, "failed", fromStart).Error
	w.same(list(cause.Category, cause.InDoubt, w.counts("a", "other")), `["unknown_outcome", true, [1, 0]]`)
}

func TestWarningsReachConditionsListsAndLoopsOnAPath(t *testing.T) {
	w := open(t, `
steps:
  - {id: reserve, POST(reserve)}
  - {id: each, foreach: {items: "${{ steps.reserve.output.body }}", steps: [{id: a, POST(a, body: "${{ item }}")}]}}
  - {id: audit, if: "${{ steps.reserve.output.status == 200 }}", POST(audit)}
  - id: charge
    POST(charge)
    on_failure:
      steps: [{id: release, POST(release), undoes: reserve}, {id: all, foreach: {items: [1], steps: [{id: sorry, POST(sorry)}]}}]
      then: fail`)
	w.script("reserve", body([]any{1}))
	w.script("charge", 402)
	w.same(w.preview(w.run("failed", "").ID, fromFailure).Warnings, `[
		"The list of each is reused, but it read reserve, which will run again.",
		"audit is reused, but it read reserve, which will run again.",
		"all[0].sorry is a write on the failure path of charge, and undoes nothing. Its effect stays when charge runs again."]`)
}

func TestADoubtInAnAbsorbedCallCanBeResolved(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: sub, call: {workflow: child}, on_failure: {when: [in_doubt], output: 0}}, {id: z, POST(z)}]`,
		"child", `steps: [{id: wire, POST(wire), idempotency: none}]`)
	w.script("wire", lost, 200)
	w.script("z", 400, 200)
	id := w.run("failed", "").ID
	w.refused(id, resolve("sub/nowhere", false, ""), refusal.Invalid, "no step")
	w.replay(id, "succeeded", resolve("sub/wire", false, ""))
	w.same(w.counts("wire"), `[1]`)
	w.replay(id, "succeeded", fromStart)
	w.same(w.counts("wire"), `[2]`)
}

func TestAReplayFromASkippedStepKeepsTheOutput(t *testing.T) {
	w := open(t, `steps: [{id: a, set: 1}, {id: b, if: "${{ false }}", set: 2}]`)
	w.same(w.replay(w.run("succeeded", "").ID, "succeeded", from("b", fromFailure)).Output, "1")
}

func TestAHandlerThatAReplayOvertakesLeavesNoLetter(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: a, POST(a)}]}`, "alert", `steps: [{id: nap, wait: 1m}, {id: keep, dead_letter: {reason: look}}]`)
	w.script("a", 400, 200)
	w.replay(w.run("failed", "").ID, "succeeded", fromFailure)
	w.pass(time.Hour)
	w.same(list(w.runsOf("alert")[0].Status(), w.letters()), `["succeeded", []]`)
}

func TestTheLatestDefinitionMayChangeWhatAnAbsorbedEdgeDoesNext(t *testing.T) {
	for _, c := range []struct{ was, is, counts string }{
		{"end", "continue", `[1, 1, 1]`},
		{"continue", "end", `[1, 1, 1]`},
		{"end", "fail", `[2, 0, 1]`},
	} {
		t.Run(c.was+" to "+c.is, func(t *testing.T) {
			w := open(t, `steps: [{id: a, POST(a), on_failure: {steps: [{id: note, log: hi}], then: `+c.was+`}}, {id: b, POST(b)}]`)
			w.script("a", 402, 200)
			id := w.run("succeeded", "").ID
			w.redefine("main", "hi}], then: "+c.was, "hi}, {id: tell, POST(tell)}], then: "+c.is)
			w.replay(id, "succeeded", onLatest)
			w.same(w.counts("a", "tell", "b"), c.counts)
		})
	}
}
