package simulation

import (
	"context"
	"slices"

	"github.com/reprise/reprise/shared/ledger"
)

// dismisser is the name under which people dismiss letters.
const dismisser = "someone"

type seenLetter struct {
	*ledger.Letter
	// about is the step that its path led to when it was filed. A later list may lead elsewhere.
	about *seenStep
	// closed is the write that closed it, and executions how many its run had by then.
	closed, executions int
}

func (l *seenLetter) isOpen() bool { return l != nil && l.ClosedBy == "" }

func (l *seenLetter) isDismissed() bool { return l != nil && l.ClosedBy == dismisser }

func (w *world) sawLetter(p *process, record *ledger.Letter) {
	w.tracef("p%d writes a letter of %s: %s %s, closed by %q", p.number, short(record.Run), record.Source, record.Step, record.ClosedBy)
	letter := w.letters[record.ID()]
	if letter == nil {
		letter = &seenLetter{}
		w.letters[record.ID()], w.letterList = letter, append(w.letterList, letter)
	} else if record.Source == ledger.FromItem && record.ClosedBy != dismisser && w.keepsOut(letter, record.Round) {
		w.violate(DismissalHolds, "the letter of %s in %s was dismissed, and a replay from the failure filed it again", record.Step, short(record.Run))
	}
	if letter.Letter = record; !letter.isOpen() {
		letter.closed, letter.executions = w.writes, len(w.runs[record.Run].Executions)
		if root := w.root(record.Run); letter.isDismissed() {
			root.changed, root.promise = w.writes, nil // No preview could know of this.
		}
		return
	}
	w.count("dead letter filed: " + string(record.Source))
	if record.Source == ledger.FromDoubt {
		letter.about = w.find(record.Run, record.Step)
	}
	w.reactToLetter(letter)
}

// keepsOut reports whether the letter was dismissed before the execution, and only replays from the
// failure have come since.
func (w *world) keepsOut(letter *seenLetter, execution int) bool {
	return letter.isDismissed() && execution > letter.executions && !slices.ContainsFunc(
		w.runs[letter.Run].Executions[letter.executions:execution], func(e ledger.Execution) bool { return e.Terms.From != ledger.FromFailure })
}

// checkNotDismissed judges a request by the items around its step.
func (w *world) checkNotDismissed(step *seenStep) {
	for _, around := range w.itemsAround(step) {
		execution := step.Execution
		if around.run != step.Run {
			if execution = w.callerOf(step.Run).Execution; !w.runs[step.Run].FollowsCaller() {
				continue
			}
		}
		if w.keepsOut(w.itemLetter(around), execution) {
			w.violate(DismissalHolds, "%s of %s was sent by a replay from the failure, though its item was dismissed", step.Path, short(step.Run))
		}
	}
}

// checkDoubtsFiled judges a run that has ended and owes nothing more. Unless it failed, nothing but a
// dead letter tells anyone of a write in doubt, in the run or in one that it called. A caller
// answers for a run that it has cancelled.
func (w *world) checkDoubtsFiled(run *seenRun) {
	if run.Status() == ledger.Failed || run.Last().CancelledBy == "run "+run.Trigger.Run {
		return
	}
	for _, step := range w.stepList {
		own := w.runs[step.Run]
		if (own == run || w.root(step.Run) == run && own.FollowsCaller()) && w.leavesDoubt(step) {
			if w.count("write in doubt that a run left behind"); !w.hasLetter(step) {
				w.violate(NoFailureLost, "%s has "+string(run.Status())+" with %s of %s in doubt, and no dead letter says so", short(run.ID), step.Path, short(step.Run))
			}
		}
	}
}

// isUnsettled reports whether the step is a write that has not succeeded, and that was neither undone nor resolved.
func (w *world) isUnsettled(step *seenStep) bool {
	resolved := step.Changes[""].Resolve != nil
	if call := w.callerOf(step.Run); call != nil {
		resolved = resolved || call.Changes[w.view(step.Run).PathOf(step.Address)].Resolve != nil
	}
	return step.IsWrite() && step.Status != ledger.Succeeded && step.Undone == nil && !resolved
}

