package bulk

import (
	"context"
	"strings"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
)

// selects applies the filters that a run's own record answers.
func selects(bulk *ledger.Bulk, run *ledger.Run) bool {
	last, category := run.Last(), bulk.Terms.Category
	if run.Trigger.Kind == ledger.ByCall || last.Error == nil || last.EndedAt.After(bulk.StartedAt) {
		return false
	}
	return category == "" || failure.When{category}.Matches(last.Error)
}

// ready applies the rest, and asks whether the run would take a replay.
func (s *Service) ready(ctx context.Context, run *ledger.Run, terms ledger.BulkTerms) (bool, error) {
	if terms.Step != "" {
		if there, err := s.failedAt(ctx, run, terms.Step); err != nil || !there {
			return false, err
		}
	}
	return s.Replayer.Ready(ctx, targetOf(run), terms)
}

// failedAt reports whether the run failed at a step, given by its path or its id. After a slash
// comes the step at which the called run failed.
func (s *Service) failedAt(ctx context.Context, run *ledger.Run, step string) (bool, error) {
	cause := run.Last().Error
	if cause == nil {
		return false, nil
	}
	own, inChild, isDeeper := strings.Cut(step, "/")
	matches := own == cause.Step || own == cause.Step[strings.LastIndex(cause.Step, ".")+1:]
	if !matches || !isDeeper {
		return matches, nil
	}
	view, err := progress.Open(ctx, s.Ledger, run)
	if err != nil {
		return false, err
	}
	call := view.Find(cause.Step)
	if call == nil || call.Call == nil {
		return false, view.Err()
	}
	child, err := s.Ledger.Run(ctx, call.Call.Run)
	if err != nil {
		return false, err
	}
	return s.failedAt(ctx, child, inChild)
}
