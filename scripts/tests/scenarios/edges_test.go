package scenarios

import "testing"

func TestAJumpSkipsTheStepsBetween(t *testing.T) {
	w := open(t, trustsKeys+`
steps:
  - {id: a, GET(a), on_failure: {then: d}}
  - {id: b, set: 1}
  - {id: c, POST(c)}
  - {id: d, set: "${{ [steps.a.status, steps.b.status, steps.c.output] }}"}
  - {id: e, POST(e, body: "${{ steps.d.output }}")}`)
	w.script("a", 404)
	w.script("e", 400, 200)
	id := w.run("failed", "").ID
	w.replay(id, "succeeded", fromFailure)
	w.same(w.statuses(id), "a failed, b skipped, c skipped, d succeeded, e succeeded")
	w.same(list(w.counts("a", "c"), w.bodies("e")[1]), `[[1, 0], ["failed", "skipped", null]]`)
	w.script("a", 200)
	w.replay(id, "succeeded", from("start", repeating))
	w.same(w.statuses(id), "a succeeded, b succeeded, c succeeded, d succeeded, e succeeded")
}

func TestEndLeavesTheInnermostItemThroughSwitchesAndPaths(t *testing.T) {
	w := open(t, `
steps:
  - id: each
    foreach:
      items: [1, 2]
      steps:
        - id: pick
          switch:
            - if: ${{ item == 1 }}
              steps:
                - id: a
                  fail: first
                  on_failure:
                    steps: [{id: b, fail: second, on_failure: {then: end, output: "${{ error.message }}"}}, {id: never, POST(never)}]
        - {id: last, set: whole}
  - {id: after, POST(after, body: ["${{ steps.each.output.results[0].output }}", "${{ steps.each.output.results[1].output }}"])}`)
	id := w.run("succeeded", "").ID
	w.same(list(w.counts("never"), w.bodies("after")), `[[0], [["second", "whole"]]]`)
	w.same(w.steps(id)["each[0].pick"].Status, "succeeded")
	w.same(w.preview(id, fromFailure).Run, `[]`)
}

func TestAFailureOnAPathGoesToTheEnclosingEdges(t *testing.T) {
	w := open(t, `
steps:
  - id: outer
    switch:
      - steps:
          - {id: a, GET(a), on_failure: [{when: [404], steps: [{id: b, GET(b)}]}, {output: not this one}]}
    on_failure: {output: "${{ error.step }} ${{ error.status }}"}`)
	w.script("a", 404)
	w.script("b", 403)
	w.same(w.run("succeeded", "").Output, `"b 403"`)
}

func TestAFallbackIsTheLastStepThatRan(t *testing.T) {
	w := open(t, `steps: [{id: a, fail: no, on_failure: {steps: [{id: b, set: spare}]}}, {id: c, if: "${{ false }}", set: 1}]`)
	w.same(w.run("succeeded", "").Output, `"spare"`)
}

func TestABadEdgeOutputFailsTheStepAndAReplayDoesNotRepeatThePath(t *testing.T) {
	w := open(t, `steps: [{id: a, GET(a), on_failure: {steps: [{id: b, POST(b)}], output: "x${{ input.none }}"}}]`)
	w.script("a", 404)
	run := w.run("failed", "")
	w.same(list(run.Error.Step, run.Error.Category), `["a", "expression"]`)
	w.redefine("main", "${{ input.none }}", "")
	w.same(list(w.replay(run.ID, "succeeded", onLatest).Output, w.counts("a", "b")), `["x", [1, 1]]`)
}

func TestAnAbsorbedDoubtBecomesADeadLetter(t *testing.T) {
	w := open(t, `
defaults: {idempotency: key, retry: {attempts: 2, delay: 1h}}
steps:
  - {id: refused, POST(refused), on_failure: {output: 0}}
  - {id: doubted, POST(doubted), on_failure: {output: 0}}
  - {id: read, GET(doubted), on_failure: {output: 0}}
  - id: both
    parallel:
      - steps: [{id: sibling, POST(doubted)}]
      - steps: [{id: nap, wait: 1m}, {id: stop, fail: no}]
    on_failure: {output: 0}`)
	w.script("refused", 400)
	w.script("doubted", 500)
	w.run("succeeded", "")
	w.same(w.letters(), `["doubted", "sibling"]`)
}

func TestAnIfThatIsNoBooleanFailsItsStep(t *testing.T) {
	w := open(t, `steps: [{id: a, if: "${{ input.n }}", POST(a)}]`)
	run := w.run("failed", `{"n": 1}`)
	w.same(list(run.Error.Step, run.Error.Category, w.counts("a")), `["a", "expression", [0]]`)
}

func TestABadOutputFailsTheRunAndIsEvaluatedAgain(t *testing.T) {
	w := open(t, `{steps: [{id: a, POST(a)}], output: "x${{ input.n }}"}`)
	run := w.run("failed", "")
	w.same(list(run.Error.Step, run.Error.Category), `[null, "expression"]`)
	ask := fromFailure
	ask.Input = []byte(`{"n": 1}`)
	w.same(list(w.replay(run.ID, "succeeded", ask).Output, w.counts("a")), `["x1", [1]]`)
}

func TestAReplayOfAFailurePathThatEndsTheRunEndsItAgain(t *testing.T) {
	w := open(t, `steps:
  - id: a
    GET(a)
    on_failure:
      - steps:
          - {id: each, foreach: {items: [1], policy: continue, steps: [{id: b, GET(b)}]}}
          - {id: c, GET(c), on_failure: [{then: end}]}
  - {id: after, GET(after)}`)
	w.script("a", 404)
	w.script("b", 404, 200)
	w.script("c", 404)
	w.replay(w.run("succeeded", "").ID, "succeeded", fromFailure)
	w.same(w.counts("a", "b", "c", "after"), "[1, 2, 1, 0]")
}