// leavesDoubt reports whether the step sent a request whose outcome nobody knows, or failed although
// the upstream applied one.
func (w *world) leavesDoubt(step *seenStep) bool {
	if step.sentUnder == "" || step.sentUnder != step.Effect.Key {
		return false
	}
	unheardOf := step.appliedUnder == step.Effect.Key && (!step.Effect.Applied || step.Handling.Absorbed)
	// A doubt that came with a business key is for the run that caused it to tell.
	own := slices.ContainsFunc(step.Attempts, func(attempt ledger.Attempt) bool {
		// A claim that races with a cancel is taken back, and never sent.
		sent := !attempt.EndedAt.IsZero() || slices.ContainsFunc(step.requests, func(seen ledger.Attempt) bool { return seen.Number == attempt.Number })
		return sent && mayHaveLanded(attempt)
	})
	return (step.Effect.Doubt && own || unheardOf) && w.isUnsettled(step)
}

func mayHaveLanded(attempt ledger.Attempt) bool {
	return attempt.EndedAt.IsZero() || attempt.Error != nil && attempt.Error.InDoubt
}

// hasLetter reports whether a letter is about the step, its call or an item that holds it. One that
// someone dismissed counts if the step has since sent nothing, or only what was refused.
func (w *world) hasLetter(step *seenStep) bool {
	tells := func(letter *seenLetter) bool {
		sameDoubt := letter.isDismissed() && letter.Source == ledger.FromDoubt && letter.Run == step.Run &&
			!slices.ContainsFunc(step.Attempts, func(a ledger.Attempt) bool { return a.Execution > letter.Round && mayHaveLanded(a) })
		return letter.isOpen() || letter.isDismissed() && letter.closed > step.sent || sameDoubt
	}
	call := w.callerOf(step.Run)
	return slices.ContainsFunc(w.itemsAround(step), func(around item) bool { return tells(w.itemLetter(around)) }) ||
		slices.ContainsFunc(w.letterList, func(letter *seenLetter) bool {
			return letter.about != nil && (letter.about == step || letter.about == call) && tells(letter)
		})
}

// checkItemLetters holds the letters of a foreach under `continue` against how its items ended.
func (w *world) checkItemLetters(each *seenStep) {
	if each.Loop == nil || each.Status != ledger.Succeeded || each.Loop.Total == 0 || !each.In(w.planOf(each.Step)).OutlastsItems() {
		return
	}
	view := w.view(each.Run)
	pages, err := view.Ledger.Pages(context.Background(), each.Step, 0)
	if w.fail(err); err != nil {
		return
	}
	for index, slot := range view.Slots(each.Step, ledger.Indexes{{0, each.Loop.Total}}.All()) {
		letter := w.itemLetter(item{each.Run, each.Item(slot)})
		switch failed := pages[0].Mark(index) == ledger.ItemFailed; {
		case failed && !letter.isOpen() && !letter.isDismissed():
			w.violate(NoFailureLost, "item %d of %s in %s failed, and has no open dead letter", index, each.Path, short(each.Run))
		case letter.isOpen() && !failed:
			w.violate(NothingLeftOpen, "item %d of %s in %s succeeded, and its dead letter is open", index, each.Path, short(each.Run))
		}
	}
}

func (w *world) itemLetter(of item) *seenLetter {
	return w.letters[ledger.LetterOf(of.run, "item", ledger.Address{Scope: of.scope}.String()).ID()]
}

func (w *world) checkHandlerLetter(run *seenRun) {
	failed := slices.ContainsFunc(run.Executions, func(e ledger.Execution) bool { return e.Status == ledger.Failed })
	if run.Trigger.Kind == ledger.ByError && failed && w.letters[ledger.LetterOf(run.Trigger.Run, "handler").ID()] == nil {
		w.violate(NoFailureLost, "the handler %s failed, and left no dead letter", short(run.ID))
	}
}
