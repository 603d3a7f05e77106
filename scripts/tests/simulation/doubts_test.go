package simulation

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/ledger"
)

func TestServiceThatIgnoresKeysIsPaidAgainOnlyAfterAnExemptDoubt(t *testing.T) {
	late503 := &mishap{name: "503 after the work", applied: true, answer: httpaction.Canned{Status: http.StatusServiceUnavailable}}
	for name, c := range map[string]struct {
		retry   string
		answer  *mishap
		status  ledger.Status
		applied int
	}{
		"a retry in defaults":      {"", lostAnswer, ledger.Failed, 1},
		"a retry for other causes": {", retry: {attempts: 2, when: [429]}", lostAnswer, ledger.Failed, 1},
		"its own retry":            {", retry: {attempts: 2}", lostAnswer, ledger.Succeeded, 2},
		"a 503":                    {"", late503, ledger.Succeeded, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, " [{id: pay, http: *post"+c.retry+"}]")
			s.project.workflows[mainWorkflow]["defaults"] = object{"retry": object{"attempts": 2}}
			s.deploy(1)
			s.answers["pay"] = []*mishap{c.answer}
			s.expect(s.run(), c.status, c.applied)
		})
	}
}

func TestFallbackIsNotTakenWhileACancelledSiblingIsInDoubt(t *testing.T) {
	for name, when := range map[string]string{"no when": "", "refused": "when: [refused], "} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, `
  - id: both
    parallel:
      - steps: [{id: pay, http: *post, idempotency: key, retry: {attempts: 2, delay: 10m}}]
      - steps: [{id: pause, wait: 1m}, {id: ship, http: *post}]
    on_failure: {`+when+`steps: [{id: pay_elsewhere, http: *post}]}`)
			s.answers["pay"], s.answers["ship"] = []*mishap{lostAnswer}, []*mishap{refused}
			s.expect(s.run(), ledger.Failed, 1)
		})
	}
}

func TestItemWhoseFieldChangedIsNotPaidAgain(t *testing.T) {
	s := newStage(t, `
  - {id: list, http: {url: "https://upstream.test/"}}
  - id: each
    foreach:
      items: [{name: a, updated: "${{ steps.list.output.body.edition }}"}]
      steps: [{id: pay, http: *post, idempotency: key}]`)
	run := s.run()
	s.edition++
	s.again(run, ledger.FromStart)
	s.expect(run, ledger.Failed, 1)
}

func TestRequestThatARereadChangedIsHeld(t *testing.T) {
	s := newStage(t, `
  - {id: price, http: {url: "https://upstream.test/"}}
  - {id: pay, http: {method: PUT, url: "https://upstream.test/", body: "${{ steps.price.output.body }}"}}`)
	run := s.run()
	s.edition++
	s.again(run, ledger.FromStart)
	s.expect(run, ledger.Failed, 1)
}

func TestEditOfARequestInDoubtNeedsAllowRepeats(t *testing.T) {
	s := newStage(t, ` [{id: pay, http: *post, idempotency: key}]`)
	s.answers["pay"] = []*mishap{lostAnswer}
	run := s.run()
	edit := replay.Request{Edit: map[string]json.RawMessage{"pay": json.RawMessage(`{"body":{"amount":25}}`)}}
	if err := s.replay(run, edit, false); err == nil {
		t.Fatal("the replay was not refused")
	}
	if err := s.replay(run, edit, true); err != nil {
		t.Fatal(err)
	}
	s.settle()
	s.expect(run, ledger.Succeeded, 2)
}

func TestCancelFilesAWriteInDoubt(t *testing.T) {
	s := newStage(t, ` [{id: pay, http: *post, idempotency: key, retry: {attempts: 2, delay: 10m}}]`)
	s.answers["pay"] = []*mishap{lostAnswer}
	run := s.begin()
	s.sleep(time.Minute)
	s.cancel(run)
	s.settle()
	s.expect(run, ledger.Cancelled, 1)
	if len(s.letterList) != 1 {
		t.Errorf("there are %d dead letters, want 1", len(s.letterList))
	}
}

