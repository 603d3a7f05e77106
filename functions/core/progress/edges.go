package progress

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/workflow"
)

// failureStands reports whether a replay from the failure leaves an earlier execution's failure
// as it is: because an edge absorbed it, or to go on with a failure path that was cut short.
func (p Place) failureStands() bool {
	record, edge := p.Record(), p.Edge()
	switch handling := record.Handling; {
	case edge == nil || handling.Edge == 0:
		return false
	case handling.ResumedIn == p.Execution.Number:
		return true
	case handling.Absorbed:
		endsOnPath := func(step *workflow.Step) bool { return p.To(step).Record().Ends }
		return edge.Then != workflow.ThenFail || record.Ends && slices.ContainsFunc(edge.Steps, endsOnPath)
	case handling.Spent || len(p.Changes()) > 0:
		return false
	}
	begun := slices.ContainsFunc(edge.Steps, func(step *workflow.Step) bool {
		onPath := p.To(step).Record()
		return onPath.Execution >= record.Execution
	})
	return begun && !p.pathGaveUp(edge, record.Execution)
}

// pathGaveUp reports whether the failure path stopped at a `fail`.
func (p Place) pathGaveUp(edge *workflow.Edge, since int) bool {
	for _, step := range edge.Steps {
		at := p.To(step)
		record := at.Record()
		if !record.HasFailed() || record.Handling.Absorbed || record.Execution < since {
			continue
		}
		if inner := at.Edge(); inner != nil && !record.Handling.Spent {
			return at.pathGaveUp(inner, record.Execution)
		}
		path := record.Error.Step
		failed := p.Plan.Step(path[strings.LastIndex(path, ".")+1:])
		return failed != nil && failed.Kind == workflow.Fail
	}
	return false
}

// staysUndone reports whether the undo belongs to this execution, or to a failure that stands.
func (p Place) staysUndone() bool {
	undo := p.Record().Undone
	if undo.In == p.Execution.Number {
		return true
	}
	var descent []*workflow.Step
	for step := undo.By.In(p.Plan); step != nil && step.Parent() != nil && !shares(p.Step, step); step = step.Parent() {
		descent = append(descent, step)
	}
	for _, step := range slices.Backward(descent) {
		holder := p.At(step.Parent(), undo.By.Scope)
		if holder.Record().Execution < p.Execution.Number && holder.failureStands() {
			return true
		}
		if step.Edge() != nil {
			return false // That step runs again, and needs what its failure path undid.
		}
	}
	return false
}

// shares reports whether the step, or a step around it, is in the same list as other.
func shares(step, other *workflow.Step) bool {
	for ; step != nil; step = step.Parent() {
		if step.Siblings()[0] == other.Siblings()[0] {
			return true
		}
	}
	return false
}
