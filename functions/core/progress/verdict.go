package progress

import (
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// Verdict is what an execution does when it comes to a step. For a record of an earlier execution
// it stays the same until this one writes that record, however often the run is walked.
type Verdict int

// The verdicts.
const (
	// Done means that the step is reused as it is on record.
	Done Verdict = iota
	// Failed means that the failure on record is kept, and takes its edge or fails the step around it.
	Failed
	// Resume means that this execution has begun the step.
	Resume
	// Start means that the step begins afresh.
	Start
	// Reenter means that a container or a call keeps its branch, list or child, and goes back in.
	Reenter
)

// Verdict says what this execution does with the step.
func (p Place) Verdict() Verdict {
	beforeFrom := p.Step.Top().Position() < p.From()
	if beforeFrom && !p.holdsRenewal(p.Step) {
		return Done
	}
	record := p.Record()
	switch {
	case !record.Exists():
		return Start
	case record.Execution < p.Execution.Number && beforeFrom && p.Step.Action == nil:
		return Reenter
	case record.Execution < p.Execution.Number:
		return p.replayed(record)
	case record.HasFailed():
		return Failed
	case record.Status == ledger.Succeeded || record.Status == ledger.Skipped:
		return Done
	}
	return Resume
}

// replayed is the verdict on a record that an earlier execution wrote.
func (p Place) replayed(record *ledger.Step) Verdict {
	kind, stands := p.Step.Kind, record.Status == ledger.Succeeded && record.Undone == nil
	switch {
	case record.Kind != kind && (!kind.IsAction() || !record.Kind.IsAction()), stands && (p.targetRanAgain() || p.renews(p.Step) && p.IsLogin()):
		return Start
	case p.Forced() && (record.Undone == nil || record.Undone.In < p.forcedIn()):
		// A write that was undone after it was forced is not forced again: the cases below decide.
		kept := record.IsWrite() || kind == workflow.Call || kind == workflow.Gate && !p.rewound()
		return choose(stands && kept && p.outlastsRewind(), Done, Start)
	case record.Undone != nil && !p.staysUndone():
		return Start
	case record.HasFailed() && p.failureStands():
		return Failed
	case record.Status == ledger.Skipped:
		return choose(record.Jumped || p.Stale(record.Changed), Start, Done)
	case record.Status == ledger.Succeeded && kind.IsInline():
		return choose(p.Stale(record.Changed), Start, Done)
	case record.Status == ledger.Succeeded && p.complete(), record.Undone != nil && !record.HasFailed():
		return Done
	}
	return choose(p.canReenter(), Reenter, Start)
}

// outlastsRewind reports whether the step's write is reused even by a replay from the start or from a
// step. That holds on a failure path, and for an undo, which has nothing to do until its target runs
// again.
func (p Place) outlastsRewind() bool { return p.Step.PathOwner() != nil || p.isUndo() }

func (p Place) isUndo() bool { return p.Step.Action != nil && p.Step.Action.Undoes != "" }

func choose(condition bool, then, otherwise Verdict) Verdict {
	if condition {
		return then
	}
	return otherwise
}

// From is the position of the top-level step that a replay was asked to run from, or 0.
func (v *View) From() int {
	if from := v.Execution.Terms.From; from != ledger.FromStart && from != ledger.FromFailure {
		return v.Plan.Step(from).Position()
	}
	return 0
}

// rewound reports whether the execution runs from the start or from a step, and not from the failure.
func (v *View) rewound() bool { return v.Execution.Terms.From != ledger.FromFailure }

// Forced reports whether the step is to run again even if it succeeded: the replay is from the
// start or from a step, or the step is on a failure path that is being taken again.
func (p Place) Forced() bool { return p.forcedIn() > 0 }

// forcedIn is the last execution that has Forced the step, or 0.
func (p Place) forcedIn() (execution int) {
	if p.rewound() {
		return p.Execution.Number
	}
	for owner := p.Step.PathOwner(); owner != nil; owner = owner.PathOwner() {
		if again := p.To(owner).Record().Execution; again > p.Record().Execution {
			execution = max(execution, again)
		}
	}
	return execution
}

// Stale reports whether a step before this one has run since the given execution, so that what this one
// evaluated may be out of date.
func (p Place) Stale(since int) bool {
	if since >= p.Execution.Number {
		return false
	}
	for step := p.Step; step != nil; step = step.Parent() {
		for _, earlier := range slices.Backward(step.Siblings()[:step.Position()]) {
			if record := p.To(earlier).Record(); record.Changed > since && record.Status != ledger.Skipped {
				return true
			}
		}
	}
	return p.PreviousChanged(since)
}

// KeepsInput reports whether a step that begins again is given its recorded input.
func (p Place) KeepsInput() bool {
	record := p.Record()
	unfinished := record.Status != ledger.Succeeded && record.Status != ledger.Skipped || p.Step.Kind == workflow.Call
	if !unfinished || record.Input.IsZero() || record.Undone != nil || record.Kind != p.Step.Kind || p.Forced() {
		return false
	}
	brought := func(e ledger.Execution) bool {
		return e.Number > record.Execution && (e.Terms.Latest || e.Terms.NewInput)
	}
	return !brought(*p.Execution) && !slices.ContainsFunc(p.Run.Executions, brought) && !p.Stale(record.Execution)
}

// KeepsBusinessKey reports whether a step that begins again goes on under the business key on record.
// One that ended before its first attempt may have an input that came after that key.
func (p Place) KeepsBusinessKey() bool {
	record := p.Record()
	return record.Effect.BusinessKey != "" && record.AttemptsIn(record.Execution) > 0 && p.KeepsInput()
}

// targetRanAgain reports whether the step that this one undoes has run since this one did.
func (p Place) targetRanAgain() bool {
	if !p.isUndo() {
		return false
	}
	target := p.To(p.Plan.Step(p.Step.Action.Undoes)).Record()
	ran := target.Execution
	if target.Status == ledger.Skipped { // It may have run in an execution before the one that skipped it.
		if ran = 0; len(target.Attempts) > 0 {
			ran = target.Attempts[len(target.Attempts)-1].Execution
		}
	}
	return ran > p.Record().Execution
}

// complete reports whether a step that succeeded holds nothing to replay.
func (p Place) complete() bool {
	record := p.Record()
	switch p.Step.Kind {
	case workflow.ForEach, workflow.Repeat:
		return record.Loop.Succeeded == record.Loop.Total && record.Loop.Incomplete == 0 && len(p.revisitedSlots()) == 0
	case workflow.Call:
		return !record.Call.Incomplete && !slices.ContainsFunc(p.Execution.Terms.Revisit, func(call ledger.Address) bool { return call.String() == record.String() })
	case workflow.Switch, workflow.Parallel:
		return p.canReenter() && !slices.ContainsFunc(p.Branches(), func(branch Outcome) bool {
			return branch.Status != ledger.Succeeded || branch.Changed > record.Changed
		})
	default:
		return true
	}
}

func (p Place) canReenter() bool {
	if p.Step.Kind == workflow.Switch {
		_, _, chosen := p.Case()
		return chosen
	}
	return p.Record().Entered
}
