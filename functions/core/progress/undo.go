package progress

import (
	"slices"
	"time"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// Undo marks the step that this one undoes, and frees that step's business key. It returns
// what to write.
func (p Place) Undo(execution int, now time.Time) []ledger.Record {
	if p.Step.Action.Undoes == "" {
		return nil
	}
	target := p.To(p.Plan.Step(p.Step.Action.Undoes)).Record()
	if target.Effect.Key == "" || target.Status == ledger.Skipped && !target.InDoubt() {
		return nil
	}
	target.Undone = &ledger.Undo{By: p.Record().Address, In: execution}
	target.Note(now, "info", "undone by "+p.Record().Path)
	writes := []ledger.Record{target}
	if target.Effect.BusinessKey != "" {
		businessKey := &ledger.BusinessKey{ID: target.Effect.BusinessKey}
		if p.Read(nil, businessKey); businessKey.Exists() && businessKey.Key() == target.Effect.Key && !p.Ledger.Holds(businessKey.Lease) {
			businessKey.Forget()
			writes = append(writes, businessKey)
		}
	}
	return writes
}

// UndoAsResolved is Undo for a step that has just been resolved as applied. It acts ahead of the step if
// the replay could come to the undone target first, or never to the step itself, so that the target is not
// reused.
func (p Place) UndoAsResolved(now time.Time) []ledger.Record {
	resolution := p.Changes()[""].Resolve
	if resolution == nil || !resolution.Applied || !p.isUndo() || p.targetRanAgain() {
		return nil
	}
	target := p.To(p.Plan.Step(p.Step.Action.Undoes))
	owner := p.Step.PathOwner()
	fromOutside := owner != nil && !slices.Contains(workflow.Beside(pathOf(p.Step).Steps), target.Step) && len(target.Scope) <= len(owner.Loops())
	if target.Record().Undone != nil || !fromOutside && !p.rewound() {
		return nil
	}
	return p.Undo(p.Record().Execution, now)
}

// pathOf is the edge of the innermost failure path around a step that is on one.
func pathOf(step *workflow.Step) *workflow.Edge {
	for step.Edge() == nil {
		step = step.Parent()
	}
	return step.Edge()
}
