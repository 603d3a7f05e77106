package task

import (
	"github.com/reprise/reprise/shared/workflow"
)

// CrashRetries is how often a machine calls a handler again after errors that it did not name.
const CrashRetries = 8

// Throttled is the error of a function that was not started, for lack of concurrency. A handler gives
// it too when AWS has throttled a call of its own, such as a write to the table.
const Throttled = "Lambda.TooManyRequestsException"

// What the compiled states add to an execution's history. A machine cannot see its own count,
// so loops reserve the most that a batch can add.
const (
	// EventBudget leaves a fifth of Step Functions' 25,000 events for crashes and for polling.
	EventBudget = 20_000

	taskEvents      = 5
	retryEvents     = 3
	stateEvents     = 2
	waitLoopEvents  = taskEvents + 2*stateEvents
	containerEvents = 2*taskEvents + 3*stateEvents + waitLoopEvents
	// aheadEvents covers a Task that runs ahead, and the call by which a step's own Task takes over its back-off.
	aheadEvents = taskEvents + retryEvents
	// iterationEvents covers an iteration's start, end and Succeed state, and a lane's Task and Choice before and after an item.
	iterationEvents = 2*stateEvents + 2*(taskEvents+stateEvents)
)

// Events is the most that one pass through the steps adds, with one item of each foreach.
func Events(steps []*workflow.Step) (events int) {
	for _, group := range Groups(steps) {
		step, worstEdge := group.Step, 0
		for _, edge := range step.OnFailure {
			worstEdge = max(worstEdge, Events(edge.Steps)+taskEvents)
		}
		events += worstEdge + ownEvents(step)
	}
	return events + len(Stretches(steps))*aheadEvents
}

// ItemEvents is the most that one item of the foreach adds.
func ItemEvents(each *workflow.Step) int { return iterationEvents + Events(each.Body()) }

// BatchEvents is what a foreach adds for each batch, besides its items.
const BatchEvents = containerEvents

func ownEvents(step *workflow.Step) int {
	traits := step.Kind.Traits()
	switch {
	case step.Service() != "": // Its retries are waited out in loops, and it may be parked or paced before each.
		return step.Action.Retry.Attempts * (3*taskEvents + 2*waitLoopEvents)
	case step.Action != nil:
		return taskEvents + (step.Action.Retry.Attempts-1)*(retryEvents+waitLoopEvents) + waitLoopEvents
	case traits.Inline:
		return taskEvents
	case traits.ByItem:
		return containerEvents + ItemEvents(step)
	}
	// A step that waits has no branches, and takes no more states than one that has.
	events := containerEvents
	for _, branch := range step.Branches {
		events += stateEvents + Events(branch.Steps)
	}
	return events
}
