package settle

import (
	"context"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/settle/halt"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

// Cancel marks a run cancelled and returns it. A run that succeeded or failed gets a refusal.
func (s *Service) Cancel(ctx context.Context, id, by string) (run *ledger.Run, err error) {
	err = ledger.Retry(ctx, func() error {
		if run, err = s.Ledger.Run(ctx, id); err != nil {
			return err
		}
		if status := run.Status(); !status.Open() && status != ledger.Cancelled {
			return refusal.Coded(refusal.Conflict, refusal.AlreadyEnded, "run %s has ended as %s, so there is nothing to cancel", id, status)
		}
		return s.markCancelled(ctx, run, by)
	})
	if err != nil {
		return nil, err
	}
	// The mark is what stops the run, so the cancel has happened even if tidying up fails.
	if _, _, err := s.Settled(context.WithoutCancel(ctx), id); err != nil {
		s.Log.WarnContext(ctx, "the run is cancelled, and the sweep will close its steps", "run", id, "error", err)
	}
	return run, nil
}

func (s *Service) markCancelled(ctx context.Context, run *ledger.Run, by string) error {
	execution := run.Last()
	if !execution.Status.Open() {
		return nil
	}
	execution.Aborted, execution.CancelledBy = execution.Status != ledger.Queued, by
	return s.close(ctx, progress.New(ctx, s.Ledger, nil, run, execution), ledger.Cancelled, nil)
}

// Settled reads a run, and does its follow-up work if it has ended.
func (s *Service) Settled(ctx context.Context, id string) (run *ledger.Run, report halt.Report, err error) {
	err = ledger.Retry(ctx, func() error {
		if run, err = s.Ledger.Run(ctx, id); err == nil {
			report, err = s.Finish(ctx, run)
		}
		return err
	})
	return run, report, err
}

func (s *Service) cancelCall(ctx context.Context, call ledger.Call) (report halt.Report, err error) {
	err = ledger.Retry(ctx, func() error {
		child, err := s.Ledger.Run(ctx, call.Run)
		// A later execution of the caller is at work there. Anyone else's replay is what the call waits for.
		if err != nil || child.Last().Number > call.Execution && child.FollowsCaller() {
			return err
		}
		if err := s.markCancelled(ctx, child, "run "+child.Trigger.Run); err != nil {
			return err
		}
		// Finish must look even if the follow-up is done, since the caller needs its report of writes in doubt.
		child.Owed = child.Status() != ledger.Succeeded || child.Owed
		report, err = s.Finish(ctx, child)
		return err
	})
	return report, err
}
