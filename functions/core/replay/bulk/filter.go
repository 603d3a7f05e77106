package bulk

import (
	"context"
	"errors"
	"strings"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

// choice is what becomes of a failed run. It is empty for one that the filters do not select.
type choice struct {
	target  *ledger.BulkTarget
	leftOut refusal.Code
}

func (s *Service) choose(ctx context.Context, bulk *ledger.Bulk, run *ledger.Run) (chosen choice, err error) {
	if selected, err := s.selects(ctx, bulk, run); err != nil || !selected {
		return chosen, err
	}
	chosen.target = targetOf(run)
	switch {
	case !run.InIncident():
		return choice{leftOut: dismissed}, nil
	case run.Trigger.Kind != ledger.ByCall:
	case bulk.Terms.Workflow == "": // Its caller may be selected too.
		return choice{leftOut: called}, nil
	default:
		caller, err := s.topmostCaller(ctx, run)
		if err != nil || caller.Status() != ledger.Failed && caller.Status() != ledger.Succeeded {
			return choice{leftOut: callerMovedOn}, err
		}
		if caller != run {
			chosen.target.Through = targetOf(caller)
		}
	}
	chosen.leftOut, err = s.Replayer.Refusal(ctx, chosen.target.Replayed(), bulk.Terms)
	if chosen.leftOut == refusal.NothingToRun && chosen.target.Through != nil {
		chosen.leftOut = callerMovedOn
	}
	return chosen, err
}

// topmostCaller is the run itself if no caller of it is kept.
func (s *Service) topmostCaller(ctx context.Context, run *ledger.Run) (*ledger.Run, error) {
	for run.Trigger.Kind == ledger.ByCall {
		caller, err := s.Ledger.Run(ctx, run.Trigger.Run)
		if errors.Is(err, ledger.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		run = caller
	}
	return run, nil
}

// selects applies the filters that the list of runs does not.
func (s *Service) selects(ctx context.Context, bulk *ledger.Bulk, run *ledger.Run) (bool, error) {
	last, terms := run.Last(), bulk.Terms
	switch {
	case last.Error == nil || last.EndedAt.After(bulk.StartedAt):
		return false, nil
	case terms.Category != "" && !(failure.When{terms.Category}).Matches(last.Error):
		return false, nil
	case terms.Step != "":
		return s.failedAt(ctx, run, terms.Step)
	}
	return !terms.NoStep || last.Error.Step == "", nil
}

// failedAt reports whether the run failed at a step, given by its path or its id. After a slash
// comes the step at which the called run failed.
func (s *Service) failedAt(ctx context.Context, run *ledger.Run, step string) (bool, error) {
	cause := run.Last().Error
	if cause == nil {
		return false, nil
	}
	own, inChild, isDeeper := strings.Cut(step, "/")
	matches := own == cause.Step || own == run.Cause().Step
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
