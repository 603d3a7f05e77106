package scenarios

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/testtools"
)

func refuse(bodies ...string) func(request) any {
	return func(r request) any {
		for _, refused := range bodies {
			if r.body == refused {
				return 400
			}
		}
		return 200
	}
}

func TestFailFastLetsStepsInFlightFinishAndStartsNothing(t *testing.T) {
	w := open(t, `
steps:
  - id: each
    foreach:
      items: [0, 1, 2, 3, 4, 5]
      concurrency: 4
      steps:
        - {id: a, POST(a, body: "${{ item }}"), retry: {delay: 1m}, on_failure: {when: [403], steps: [{id: path, POST(path)}]}}
    on_failure: {steps: [{id: tell, POST(tell, body: "${{ steps.each.output }}")}], then: fail}`)
	answers := map[string]any{"0": slow{20 * time.Second, 204}, "1": slow{time.Second, 400}, "2": 429, "3": slow{5 * time.Second, 403}}
	w.script("a", func(r request) any { return answers[r.body] })
	run := w.run("failed", "")
	w.same(list(run.Error.Step, w.counts("a", "path")), `["each[1].a", [4, 0]]`)
	w.same(w.statuses(run.ID), "each failed, each[0].a succeeded, each[1].a failed, each[2].a cancelled, each[3].a failed, tell succeeded")
	w.same(w.steps(run.ID)["each"].Counts, `{"total": 6, "succeeded": 1, "failed": 1, "cancelled": 4}`)
	w.same(w.bodies("tell")[0], string(w.steps(run.ID)["each"].Output))

	w.script("a", 200)
	w.replay(run.ID, "succeeded", fromFailure)
	w.same(list(w.counts("a"), len(w.steps(run.ID)["each[0].a"].Attempts)), `[[9], 1]`)
}

func TestOnlyFailedItemsAreReplayedAtAnyDepth(t *testing.T) {
	w := open(t, `
steps:
  - id: outer
    foreach:
      items: [[1, 2], [3, 4], [5]]
      steps:
        - {id: first, POST(first)}
        - id: sub
          call: {workflow: child, input: "${{ item }}"}
  - {id: total, set: "${{ sum(steps.outer.output.results, .output.succeeded) }}"}
  - {id: report, POST(report, body: "${{ steps.total.output }}")}
output: ${{ steps.total.output }}`, "child", `
steps:
  - {id: inner, foreach: {items: "${{ input }}", policy: continue, steps: [{id: send, POST(send, body: "${{ item }}")}]}}`)
	w.script("send", refuse("4"))
	run := w.run("succeeded", "")
	w.same(list(run.Output, w.letters()), `[4, ["inner[1].send"]]`)
	preview := w.preview(run.ID, fromFailure)
	w.same(preview.Run, `["outer", "outer[1].sub", "outer[1].sub/inner", "outer[1].sub/inner[1].send", "total"]`)
	w.same(len(preview.Warnings), "1")

	w.same(list(w.replay(run.ID, "succeeded", fromFailure).Output, w.letters()), `[4, ["inner[1].send"]]`)
	w.same(list(w.replay(run.ID, "succeeded", edit("outer[1].sub/inner[1].send", `{"body": 40}`)).Output, w.letters()), `[5, []]`)
	w.same(list(w.counts("first", "report"), w.bodies("send")[5:], len(w.runsOf("child"))), `[[3, 1], [4, 40], 3]`)
	w.refused(run.ID, fromFailure, refusal.Conflict, "nothing left to run")
}

func TestAnItemKeepsItsKeyWhereverItMoves(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: each, foreach: {items: "${{ input }}", concurrency: 1, steps: [{id: a, POST(a, body: ["${{ item }}"])}]}}]`)
	id := w.run("succeeded", `["x", "y", "x", "z"]`).ID
	w.replay(id, "succeeded", from("start", withInput(`["new", "z", "x", "x", "y"]`)))
	w.same(w.keys("a"), "abcdedacb")
	w.same(list(w.steps(id)["each[1].a"].Input, len(w.steps(id)["each[1].a"].Attempts)),
		`[{"method": "POST", "url": "https://up.example/a", "body": ["z"]}, 2]`)
	w.replay(id, "succeeded", from("start", withInput(`["y"]`)))
	w.same(w.keys("a"), "abcdedacbb")
}

func TestAnItemIsKnownByTheKeyOfItsForeach(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: each, foreach: {items: "${{ input }}", key: "${{ item.id }}", concurrency: 1, steps: [{id: a, POST(a)}]}}]`)
	id := w.run("succeeded", `[{"id": 1, "seen": 1}, {"id": 2}]`).ID
	w.replay(id, "succeeded", replay.Request{From: "start", Input: []byte(`[{"id": 2}, {"id": 1, "seen": 2}]`)})
	w.same(w.keys("a"), "abba")
	w.same(w.run("failed", `[{"id": 1}, {}]`).Error.Category, "expression")
	if message := w.run("failed", `{"id": 1}`).Error.Message; !strings.Contains(message, "must be a list") {
		t.Errorf("items that are no list: %s", message)
	}
	w.same(w.counts("a"), `[4]`)
}

func TestResultsHaveTheSizeThatIsAnnounced(t *testing.T) {
	testtools.Slow(t, "its lists are long")
	w := open(t, `steps: [{id: each, foreach: {items: "${{ 0..699 }}", policy: continue, steps: [{id: a, POST(a, body: "${{ item }}")}, {id: b, set: "é<${{ item }}"}]}}]`)
	w.script("a", refuse("7", "260"))
	id := w.run("succeeded", "").ID
	for range 2 {
		run, err := w.Ledger.Run(t.Context(), id)
		w.must(err)
		text, err := w.Ledger.Bytes(t.Context(), run.Output)
		w.must(err)
		if len(text) != run.Output.Size() {
			t.Errorf("%d bytes, announced as %d", len(text), run.Output.Size())
		}
		w.script("a", refuse("7"))
		w.replay(id, "succeeded", fromFailure)
	}
	w.same(w.letters(), `["each[7].a"]`)
}

func TestADismissedLetterReturnsOnlyIfAReplayFromTheStartFailsItsItemAgain(t *testing.T) {
	w := open(t, `steps: [{id: each, foreach: {items: [1, 2], policy: continue, steps: [{id: a, POST(a, body: "${{ item }}")}]}}]`)
	w.script("a", 400, slow{10 * time.Second, 200}, 400)
	id := w.start("")
	w.Clock.Advance(time.Second)
	letters, err := w.Ledger.Letters(t.Context(), id, "", 10)
	w.must(err)
	w.must(w.Ledger.Dismiss(t.Context(), letters[0].ID(), "local"))
	w.reach(id, "succeeded")
	w.same(w.letters(), `[]`)
	w.script("a", refuse("1"))
	w.replay(id, "succeeded", from("start", repeating))
	w.same(w.letters(), `["each[0].a"]`)
}
