package simulation

import (
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// root is the run that called this one, or else this one.
func (w *witness) root(run string) *seenRun {
	if call := w.callerOf(run); call != nil {
		return w.runs[call.Run]
	}
	return w.runs[run]
}

// callerOf is the step that called the run, or nil.
func (w *witness) callerOf(run string) *seenStep {
	if trigger := w.runs[run].Trigger; trigger.Kind == ledger.ByCall {
		return w.step(trigger.Run, *trigger.Call)
	}
	return nil
}

// around lists the containers and the call that hold a step, innermost first. A failure path is
// not inside the step that it belongs to.
func (w *world) around(record *seenStep) (outer []*seenStep) {
	for step := record.In(w.planOf(record.Step)); step.Parent() != nil; step = step.Parent() {
		if step.Branch() != nil {
			outer = append(outer, w.step(record.Run, record.Scope.Of(step.Parent())))
		}
	}
	if call := w.callerOf(record.Run); call != nil {
		outer = append(append(outer, call), w.around(call)...)
	}
	return outer
}

// item names one item of a foreach.
type item struct {
	run   string
	scope ledger.Scope
}

// itemsAround lists the items that hold a step, or the call of its run.
func (w *world) itemsAround(step *seenStep) (items []item) {
	for ; step != nil; step = w.callerOf(step.Run) {
		for depth := range step.Scope {
			items = append(items, item{step.Run, step.Scope[:depth+1]})
		}
	}
	return items
}

// inList reports whether each item around the step is still in its foreach's list.
func (w *world) inList(step *seenStep) bool {
	return !slices.ContainsFunc(w.itemsAround(step), func(around item) bool {
		each := w.step(around.run, around.scope.Loop())
		return each.Kind == workflow.ForEach && w.view(around.run).List(each.Step).BySlot[around.scope[len(around.scope)-1].Slot].Index >= each.Loop.Total
	})
}

// onTheWay reports whether no switch has turned the run away from the step.
func (w *world) onTheWay(step *seenStep) bool {
	if call := w.callerOf(step.Run); call != nil && !w.onTheWay(call) {
		return false
	}
	view := w.view(step.Run)
	planned := step.In(view.Plan)
	return planned != nil && view.At(planned, step.Scope).OnTheWay()
}
