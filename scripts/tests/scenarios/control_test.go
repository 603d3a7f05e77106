package scenarios

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

const alert = `steps: [{id: page, POST(page, body: "${{ input }}")}, {id: keep, dead_letter: {reason: look}}]`

func TestCancelReachesEverythingThatIsOpen(t *testing.T) {
	w := open(t, `
on_error: alert
steps:
  - id: all
    parallel:
      - steps: [{id: retrying, POST(a), retry: {delay: 1h}}]
      - steps: [{id: nap, wait: 2h}]
      - steps: [{id: sub, call: {workflow: child}}]
      - steps: [{id: each, foreach: {items: [1, 2, 3], concurrency: 2, steps: [{id: ask, gate: {prompt: ok?}}]}}]`,
		"child", `steps: [{id: inner, gate: {prompt: ok?}}]`, "alert", alert)
	w.script("a", 503)
	id := w.run("waiting", "").ID
	w.same(len(w.approvals()), "3")
	w.cancel(id)
	w.cancel(id)
	w.pass(3 * time.Hour)
	w.same(w.statuses(id), "all cancelled, each cancelled, each[0].ask cancelled, each[1].ask cancelled, nap cancelled, retrying cancelled, sub cancelled")
	w.same(list(w.approvals(), w.runsOf("child")[0].Status(), w.counts("a", "page")), `[[], "cancelled", [1, 0]]`)

	w.script("a", 200)
	w.replay(id, "waiting", fromFailure)
	for range 4 {
		w.approve(true)
		w.Clock.Advance(0)
	}
	w.reach(id, "succeeded")
	w.same(list(w.keys("a"), len(w.runsOf("child"))), `["aa", 1]`)
}

func TestATimeoutStopsTheRunAndIsAfreshOnAReplay(t *testing.T) {
	w := open(t, `{timeout: 10s, on_error: alert, steps: [{id: a, POST(a)}, {id: b, POST(b)}]}`, "alert", alert)
	w.script("a", slow{20 * time.Second, 200})
	run := w.run("failed", "")
	w.same(list(run.Error.Step, run.Error.Category, run.Error.InDoubt), `["a", "timeout", true]`)
	w.pass(time.Minute)
	w.same(list(w.statuses(run.ID), w.counts("b", "page")), `["a succeeded", [0, 1]]`)
	w.replay(run.ID, "succeeded", fromFailure)
	w.same(w.counts("a", "b"), `[1, 1]`)
}

func TestOnlyAnApproverDecidesAndOnlyOnce(t *testing.T) {
	w := open(t, `steps: [{id: ask, gate: {prompt: ok?, timeout: 30d, approvers: [Ops@example.com]}}]`)
	id := w.run("waiting", "").ID
	w.pass(29 * 24 * time.Hour)
	approval := w.approvals()[0].ID
	decide := func(name string, approve bool) refusal.Kind {
		_, err := w.Runs.Decide(t.Context(), approval, runs.Decision{Approve: approve, By: name, Names: []string{name}})
		return refusal.KindOf(err)
	}
	w.same(list(decide("dev@example.com", true), decide("ops@example.com", false), decide("ops@example.com", true)), `[403, 0, 409]`)
	w.same(w.reach(id, "failed").Error.Category, "rejected")
	w.replay(id, "waiting", fromFailure)
	w.same(decide("ops@example.com", true), "409")
	w.same(w.reach(id, "failed").Error.Category, "timeout")
}

func TestAWaitEndsAtItsTime(t *testing.T) {
	w := open(t, `steps: [{id: a, GET(a)}, {id: nap, wait: {until: "${{ input.at }}"}}, {id: rest, wait: "${{ input.more }}"}, {id: b, GET(a)}]`)
	w.run("succeeded", `{"at": "2027-01-04T11:00:00+01:00", "more": 90}`)
	w.same(w.gaps("a"), `[3690]`)
	w.same(w.run("failed", `{"at": "soon"}`).Error.Category, "expression")
	w.same(w.run("failed", `{"at": "2001-01-01", "more": "365d"}`).Error.Category, "too_large")
}

