package settle

import (
	"context"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/settle/halt"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
)

// lettersPage is how many open dead letters are read at a time.
const lettersPage = 1000

// reviewLetters brings the run's dead letters into line with an execution that has ended.
func (s *Service) reviewLetters(ctx context.Context, view *progress.View, report halt.Report) error {
	run, execution := view.Run, view.Execution
	if execution.Number > 1 {
		if err := s.closeMended(ctx, view); err != nil {
			return err
		}
	}
	byCaller := run.Trigger.Kind == ledger.ByCall && execution.CancelledBy == "run "+run.Trigger.Run
	switch {
	case execution.Status == ledger.Succeeded || len(report.Doubts) == 0 && !run.HadDoubt():
		return nil
	case execution.Status == ledger.Cancelled && !byCaller:
		return s.fileDoubts(view, "the run was cancelled", nil)
	case execution.Number > 1: // report.Doubts need no letter: the run's failure, or its caller's, tells of them.
		return s.fileDoubts(view, progress.LeftOut, report.Doubts)
	}
	return nil
}

func (s *Service) fileDoubts(view *progress.View, why string, reported []*failure.Error) error {
	for then := range view.Definitions() {
		if err := then.FileDoubts(then.Plan.Steps, nil, why, reported, s.Metrics); err != nil {
			return err
		}
	}
	return view.Err()
}

// closeMended closes the letters whose cause a replay has removed.
func (s *Service) closeMended(ctx context.Context, view *progress.View) error {
	for before := ""; ; {
		letters, err := s.Ledger.Letters(ctx, view.Run.ID, before, lettersPage)
		if err != nil {
			return err
		}
		for _, letter := range letters {
			if before = letter.Cursor(); letter.Origin != nil && mended(view, letter) && view.Err() == nil {
				if err := s.Ledger.Dismiss(ctx, letter.ID(), ledger.ClosedByReplay); err != nil {
					return err
				}
			}
		}
		if len(letters) < lettersPage {
			return view.Err()
		}
	}
}

// mended reports whether the letter's write is no longer in doubt, or the step whose failure path filed it has succeeded.
func mended(view *progress.View, letter *ledger.Letter) bool {
	record := view.Record(*letter.Origin)
	if letter.Source == ledger.FromDoubt {
		settled := record.Call == nil && (!record.InDoubt() || record.Changes[""].Resolve != nil)
		return settled || record.Status == ledger.Succeeded
	}
	for owner := letter.Origin.In(view.Plan); owner != nil && owner.PathOwner() != nil; {
		owner = owner.PathOwner()
		if failed := view.At(owner, letter.Origin.Scope).Record(); failed.Status == ledger.Succeeded && failed.Execution > letter.Round {
			return true
		}
	}
	return false
}
