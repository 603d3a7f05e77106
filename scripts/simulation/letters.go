package simulation

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/ledger"
)

// checkEnd judges an execution as it ends.
func (w *world) checkEnd(run *seenRun) {
	if run.Status() != ledger.Succeeded {
		return
	}
	w.checkPromisedEnd(run)
	for _, step := range w.stepList {
		if step.Run == run.ID && w.absorbedNow(step) && w.leavesDoubt(step) && !w.hasLetter(step) {
			w.violate(NoFailureLost, "%s succeeded with %s in doubt, and no dead letter says so", short(run.ID), step.Path)
		}
	}
}

// absorbedNow reports whether the run's last execution went on without the step: it either began
// the step, or went back into a container that holds it, and absorbed that container's failure.
func (w *world) absorbedNow(record *seenStep) bool {
	last := w.runs[record.Run].Last()
	if record.Execution == last.Number {
		return true
	}
	step := record.In(w.plans[last.Version])
	if step == nil || last.Terms.From != ledger.FromFailure || !w.onTheWay(record) {
		return false
	}
	for ; step.Parent() != nil; step = step.Parent() {
		if around := w.step(record.Run, record.Scope.Of(step.Parent())); step.Branch() != nil && around.Execution == last.Number {
			return around.Handling.Absorbed && around.Entered && (around.Loop == nil || around.Loop.Listing <= record.Execution)
		}
	}
	return false
}

// leavesDoubt reports whether the step is a write that did not succeed though the upstream applied
// it, or a call that did not succeed and holds such a write.
func (w *world) leavesDoubt(step *seenStep) bool {
	if step.Status == ledger.Succeeded || step.Status == ledger.Skipped || step.Undone != nil {
		return false
	}
	if step.Call == nil || !step.Entered {
		return step.IsWrite() && slices.ContainsFunc(step.requests, func(a ledger.Attempt) bool { return a.Execution == step.Execution }) &&
			(step.InDoubt() || w.applied[step.Effect.Key] && step.Effect.BusinessKey == "")
	}
	return slices.ContainsFunc(w.stepList, func(inner *seenStep) bool {
		return inner.Run == step.Call.Run && inner.Execution == step.Call.Execution && w.leavesDoubt(inner) && !w.hasLetter(inner)
	})
}

// hasLetter reports whether an open letter is about the step, or about a failed item that holds it.
func (w *world) hasLetter(step *seenStep) bool {
	for depth := range step.Scope {
		if letter := w.itemLetter(step.Run, step.Scope[:depth+1]); letter != nil && letter.ClosedBy == "" {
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

// checkItemLetters holds the letters of a foreach under `continue` against how its items ended.
func (w *world) checkItemLetters(each *seenStep) {
	if each.Loop == nil || each.Status != ledger.Succeeded || each.Loop.Total == 0 || !each.In(w.planOf(each.Step)).Foreach.Continue {
		return
	}
	view := w.view(each.Run)
	pages, err := view.Ledger.Pages(context.Background(), each.Step, 0)
	if w.fail(err); err != nil {
		return
	}
	for index, slot := range view.Slots(each.Step, ledger.Indexes{{0, each.Loop.Total}}.All()) {
		letter := w.itemLetter(each.Run, each.Item(slot))
		switch failed, open := pages[0].Mark(index) == ledger.ItemFailed, letter != nil && letter.ClosedBy == ""; {
		case failed && !open:
			w.violate(NoFailureLost, "item %d of %s in %s failed, and has no open dead letter", index, each.Path, short(each.Run))
		case open && !failed:
			w.violate(NothingLeftOpen, "item %d of %s in %s succeeded, and its dead letter is open", index, each.Path, short(each.Run))
		}
	}
}

func (w *world) itemLetter(run string, item ledger.Scope) *ledger.Letter {
	return w.letters[ledger.LetterOf(run, "item", ledger.Address{Scope: item}.String()).ID()]
}

func (w *world) checkHandlerLetter(run *seenRun) {
	failed := slices.ContainsFunc(run.Executions, func(e ledger.Execution) bool { return e.Status == ledger.Failed })
	if run.Trigger.Kind == ledger.ByError && failed && w.letters[ledger.LetterOf(run.Trigger.Run, "handler", run.ID).ID()] == nil {
		w.violate(NoFailureLost, "the handler %s failed, and left no dead letter", short(run.ID))
	}
}