func TestEachFailedExecutionTellsItsHandlerOnce(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: each, foreach: {items: [7], steps: [{id: n, set: "${{ item }}"}, {id: a, POST(a)}]}}]}`, "alert", alert)
	w.script("a", 429, 400, 400, 200)
	w.script("page", 200, 400)
	id := w.run("failed", "").ID
	var told struct {
		Error map[string]any
		Run   struct{ Steps map[string]map[string]any }
	}
	w.must(json.Unmarshal(w.bodies("page")[0], &told))
	w.same(list(told.Error["step"], told.Error["attempts"], told.Run.Steps["n"]["output"], told.Run.Steps["each"]["status"]), `["each[0].a", 2, 7, "failed"]`)
	w.replay(id, "failed", fromFailure)
	w.pass(time.Hour)
	w.same(list(w.counts("page"), w.letters()), `[[2], ["each[0].a", "page"]]`)
	w.replay(id, "succeeded", fromFailure)
	w.same(w.letters(), `[]`)
}

func TestAHandlerThatWasRemovedLeavesADeadLetter(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: nap, wait: 1m}, {id: stop, fail: no}]}`, "alert", alert)
	id := w.start("")
	w.Deploy(nil, nil, nil)
	w.reach(id, "failed")
	w.same(w.letters(), `["stop"]`)
}

func TestSecretsAndSensitiveOutputsAreSentButNeverShown(t *testing.T) {
	w := open(t, `
on_error: alert
steps:
  - {id: login, sensitive: true, POST(login, body: "${{ secrets.PASSWORD }}")}
  - {id: each, foreach: {items: [1], steps: [{id: peek, sensitive: true, GET(login)}]}}
  - {id: use, POST(use, headers: {x-token: "t=${{ steps.login.output.body.token }}"})}`, "alert", alert)
	w.secrets["PASSWORD"] = "hunter22"
	w.script("login", body(map[string]any{"token": "tok_4711"}))
	w.script("use", func(r request) any {
		answer := body("hunter22 is not " + r.header.Get("x-token"))
		answer.Status = 401
		return answer
	})
	run := w.run("failed", "")
	w.same(list(w.seen["login"][0].body, w.seen["use"][0].header.Get("x-token"), w.steps(run.ID)["login"].Output), `["hunter22", "t=tok_4711", "[secret]"]`)
	stored, err := w.Ledger.StepsIn(t.Context(), run.ID, nil)
	w.must(err)
	if all := w.text(list(run, w.steps(run.ID), stored, w.bodies("page"))); strings.Contains(all, "hunter22") || strings.Contains(all, "tok_4711") {
		t.Errorf("a secret shows in %s", all)
	}
	delete(w.secrets, "PASSWORD")
	w.same(list(w.run("failed", "").Error.Category, w.counts("login")), `["auth", [2]]`)
}

func TestOldRunsGoUnlessADeadLetterOrACallerNeedsThem(t *testing.T) {
	w := open(t, `steps: [{id: sub, call: {workflow: child}}, {id: keep, if: "${{ input.keep }}", dead_letter: {reason: look}}]`, "child", `steps: [{id: a, set: 1}]`)
	gone, kept := w.run("succeeded", `{"keep": false}`).ID, w.run("succeeded", `{"keep": true}`).ID
	w.pass(89 * 24 * time.Hour)
	w.same(list(len(w.runsOf("main")), len(w.runsOf("child"))), `[2, 2]`)
	for range 3 {
		w.pass(25 * time.Hour)
	}
	_, err := w.Ledger.Run(t.Context(), gone)
	left, _ := w.Ledger.StepsIn(t.Context(), gone, nil)
	w.same(list(errors.Is(err, ledger.ErrNotFound), left, w.get(kept).Status, len(w.runsOf("child"))), `[true, [], "succeeded", 1]`)
}
