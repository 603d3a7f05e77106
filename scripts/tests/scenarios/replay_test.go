package scenarios

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

const saga = `
steps:
  - {id: reserve, POST(reserve)}
  - {id: hold, set: "${{ steps.reserve.output.body }}"}
  - {id: audit, POST(audit, body: "${{ steps.hold.output }}")}
  - id: charge
    POST(charge, body: "${{ steps.hold.output }}")
    on_failure:
      when: [refused]
      steps:
        - {id: release, POST(release), undoes: reserve}
        - {id: alert, GET(alert)}
        - {id: sorry, POST(sorry)}
      then: fail`

func TestAFailurePathThatIsTakenAgainRepeatsOnlyWhatItMust(t *testing.T) {
	w := open(t, trustsKeys+saga)
	w.script("reserve", body(1), body(2))
	w.script("charge", 402)
	id := w.run("failed", "").ID
	preview := w.preview(id, fromFailure)
	w.same(list(preview.Reuse, preview.Run, preview.Repeats), `[["audit"], ["reserve", "hold", "charge"], []]`)
	w.same(len(preview.Warnings), "2")
	w.replay(id, "failed", fromFailure)
	w.same(list(w.keys("reserve"), w.keys("release"), w.counts("audit", "alert", "sorry"), w.bodies("charge")), `["ab", "ab", [1, 2, 1], [1, 2]]`)
	w.replay(id, "failed", from("start", repeating))
	w.same(list(w.keys("reserve"), w.keys("release"), w.keys("audit"), w.counts("sorry")), `["abc", "abc", "ab", [1]]`)
}

func TestAReplayResumesOnTheFailurePath(t *testing.T) {
	w := open(t, saga)
	w.script("charge", 402, 200)
	w.script("sorry", 400, 200)
	run := w.run("failed", "")
	w.same(list(run.Error.Step, w.preview(run.ID, fromFailure).Run), `["sorry", ["sorry"]]`)
	w.same(w.replay(run.ID, "failed", fromFailure).Error.Step, "charge")
	w.same(w.counts("reserve", "charge", "release", "alert", "sorry"), `[1, 1, 1, 1, 2]`)
	w.replay(run.ID, "succeeded", fromFailure)
	w.same(w.counts("reserve", "charge", "release"), `[2, 2, 1]`)
}

func TestAReplayDoesNotResumeAtAFail(t *testing.T) {
	w := open(t, `steps: [{id: a, GET(a), on_failure: {steps: [{id: why, fail: no stock}]}}, {id: after, set: "${{ steps.why.status }}"}]`)
	w.script("a", 404, 200)
	run := w.run("failed", "")
	w.same(list(run.Error.Step, w.replay(run.ID, "succeeded", fromFailure).Output), `["why", "skipped"]`)
}

func TestWhatAnAbsorbingEdgeUndidStaysUndone(t *testing.T) {
	w := open(t, strings.Replace(saga, "then: fail", "then: continue", 1)+"\n  - {id: mail, POST(mail)}")
	w.script("charge", 402)
	w.script("mail", 400, 200)
	id := w.run("failed", "").ID
	w.refused(id, replay.Request{From: "charge"}, refusal.Invalid, "was undone")
	w.replay(id, "succeeded", fromFailure)
	w.same(list(w.counts("reserve", "charge", "release", "mail"), w.steps(id)["reserve"].Status), `[[1, 1, 1, 2], "undone"]`)
}

func TestChoicesAndApprovalsAreReused(t *testing.T) {
	w := open(t, trustsKeys+`
steps:
  - {id: ask, gate: {prompt: ok?}}
  - id: pick
    switch:
      - {if: "${{ input.big }}", steps: [{id: a, POST(a, body: "${{ input.n }}")}]}
      - steps: [{id: b, POST(b)}]`)
	w.script("a", 400, 400, 200)
	id := w.run("waiting", `{"big": true, "n": 1}`).ID
	w.approve(true)
	w.reach(id, "failed")
	w.replay(id, "failed", replay.Request{Input: []byte(`{"big": false, "n": 2}`)})
	w.replay(id, "succeeded", fromFailure)
	w.same(list(w.bodies("a"), w.counts("b")), `[[1, 2, 2], [0]]`)
	w.replay(id, "waiting", fromStart)
	w.approve(true)
	w.reach(id, "succeeded")
	w.same(w.counts("a", "b"), `[3, 1]`)
}

