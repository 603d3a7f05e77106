package simulation

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// Invariant names a guarantee, as docs/guarantees.md does.
type Invariant string

// The invariants.
const (
	NeverTwice          Invariant = "never-twice"
	EveryRunEnds        Invariant = "every-run-ends"
	OnRecord            Invariant = "on-record"
	HandlerOnce         Invariant = "handler-once"
	NothingAfterCancel  Invariant = "nothing-after-cancel"
	PreviewHolds        Invariant = "preview-holds"
	NothingLeftOpen     Invariant = "nothing-left-open"
	NoFailureLost       Invariant = "no-failure-lost"
	SameKeySameRequest  Invariant = "same-key-same-request"
	DismissalHolds      Invariant = "dismissal-holds"
	NoWakeUpLost        Invariant = "no-wake-up-lost"
	NoPlaceLeaked       Invariant = "no-place-leaked"
	RateKept            Invariant = "rate-kept"
	LimitKept           Invariant = "limit-kept"
	NothingWhilePaused  Invariant = "nothing-while-paused"
	EveryParkedStepEnds Invariant = "every-parked-step-ends"
	NoEventLost         Invariant = "no-event-lost"
	EventOnce           Invariant = "event-once"
	OrderKept           Invariant = "order-kept"
	NoPanic             Invariant = "no-panic"
)

// Violation is a broken guarantee.
type Violation struct {
	Invariant Invariant
	Message   string
}

func (v Violation) String() string { return string(v.Invariant) + ": " + v.Message }

// Broke reports whether the invariant was violated.
func (r Report) Broke(invariant Invariant) bool {
	return slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Invariant == invariant })
}

func (w *world) violate(invariant Invariant, format string, args ...any) {
	violation := Violation{invariant, fmt.Sprintf(format, args...)}
	if w.tracef("VIOLATION %s", violation); !slices.Contains(w.complaints, format) {
		w.Violations, w.complaints = append(w.Violations, violation), append(w.complaints, format)
	}
}

// sawRequest judges a request as it leaves.
func (w *world) sawRequest(p *process, request action.Request) {
	w.count("request in mode " + string(request.Mode))
	name := fmt.Sprintf("attempt %d of %s in %s", request.Attempt, request.Path, short(request.Run))
	if p.claim == nil || p.claim.ID != request.Step.ID || p.claim.NextAttempt() != request.Attempt+1 {
		w.violate(OnRecord, "%s left before it was on record", name)
		return
	}
	step, attempt := w.step(request.Run, p.claim.Address), p.claim.Attempts[len(p.claim.Attempts)-1]
	made := 1
	for _, earlier := range step.requests {
		if earlier.Number == attempt.Number {
			w.violate(OnRecord, "%s left twice", name)
		}
		// Another run may undo what was sent under a business key. What follows is a new write.
		undone := step.Effect.BusinessKey != "" && step.sentUnder != request.Key
		if earlier.Execution == attempt.Execution && !undone && !earlier.Probe && !attempt.Probe {
			made++
		}
	}
	if step.requests = append(step.requests, attempt); made > request.Step.Action.Retry.Attempts {
		w.violate(OnRecord, "%s is past the budget of %d", name, request.Step.Action.Retry.Attempts)
	}
	// A request that was claimed before a stop may be checked before it too, and leave after it.
	if p.claimedLate {
		w.violate(NothingAfterCancel, "%s was claimed and sent after its execution or its container had stopped", name)
	}
	step.sent, step.sentUnder = w.writes, request.Key
	w.checkPromisedRequest(step)
	w.checkNotDismissed(step)
}

