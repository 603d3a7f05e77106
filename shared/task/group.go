package task

import (
	"slices"

	"github.com/reprise/reprise/shared/workflow"
)

// Group is the steps that one Task takes. Transitions are most of the bill, so `set`, `log` and
// `fail` ride along with a neighbour unless the machine must be able to go to or from them.
type Group struct {
	Before []*workflow.Step
	Step   *workflow.Step
	After  []*workflow.Step
}

// Steps lists the group in order.
func (g Group) Steps() []*workflow.Step {
	return slices.Concat(g.Before, []*workflow.Step{g.Step}, g.After)
}

// Groups splits a list of steps into its Tasks.
func Groups(steps []*workflow.Step) []Group {
	var groups []Group
	for i := 0; i < len(steps); i++ {
		if hasTask(steps[i]) {
			group := GroupOf(steps[i])
			groups = append(groups, group)
			i += len(group.After)
		}
	}
	return groups
}

// GroupOf returns the group of a step that has a Task.
func GroupOf(step *workflow.Step) Group {
	list, at := step.Siblings(), step.Position()
	first := at
	for first > 0 && !hasTask(list[first-1]) {
		first--
	}
	group := Group{Before: list[first:at], Step: step}
	rest := list[at+1:]
	staysApart := func(s *workflow.Step) bool { return !canRide(s) || isTarget(s) }
	if step.Kind.IsAction() && len(step.OnFailure) == 0 && !slices.ContainsFunc(rest, staysApart) {
		group.After = rest
	}
	return group
}

func hasTask(step *workflow.Step) bool {
	list, next := step.Siblings(), step.Position()+1
	return !canRide(step) || next == len(list) || isTarget(list[next])
}

func canRide(step *workflow.Step) bool { return step.Kind.IsInline() && len(step.OnFailure) == 0 }

func isTarget(step *workflow.Step) bool {
	for _, earlier := range step.Siblings()[:step.Position()] {
		for _, edge := range earlier.OnFailure {
			if edge.Target == step.ID {
				return true
			}
		}
	}
	return false
}

// TaskOf returns the step whose Task begins with, or holds, the given step.
func TaskOf(step *workflow.Step) *workflow.Step {
	for _, group := range Groups(step.Siblings()) {
		if slices.Contains(group.Steps(), step) {
			return group.Step
		}
	}
	return step
}

// InStepFunction reports whether the step's Task is the step function's. An emit wakes other runs, which that cannot.
func InStepFunction(step *workflow.Step) bool {
	return step.Kind.IsAction() && step.Kind != workflow.Emit
}
