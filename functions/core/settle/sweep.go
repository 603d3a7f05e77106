package settle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
)

const (
	sweepPage = 100
	// longestLook bounds the time between two looks at an open run. It grows with the run's age,
	// because Step Functions describes only a few executions a second.
	longestLook = 6 * time.Hour
)

// Reconcile acts on a status event of the named machine execution. Events get lost, repeated and
// reordered, so it takes one only as a hint, and asks the engine.
func (s *Service) Reconcile(ctx context.Context, name string) error {
	named, ours := engine.ParseName(name)
	if !ours {
		return nil
	}
	return s.examineByID(ctx, named.ID)
}

// Resume looks at every open run, due or not. A laptop calls it at its start, when its engine is empty.
func (s *Service) Resume(ctx context.Context) error {
	return errors.Join(s.examineDue(ctx, time.Time{}, 0), s.Services.Sweep(ctx), s.Runs.SweepLines(ctx, ""))
}

// Sweep looks at the runs that are due, and deletes those past their retention. It stops when
// the context ends, and the next sweep goes on.
func (s *Service) Sweep(ctx context.Context) error {
	return errors.Join(s.Services.Sweep(ctx), s.Events.Sweep(ctx), s.examineDue(ctx, s.Clock.Now(), s.Rest), s.Runs.SweepLines(ctx, ""),
		s.FinishErasures(ctx), s.expire(ctx), s.Ledger.Tidy(ctx, sweepPage))
}

func (s *Service) examineDue(ctx context.Context, by time.Time, rest time.Duration) error {
	var first error
	for after := ""; ; {
		due, err := s.Ledger.DueRuns(ctx, by, after, sweepPage)
		if err != nil || len(due) == 0 {
			return errors.Join(first, err)
		}
		after = due[len(due)-1].DueCursor()
		for _, run := range due {
			err := s.examine(ctx, run)
			if errors.Is(err, table.ErrConflict) {
				err = s.examineByID(ctx, run.ID)
			}
			if err == nil && rest > 0 && run.Status() == ledger.Waiting {
				err = s.Clock.Sleep(ctx, rest)
			}
			// One run's trouble must not keep the sweep from the others.
			if err != nil && first == nil {
				first = fmt.Errorf("settle run %s: %w", run.ID, err)
			}
		}
	}
}

func (s *Service) examineByID(ctx context.Context, id string) error {
	return ledger.Retry(ctx, func() error {
		run, err := s.Ledger.Run(ctx, id)
		if errors.Is(err, ledger.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		return s.examine(ctx, run)
	})
}

// examine brings a run's record and its machine into agreement.
func (s *Service) examine(ctx context.Context, run *ledger.Run) error {
	execution := run.Last()
	if !execution.Status.Open() {
		_, err := s.Finish(ctx, run)
		return err
	}
	if execution.Status == ledger.Queued {
		return nil // It has no machine yet.
	}
	if s.overdue(execution) {
		view, err := progress.Open(ctx, s.Ledger, run)
		if err != nil {
			return err
		}
		return s.timeOut(ctx, view)
	}
	state, err := s.Engine.Describe(ctx, run.Ref(execution))
	switch {
	case err != nil:
		return err
	case state == engine.Aborted:
		if err := s.markCancelled(ctx, run, "a stop in Step Functions"); err != nil {
			return err
		}
		_, err = s.Finish(ctx, run)
		return err
	case state == engine.Full:
		return s.conclude(ctx, run, &task.Caught{Error: task.Continue})
	case state != engine.Running && state != engine.Missing:
		return s.conclude(ctx, run, nil)
	}
	if now := s.Clock.Now(); !now.Before(run.Due) {
		if state == engine.Running && len(run.Wakes) == 0 {
			now = now.Add(min(now.Sub(execution.StartedAt), longestLook))
		}
		run.LookAgain(now.Add(runs.Grace))
		if err := s.Ledger.SaveUnsynced(ctx, run); err != nil { // If it is lost, the sweep only looks again sooner.
			return err
		}
	}
	if state == engine.Missing {
		return s.relaunch(ctx, run)
	}
	return s.Runs.Wake(ctx, run)
}