func TestDismissedItemIsLeftOut(t *testing.T) {
	s := newStage(t, `
  - id: each
    foreach:
      items: [a, b]
      policy: continue
      concurrency: 1
      steps: [{id: pay, http: {method: POST, url: "https://upstream.test/", query: {about: "${{ item }}"}}}]`)
	s.answers["each[0].pay"], s.answers["each[1].pay"] = []*mishap{refused}, []*mishap{refused}
	run := s.run()
	s.dismiss(s.letterList[0])
	s.again(run, ledger.FromFailure)
	s.expect(run, ledger.Succeeded, 1)
}

func TestHeldStepWithANewInputTakesThatInputsBusinessKey(t *testing.T) {
	s := newStage(t, `
  - {id: order, set: "${{ input.order ?? 'A' }}"}
  - id: pay
    http: {method: POST, url: "https://upstream.test/", query: {about: "${{ steps.order.output }}"}}
    idempotency: {key: "${{ steps.order.output }}"}`)
	s.answers["pay"] = []*mishap{lostWhole}
	run := s.run()
	s.submit(runs.Request{Workflow: mainWorkflow, Input: []byte(`{"order":"B"}`), Trigger: ledger.Trigger{Kind: ledger.ByAPI}, Key: "B"})
	s.settle()
	s.replayAs(run, replay.Request{From: ledger.FromStart, Input: []byte(`{"order":"B"}`)})
	s.again(run, ledger.FromFailure)
	s.expect(run, ledger.Succeeded, 1)
}

func TestChangedRequestDoesNotTakeAKeyThatAnotherRunLeftInDoubt(t *testing.T) {
	s := newStage(t, ` [{id: pay, http: *post, idempotency: {key: "${{ run.workflow }}"}}]`)
	s.answers["pay"] = []*mishap{lostWhole, lostAnswer}
	first := s.run()
	s.run()
	edit := replay.Request{AllowRepeats: true, Edit: map[string]json.RawMessage{"pay": json.RawMessage(`{"body":{"amount":25}}`)}}
	s.replayAs(first, edit)
	s.expect(first, ledger.Failed, 1)
	s.replayAs(first, edit)
	s.expect(first, ledger.Succeeded, 2)
}

func TestDismissalHoldsAfterAReplayWasCancelled(t *testing.T) {
	s := newStage(t, `
  - id: each
    foreach:
      items: [a]
      policy: continue
      steps: [{id: pause, wait: 10m}, {id: pay, http: *post}]`)
	s.answers["each[0].pay"] = []*mishap{refused}
	run := s.run()
	s.askResolving(run, ledger.FromStart)
	s.sleep(time.Minute)
	s.cancel(run)
	s.settle()
	s.dismiss(s.letterList[0])
	s.again(run, ledger.FromFailure)
	s.expect(run, ledger.Succeeded, 0)
	if counts := s.find(run.ID, "each").Loop.Counts; counts.Failed != 1 {
		t.Errorf("the foreach counts %+v, want its one item as failed", counts)
	}
}

func TestDismissedLetterOfAnItemDoesNotCoverALaterDoubt(t *testing.T) {
	s := newStage(t, `
  - id: each
    foreach:
      items: [a]
      policy: continue
      steps:
        - {id: hold, http: *post}
        - {id: pay, http: *post, retry: {attempts: 2, delay: 10m}}`)
	s.answers["each[0].hold"], s.answers["each[0].pay"] = []*mishap{lostAnswer}, []*mishap{lostAnswer}
	run := s.run()
	s.dismiss(s.letterList[0])
	s.askResolving(run, ledger.FromStart)
	s.sleep(time.Minute)
	s.cancel(run)
	s.settle()
	if last := s.letterList[len(s.letterList)-1]; !last.isOpen() || last.Step != "each[0].pay" {
		t.Errorf("the last dead letter is about %s, closed by %q", last.Step, last.ClosedBy)
	}
}

func TestDismissalHoldsOnAFailurePathThatIsTakenAgain(t *testing.T) {
	s := newStage(t, `
  - id: ask
    http: {url: "https://upstream.test/"}
    on_failure:
      then: fail
      steps: [{id: each, foreach: {items: [a], policy: continue, steps: [{id: pay, http: *post}]}}]`)
	s.answers["ask"], s.answers["each[0].pay"] = []*mishap{refused, refused}, []*mishap{refused}
	run := s.run()
	s.dismiss(s.letterList[0])
	s.again(run, ledger.FromFailure)
	s.expect(run, ledger.Failed, 0)
}
