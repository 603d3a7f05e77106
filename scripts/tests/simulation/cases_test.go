package simulation

import (
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

func TestBusinessKeyResolvedAsAppliedIsNotSentFromTheStart(t *testing.T) {
	s := newStage(t, ` [{id: pay, http: *post, idempotency: {mode: none, key: "${{ run.workflow }}"}}]`)
	s.answers["pay"] = []*mishap{lostAnswer}
	run := s.run()
	s.again(run, ledger.FromStart)
	s.expect(run, ledger.Succeeded, 1)
}

func TestResolutionDoesNotCoverWhatAnotherRunSentSince(t *testing.T) {
	s := newStage(t, `
  - {id: pause, wait: 10m}
  - {id: pay, http: *post, idempotency: {mode: key, key: "${{ run.workflow }}"}}`)
	s.answers["pay"] = []*mishap{lostWhole, lostAnswer}
	first := s.run()
	s.begin()
	s.sleep(5 * time.Minute)
	s.askResolving(first, ledger.FromStart, "pay")
	s.settle()
	s.expect(first, ledger.Succeeded, 1)
}

func TestStepThatBeginsBehindACancelIsClosed(t *testing.T) {
	for kind, step := range map[string]string{
		"action":   `{id: late, http: *post}`,
		"wait":     `{id: late, wait: 1h}`,
		"switch":   `{id: late, switch: [{steps: [{id: pay, http: *post}]}]}`,
		"parallel": `{id: late, parallel: [{steps: [{id: pay, http: *post}]}, {steps: [{id: note, log: hi}]}]}`,
		"foreach":  `{id: late, foreach: {items: [1], steps: [{id: pay, http: *post}]}}`,
	} {
		t.Run(kind, func(t *testing.T) {
			s := newStage(t, " ["+step+"]")
			s.once(func(step *ledger.Step) bool { return step.ID == "late" }, func(*process) {
				s.cancel(s.runList[0])
				s.sleep(time.Second)
			})
			run := s.run()
			s.expect(run, ledger.Cancelled, 0)
			if status := s.find(run.ID, "late").Status; status != ledger.Cancelled {
				t.Errorf("the step is %s", status)
			}
		})
	}
}

func TestPreviewThatAReplayOvertakesIsRefused(t *testing.T) {
	s := newStage(t, ` [{id: pay, http: *post}]`)
	s.answers["pay"] = []*mishap{refused, refused}
	run := s.run()
	s.beforeQuery = func() {
		s.beforeQuery = nil
		s.askResolving(run, ledger.FromFailure)
		s.sleep(time.Minute)
	}
	if _, err := s.preview(run); refusal.KindOf(err) != refusal.Conflict {
		t.Errorf("the preview gave %v, want a conflict", err)
	}
}

func TestDoubtOfAFailedItemSurvivesACrashOfItsForeach(t *testing.T) {
	s := newStage(t, `
  - id: each
    foreach: {items: [1], steps: [{id: pay, http: *post}]}
    on_failure: {then: continue}`)
	s.answers["each[0].pay"] = []*mishap{lostAnswer}
	s.once(func(step *ledger.Step) bool { return step.ID == "each" && step.HasFailed() }, func(p *process) { p.killed = true })
	s.expect(s.run(), ledger.Succeeded, 1)
}

func TestDoubtOfAnEarlierExecutionIsFiledWhenItsContainerIsAbsorbed(t *testing.T) {
	s := newStage(t, `
  - id: both
    parallel:
      - steps: [{id: pay, http: *post}]
      - steps: [{id: pause, wait: 1m}, {id: stop, fail: no}]
    on_failure: {when: [failed], then: continue}`)
	s.answers["pay"] = []*mishap{lostAnswer}
	run := s.run()
	s.once(func(step *ledger.Step) bool { return step.ID == "pay" }, func(p *process) {
		s.sleep(2 * time.Minute)
		p.killed = true
	})
	s.again(run, ledger.FromFailure)
	s.expect(run, ledger.Succeeded, 1)
}

func TestReusedWriteThatIsThenUndoneStaysUndone(t *testing.T) {
	s := newStage(t, `
  - id: ship
    http: *post
    on_failure:
      when: [in_doubt, refused]
      steps:
        - {id: hold, http: *post}
        - {id: release, if: "${{ error.status == null }}", http: *post, undoes: hold}
        - {id: stop, fail: no}`)
	s.answers["ship"] = []*mishap{refused, lostWhole}
	run := s.run()
	s.again(run, ledger.FromFailure)
	s.expect(run, ledger.Failed, 2)
}

func TestPreviewDoesNotSupposeThatAFailurePathIsTaken(t *testing.T) {
	s := newStage(t, `
  - id: ship
    http: *post
    on_failure: {steps: [{id: hold, http: *post}]}
  - {id: release, http: *post, undoes: hold}
  - {id: last, http: *post}`)
	s.answers["ship"], s.answers["last"] = []*mishap{refused, refused}, []*mishap{refused}
	run := s.run()
	s.once(func(step *ledger.Step) bool { return step.ID == "ship" && step.HasFailed() }, func(*process) { s.cancel(run) })
	s.again(run, ledger.FromStart)
	preview, err := s.preview(run)
	if err != nil || !slices.Contains(preview.Reuse, "release") {
		t.Errorf("the preview is %+v, %v; want release to be reused", preview, err)
	}
	s.again(run, ledger.FromFailure)
}

func TestUndoIsReusedWhenItsTargetIsSkipped(t *testing.T) {
	s := newStage(t, `
  - {id: first, memory: {op: get, key: seen}}
  - {id: hold, if: "${{ steps.first.output.value == null }}", http: *post}
  - {id: release, http: *post, undoes: hold, idempotency: none}
  - {id: note, memory: {op: set, key: seen, value: 1}}`)
	run := s.run()
	s.again(run, ledger.FromStart)
	s.expect(run, ledger.Succeeded, 2)
}

func TestKeyDoesNotCoverADoubtThatWasSentWithoutIt(t *testing.T) {
	s := newStage(t, ` [{id: pay, http: *post, idempotency: {mode: none, key: "${{ run.workflow }}"}}]`)
	s.answers["pay"] = []*mishap{lostAnswer}
	s.run()
	s.project.workflows[mainWorkflow]["steps"].([]any)[0].(object)["idempotency"].(object)["mode"] = "key"
	s.deploy(1)
	run := s.run()
	s.expect(run, ledger.Failed, 1)
	s.again(run, ledger.FromFailure)
	s.expect(run, ledger.Succeeded, 1)
}

func TestUndoResolvedAsAppliedIsReusedWhenItsTargetIsSkipped(t *testing.T) {
	s := newStage(t, `
  - {id: first, memory: {op: get, key: seen}}
  - {id: hold, if: "${{ steps.first.output.value == null }}", http: *post}
  - {id: note, memory: {op: set, key: seen, value: 1}}
  - {id: release, http: *post, undoes: hold, idempotency: none}`)
	s.answers["release"] = []*mishap{lostAnswer}
	run := s.run()
	s.again(run, ledger.FromStart)
	s.expect(run, ledger.Succeeded, 2)
}

func TestEdgeWhosePathEndsTheRunNeedsNoFreshOutput(t *testing.T) {
	s := newStage(t, `
  - {id: first, http: *post}
  - id: ship
    http: *post
    on_failure:
      output: late
      steps: [{id: stop, fail: no, on_failure: {then: end}}]`)
	s.answers["first"], s.answers["ship"] = []*mishap{nil, refused}, []*mishap{refused}
	run := s.run()
	s.again(run, ledger.FromStart)
	s.again(run, ledger.FromFailure)
	if run.Status() != ledger.Succeeded {
		t.Errorf("the run is %s", run.Status())
	}
}

func TestLateTaskOfACancelledReplayLeavesAReusedStepAlone(t *testing.T) {
	for kind, step := range map[string]string{
		"action":   `{id: first, http: *post, idempotency: key}`,
		"switch":   `{id: first, switch: [{steps: [{id: pay, http: *post, idempotency: key}]}]}`,
		"parallel": `{id: first, parallel: [{steps: [{id: pay, http: *post, idempotency: key}]}, {steps: [{id: note, log: hi}]}]}`,
		"foreach":  `{id: first, foreach: {items: [1], steps: [{id: pay, http: *post, idempotency: key}]}}`,
	} {
		t.Run(kind, func(t *testing.T) {
			s := newStage(t, " ["+step+", {id: last, http: *post, retry: {attempts: 2, delay: 1m, when: [402]}}]")
			s.answers["last"] = []*mishap{refused, refused, refused}
			run := s.run()
			s.once(func(step *ledger.Step) bool { return step.ID == "first" }, func(*process) {
				s.cancel(run)
				s.askResolving(run, ledger.FromFailure)
				s.sleep(10 * time.Second)
			})
			s.again(run, ledger.FromStart)
			s.expect(run, ledger.Succeeded, 2)
			if first := s.find(run.ID, "first"); first.Status != ledger.Succeeded || first.Execution != 1 {
				t.Errorf("the step is %s in execution %d, want it as the first one left it", first.Status, first.Execution)
			}
		})
	}
}

func TestPreviewKnowsOfAnUndoThatIsResolvedInsideALoop(t *testing.T) {
	s := newStage(t, `
  - {id: book, http: *post}
  - id: each
    foreach:
      items: [a]
      steps:
        - id: pay
          http: *post
          idempotency: none
          on_failure: {when: [in_doubt], then: fail, steps: [{id: unbook, http: *post, idempotency: none, undoes: book}]}`)
	s.answers["each[0].pay"], s.answers["each[0].unbook"] = []*mishap{lostWhole}, []*mishap{lostAnswer}
	run := s.run()
	s.askResolving(run, ledger.FromFailure, "each[0].pay", "each[0].unbook")
	s.settle()
	s.expect(run, ledger.Succeeded, 4)
}
