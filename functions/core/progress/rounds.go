package progress

import (
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// OutdatedAt gives the rounds of a repeat that are out of date once this execution has come to the given
// one, or nil. A replay that goes back into a finished round may change what all later ones read as `previous`.
func (p Place) OutdatedAt(round int) *ledger.Outdated {
	switch loop := p.Record().Loop; {
	case round >= loop.Total:
	case loop.Outdated.Covers(round):
		return &ledger.Outdated{From: round, In: loop.Outdated.In}
	case round < loop.Total-1 && (p.Step.Repeat.Until.Refs().Uses("previous") || readsPrevious(p.Step.Body())):
		return &ledger.Outdated{From: round + 1, In: p.Execution.Number}
	}
	return nil
}

func readsPrevious(steps []*workflow.Step) bool {
	return slices.ContainsFunc(workflow.Beside(steps), func(step *workflow.Step) bool {
		return step.Refs().Uses("previous") || step.Kind == workflow.ForEach && readsPrevious(step.Body())
	})
}

// PreviousChanged reports whether the step reads `previous`, and that may have changed since the given execution.
func (p Place) PreviousChanged(since int) bool {
	repeat := workflow.Innermost(p.Step.Loops(), workflow.Repeat)
	if repeat == nil || !p.Step.Refs().Uses("previous") {
		return false
	}
	loop := p.To(repeat).Record().Loop
	return loop != nil && loop.Outdated.Covers(p.Scope[len(repeat.Loops())].Slot) && since < loop.Outdated.In
}
