package settle

import (
	"context"
	"errors"
	"strconv"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
)

// maxRevivals is how often a run whose machine died is given a new segment before it fails, unless it gets further.
const maxRevivals = 3

// countDeath notes that the machine of an open run has ended. It returns the run's failure if it
// is not to have another.
func countDeath(view *progress.View, caught *task.Caught) *failure.Error {
	execution := view.Execution
	// The machines of earlier releases give up on a throttle.
	if caught != nil && (caught.Error == task.Continue || caught.Error == task.Throttled) {
		execution.Revivals = 0
		return nil
	}
	if at := reached(view); at != execution.DiedAt {
		execution.Revivals, execution.DiedAt = 0, at
	}
	if execution.Revivals < maxRevivals {
		execution.Revivals++
		return nil
	}
	cause := failure.New(failure.Crash, "the state machine died %d times before the run could end", maxRevivals+1)
	if caught != nil && caught.Error != task.Stop {
		cause.Message += ", last with " + caught.Error
	}
	return cause
}

// reached is a digest that changes whenever a step or an item of the run ends.
func reached(view *progress.View) string {
	var ended []string
	for _, place := range view.Beneath(view.Plan.Steps, nil) {
		if record := place.Record(); record.Status == ledger.Succeeded || record.Status == ledger.Failed {
			ended = append(ended, record.Path, strconv.Itoa(record.Execution))
		} else if record.Loop != nil {
			ended = append(ended, record.Path, strconv.Itoa(record.Loop.Succeeded), strconv.Itoa(record.Loop.Failed))
		}
	}
	return ledger.Derive(ended...)
}

// relaunch starts a machine that is missing, or fails the run if that can never work.
func (s *Service) relaunch(ctx context.Context, run *ledger.Run) error {
	if s.Pace != nil {
		if err := s.Pace(ctx); err != nil {
			return err
		}
	}
	if err := s.Runs.Launch(ctx, run); !errors.Is(err, engine.ErrNoMachine) {
		return err
	}
	view, err := progress.Open(ctx, s.Ledger, run)
	if err != nil {
		return err
	}
	return s.interrupt(ctx, view, failure.New(failure.Crash,
		"the state machine of version %s has been deleted: replay the run on the latest definition", view.Execution.Version))
}