func TestAReplayFromAStepRunsItAndAllAfter(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: a, POST(a)}, {id: s, set: 1}, {id: b, POST(b)}, {id: p, parallel: [{steps: [{id: c, POST(c)}]}]}, {id: d, POST(d)}]`)
	w.script("c", 400, 200)
	id := w.run("failed", "").ID
	w.refused(id, replay.Request{From: "d"}, refusal.Invalid, "p, before it, is not finished")
	w.refused(id, replay.Request{From: "c"}, refusal.Invalid, "top-level")
	preview := w.preview(id, replay.Request{From: "b"})
	w.same(list(preview.Reuse, preview.Run), `[["a", "s"], ["b", "p", "c"]]`)
	w.replay(id, "succeeded", replay.Request{From: "b"})
	w.same(list(w.counts("a", "d"), w.keys("b"), w.keys("c")), `[[1, 1], "aa", "ab"]`)
}

func TestTheLatestDefinitionRunsNewStepsAndNamesDroppedWrites(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: each, foreach: {items: [1, 2], steps: [{id: a, POST(a)}]}}, {id: b, POST(b)}]`)
	w.script("b", 500)
	id := w.run("failed", "").ID
	w.redefine("main", "steps: [{id: each", "steps: [{id: added, POST(added)}, {id: each")
	w.same(w.preview(id, onLatest).Warnings, `[]`)
	w.replay(id, "failed", onLatest)
	w.same(w.counts("added", "a"), `[1, 2]`)
	w.redefine("main", "POST(b)", "POST(b, body: other)")
	w.same(w.preview(id, onLatest).Repeats, `["b"]`)
	w.redefine("main", "id: a,", "id: renamed,")
	w.redefine("main", "id: b,", "id: c,")
	w.same(w.preview(id, onLatest).Repeats, `["each[0].a", "each[1].a", "b"]`)
	ask := resolve("b", false, "")
	ask.Definition = "latest"
	w.same(w.preview(id, ask).Repeats, `["each[0].a", "each[1].a"]`)
}

func TestARequestThatMakesNoSenseChangesNothing(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a)}, {id: gone, GET(gone), on_failure: {output: 0}}, {id: b, POST(b, headers: {x-key: "${{ secrets.KEY }}"})}]`)
	w.secrets["KEY"] = "hunter22"
	w.script("gone", 404)
	w.script("b", 400, 200)
	id := w.run("failed", "").ID
	both := resolve("b", true, "")
	both.Edit = edit("b", `{}`).Edit
	for words, ask := range map[string]replay.Request{
		"no step":          edit("nowhere", `{}`),
		"is not a call":    edit("b/inner", `{}`),
		"only a failed":    edit("a", `{}`),
		"would not run":    edit("gone", `{}`),
		"must be an":       edit("b", `[]`),
		"another origin":   edit("b", `{"url": "https://elsewhere.example/b"}`),
		"not in doubt":     resolve("b", true, ""),
		"has no output":    resolve("b", false, "1"),
		"both edited":      both,
		"say whether":      {Resolve: map[string]replay.Resolve{"b": {}}},
		"must be recorded": {Definition: "newest"},
		"no execution 2":   {Execution: 2},
	} {
		w.refused(id, ask, refusal.Invalid, words)
	}
	w.replay(id, "succeeded", edit("b", `{"url": "https://up.example/b/2"}`))
	w.same(w.seen["b"][1].header.Get("x-key"), "hunter22")
}

func TestAReplayWaitsForTheAttemptInFlight(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a)}, {id: s, set: 1}, {id: b, POST(b)}]`)
	w.script("a", slow{20 * time.Second, 200})
	id := w.start("")
	w.Clock.Advance(time.Second)
	w.refused(id, fromFailure, refusal.Conflict, "has not ended")
	w.cancel(id)
	w.refused(id, fromFailure, refusal.Conflict, "in flight")
	w.Clock.Advance(20 * time.Second)
	w.same(w.statuses(id), "a succeeded")
	w.replay(id, "succeeded", fromFailure)
	w.same(w.counts("a", "b"), `[1, 1]`)
}

func TestADoubtInACalledRunIsResolvedThroughItsCaller(t *testing.T) {
	w := open(t, `steps: [{id: sub, call: {workflow: child}}]`, "child", `steps: [{id: a, POST(a)}, {id: wire, POST(wire), idempotency: none}]`)
	w.script("wire", lost)
	run := w.run("failed", "")
	w.same(list(run.Error.Step, run.Error.Category, run.Error.InDoubt), `["sub", "unknown_outcome", true]`)
	preview := w.preview(run.ID, fromFailure)
	w.same(list(preview.Reuse, preview.Run, preview.Unresolved), `[["sub/a"], ["sub", "sub/wire"], ["sub/wire"]]`)
	w.same(w.replay(run.ID, "succeeded", resolve("sub/wire", true, `"done"`)).Output, `"done"`)
	w.same(list(w.counts("a", "wire"), w.preview(run.ID, fromStart).Repeats), `[[1, 1], ["sub/a", "sub/wire"]]`)
}

func TestAResolutionThatACallHasKeptDoesNotCoverALaterAttempt(t *testing.T) {
	w := open(t, `steps: [{id: first, GET(first)}, {id: sub, call: {workflow: child}}]`, "child", `steps: [{id: wire, POST(wire), idempotency: none}]`)
	w.script("wire", lost, lost)
	run := w.run("failed", "")
	w.script("first", 400)
	again := resolve("sub/wire", false, "")
	again.From = ledger.FromStart
	w.replay(run.ID, "failed", again)
	w.pass(time.Minute)
	w.replay(w.runsOf("child")[0].ID, "failed", resolve("wire", false, ""))
	w.same(list(w.counts("wire"), w.preview(run.ID, fromFailure).Unresolved), `[[2], ["sub/wire"]]`)
}