// checkStep judges a write to a step's record.
func (w *world) checkStep(before, after *ledger.Step) {
	name := after.Path + " of " + short(after.Run)
	if before.Status == ledger.Succeeded && after.Execution == before.Execution && after.Status != ledger.Succeeded {
		w.violate(OnRecord, "%s had succeeded, and became %s within one execution", name, after.Status)
	}
	if after.Execution > before.Execution && after.Status != ledger.Skipped && w.mustBeReused(before, after) {
		w.violate(NeverTwice, "%s had succeeded, and a replay from the failure ran it again", name)
	}
	if after.Status == ledger.Succeeded && after.IsWrite() && !w.applied[after.Effect.Key] {
		w.violate(OnRecord, "%s succeeded, but the upstream never applied it", name)
	}
	if after.Lease != nil && after.Status != ledger.Running && after.WaitingFor == nil {
		w.violate(OnRecord, "%s has an attempt in flight, but is %s", name, after.Status)
	}
}

// mustBeReused reports whether the step is an action or an approval that stands, with none of the
// reasons for which a replay runs one again.
func (w *world) mustBeReused(before, after *ledger.Step) bool {
	step, terms := after.In(w.planOf(after)), w.runs[after.Run].Executions[after.Execution-1].Terms
	return before.Shown() == ledger.Succeeded && terms.From == ledger.FromFailure && step.PathOwner() == nil &&
		(step.Kind == workflow.Gate || step.Action != nil && step.Action.Undoes == "")
}

// checkRevival objects if a machine got to its end with no fault to blame, and the records say
// that the run has not: the two have then read the workflow differently.
func (w *world) checkRevival(p *process, run *seenRun) {
	if p.task != nil && p.task.Caught != nil && p.task.Caught.Error == task.Continue {
		w.count("machine continued in a fresh execution")
		return
	}
	if w.count("machine revived"); p.task != nil && run.crashes <= task.CrashRetries {
		w.violate(EveryRunEnds, "the machine of %s ended before the run did, with %+v", short(run.ID), p.task.Caught)
	}
}

// checkSettled judges a run that has ended and owes nothing more.
func (w *world) checkSettled(run *seenRun) {
	for _, step := range w.stepList {
		if step.Run != run.ID || step.Call == nil {
			continue
		}
		if child := w.runs[step.Call.Run]; child.Status().Open() && child.Last().By == "run "+run.ID {
			w.violate(NothingAfterCancel, "%s is settled, and the run that %s called is still going", short(run.ID), step.Path)
		}
	}
}

// checkAtRest judges the ledger once nothing is left to happen.
func (w *world) checkAtRest() {
	if w.project.platform != nil {
		w.checkServiceAtRest()
	}
	w.checkTurnsAtRest()
	for _, step := range w.stepList {
		name := step.Path + " of " + short(step.Run)
		// Only its own Task can close a step that began behind the back of a stop.
		if abandoned := step.late && step.opener.hurt; step.Status.Open() && !abandoned {
			w.violate(NothingLeftOpen, "%s is still %s", name, step.Status)
		} else if step.Status.Open() {
			w.count("step left open by a Task that was late and then died")
		}
		w.checkItemLetters(step)
		for _, sent := range step.requests {
			if kept, found := step.attempt(sent.Number); !found && !sent.Probe || found && !kept.StartedAt.Equal(sent.StartedAt) {
				w.violate(OnRecord, "attempt %d of %s was sent, and is no longer on record", sent.Number, name)
			}
		}
	}
	for _, run := range w.runList {
		if run.WaitingSteps != 0 {
			w.violate(NothingLeftOpen, "%s counts %d waiting steps", short(run.ID), run.WaitingSteps)
		}
		w.checkHandlerLetter(run)
		for _, execution := range run.Executions {
			w.checkHandler(run, execution)
		}
	}
}

func (w *world) checkHandler(run *seenRun, execution ledger.Execution) {
	wanted, started := 0, 0
	if execution.Status == ledger.Failed && run.Trigger.Kind == ledger.ByAPI && w.plans[execution.Version].OnError != "" {
		wanted = 1
	}
	for _, other := range w.runList {
		if other.Trigger.Kind == ledger.ByError && other.Trigger.Run == run.ID && other.Trigger.Execution == execution.Number {
			started++
		}
	}
	if started != wanted {
		w.violate(HandlerOnce, "execution %d of %s %s, and started %d handlers", execution.Number, short(run.ID), execution.Status, started)
	}
}
