package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
)

// Invariant names a guarantee, as docs/guarantees.md does.
type Invariant string

// The invariants.
const (
	NeverTwice         Invariant = "never-twice"
	EveryRunEnds       Invariant = "every-run-ends"
	OnRecord           Invariant = "on-record"
	HandlerOnce        Invariant = "handler-once"
	NothingAfterCancel Invariant = "nothing-after-cancel"
	PreviewHolds       Invariant = "preview-holds"
	NothingLeftOpen    Invariant = "nothing-left-open"
	NoDoubtLost        Invariant = "no-doubt-lost"
	NoPanic            Invariant = "no-panic"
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
	if w.tracef("VIOLATION %s", violation); !w.Broke(invariant) {
		w.Violations = append(w.Violations, violation)
	}
}

// sawRequest judges a request as it leaves.
func (w *world) sawRequest(p *process, request action.Request) {
	w.count("request in mode " + string(request.Mode))
	name := fmt.Sprintf("attempt %d of %s in %s", request.Attempt, request.Path, short(request.Run))
	if p.claim == nil || p.claim.ID != request.Step.ID || len(p.claim.Attempts) != request.Attempt {
		w.violate(OnRecord, "%s left before it was on record", name)
		return
	}
	step, attempt := w.step(request.Run, p.claim.Address), p.claim.Attempts[request.Attempt-1]
	made := 1
	for _, earlier := range step.requests {
		if earlier.Number == attempt.Number {
			w.violate(OnRecord, "%s left twice", name)
		}
		if earlier.Execution == attempt.Execution {
			made++
		}
	}
	if step.requests = append(step.requests, attempt); made > request.Step.Action.Retry.Attempts {
		w.violate(OnRecord, "%s is past the budget of %d", name, request.Step.Action.Retry.Attempts)
	}
	// A request that was claimed before the end may be checked before it too, and leave after it.
	if ended := w.runs[request.Run].ended[attempt.Execution]; ended != 0 && ended < p.claimed {
		w.violate(NothingAfterCancel, "%s was claimed and sent after its execution had ended", name)
	}
	w.checkPromisedRequest(step)
}

// checkStep judges a write to a step's record.
func (w *world) checkStep(before, after *ledger.Step) {
	name := after.Path + " of " + short(after.Run)
	if before.Status == ledger.Succeeded && after.Execution == before.Execution && after.Status != ledger.Succeeded {
		w.violate(OnRecord, "%s had succeeded, and became %s within one execution", name, after.Status)
	}
	if after.Status == ledger.Succeeded && after.IsWrite() && !w.applied[after.Effect.Key] {
		w.violate(OnRecord, "%s succeeded, but the upstream never applied it", name)
	}
	if after.Lease != nil && after.Status != ledger.Running {
		w.violate(OnRecord, "%s has an attempt in flight, but is %s", name, after.Status)
	}
}

// checkEnd judges an execution as it ends.
func (w *world) checkEnd(run *seenRun) {
	if run.Status() != ledger.Succeeded {
		return
	}
	w.checkPromisedEnd(run)
	for _, step := range w.stepList {
		if step.Run == run.ID && step.Execution == run.Last().Number && w.leavesDoubt(step) && !w.hasLetter(step) {
			w.violate(NoDoubtLost, "%s succeeded with %s in doubt, and no dead letter says so", short(run.ID), step.Path)
		}
	}
}

// leavesDoubt reports whether the step is a write that did not succeed though the upstream applied
// it, or a call that did not succeed and holds such a write.
func (w *world) leavesDoubt(step *seenStep) bool {
	if step.Status == ledger.Succeeded || step.Status == ledger.Skipped || step.Undone != nil {
		return false
	}
	if step.Call == nil || !step.Entered {
		return step.IsWrite() && slices.ContainsFunc(step.requests, func(a ledger.Attempt) bool { return a.Execution == step.Execution }) &&
			(step.InDoubt() || w.applied[step.Effect.Key] && step.Effect.Claim == "")
	}
	return slices.ContainsFunc(w.stepList, func(inner *seenStep) bool {
		return inner.Run == step.Call.Run && inner.Execution == step.Call.Execution && w.leavesDoubt(inner) && !w.hasLetter(inner)
	})
}

// hasLetter reports whether an open letter is about the step, or about a failed item that holds it.
func (w *world) hasLetter(step *seenStep) bool {
	for depth := range step.Scope {
		item := ledger.LetterOf(step.Run, "item", ledger.Address{Scope: step.Scope[:depth+1]}.String())
		if letter := w.letters[item.ID()]; letter != nil && letter.ClosedBy == "" {
			return true
		}
	}
	for _, letter := range w.letters {
		if path, _, _ := strings.Cut(letter.Step, "/"); letter.Run == step.Run && letter.Source == ledger.FromDoubt && path == step.Path {
			return true
		}
	}
	return false
}

// checkAtRest judges the ledger once nothing is left to happen.
func (w *world) checkAtRest() {
	for _, step := range w.stepList {
		name := step.Path + " of " + short(step.Run)
		// Only its own Task can close a step that began behind the back of a stop.
		if abandoned := step.late && step.opener.hurt; step.Status.Open() && !abandoned {
			w.violate(NothingLeftOpen, "%s is still %s", name, step.Status)
		} else if step.Status.Open() {
			w.count("step left open by a Task that was late and then died")
		}
		for _, sent := range step.requests {
			if sent.Number > len(step.Attempts) || !step.Attempts[sent.Number-1].StartedAt.Equal(sent.StartedAt) {
				w.violate(OnRecord, "attempt %d of %s was sent, and is no longer on record", sent.Number, name)
			}
		}
	}
	for _, run := range w.runList {
		if run.OpenGates != 0 {
			w.violate(NothingLeftOpen, "%s counts %d open gates", short(run.ID), run.OpenGates)
		}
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
