package settle

import (
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/fanout"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

// expiredAtOnce bounds what one deleter does in a sweep, so that it never holds up the next for long.
const expiredAtOnce = 5000

// expire deletes ended runs past their retention.
func (s *Service) expire(ctx context.Context) error {
	now := s.Clock.Now()
	for after, seen := "", 0; seen < expiredAtOnce*max(s.Ledger.AtOnce, 1); seen += sweepPage {
		old, err := s.Ledger.EndedRuns(ctx, now.Add(-s.Retention), after, sweepPage)
		if err != nil || len(old) == 0 {
			return err
		}
		after = old[len(old)-1].DueCursor()
		if err := fanout.Each(s.Ledger.AtOnce, old, func(_ int, run *ledger.Run) error { return s.expireRun(ctx, run, now) }); err != nil {
			return err
		}
	}
	return nil
}

// expireRun deletes a run, or looks at it again in a day if it is still needed. One that has just
// been replayed is left alone.
func (s *Service) expireRun(ctx context.Context, run *ledger.Run, now time.Time) error {
	needed, err := s.needed(ctx, run)
	if err == nil && needed {
		run.Due = now.Add(min(24*time.Hour, s.Retention) - s.Retention)
		err = s.Ledger.Save(ctx, run)
	} else if err == nil {
		err = s.Ledger.DeleteRun(ctx, run)
	}
	if errors.Is(err, table.ErrConflict) {
		return nil
	}
	return err
}

// needed reports whether the run has a caller that could replay into it, or an open dead letter.
// A write that a failed run has left in doubt gets one now, so that someone must settle or dismiss it.
func (s *Service) needed(ctx context.Context, run *ledger.Run) (bool, error) {
	if run.Trigger.Kind == ledger.ByCall {
		caller := &ledger.Run{ID: run.Trigger.Run}
		if err := s.Ledger.Load(ctx, caller); err != nil || caller.Exists() {
			return true, err
		}
	}
	// The doubts of an execution that a caller started are filed by that caller.
	if last := run.Last(); last.Status == ledger.Failed && last.InDoubt && !run.FollowsCaller() {
		view, err := progress.Open(ctx, s.Ledger, run)
		if err == nil {
			err = s.fileDoubts(view, "nobody settled it within the run's retention", nil)
		}
		if err != nil {
			return true, err
		}
	}
	return s.Ledger.HasOpenLetter(ctx, run.ID)
}
