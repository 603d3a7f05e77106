package runs

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
)

// Launch has the engine start the run's current segment. It may be repeated at any time.
func (s *Service) Launch(ctx context.Context, run *ledger.Run) error {
	execution := run.Last()
	input := task.Input{Run: run.Walk(execution), Items: []int{}}
	if execution.Unfit != nil {
		input.Entry = task.EntrySettle
	} else if execution.Number > 1 || execution.Segment > 0 {
		err := ledger.Retry(ctx, func() (err error) {
			input.Entry, err = s.prepare(ctx, run)
			return err
		})
		if err != nil {
			return err
		}
	}
	return s.Engine.Start(ctx, run.Ref(execution), input)
}

// LaunchOrLeave launches an execution that was just stored. If that fails, it leaves it to the sweep, so
// the caller's request has succeeded either way.
func (s *Service) LaunchOrLeave(ctx context.Context, run *ledger.Run) {
	if err := s.Launch(context.WithoutCancel(ctx), run); err != nil {
		s.Log.WarnContext(ctx, "the run is stored, and the sweep will start it", "run", run.ID, "error", err)
	}
}

// prepare notes a replay's edits and resolutions on their steps, and finds the Task to begin at.
func (s *Service) prepare(ctx context.Context, run *ledger.Run) (entry string, err error) {
	view, err := progress.Open(ctx, s.Ledger, run)
	if err != nil {
		return "", err
	}
	text, err := s.Ledger.Bytes(ctx, view.Execution.Terms.Amendments)
	if err != nil {
		return "", err
	}
	var amendments []ledger.Amendment
	if err := json.Unmarshal(text, &amendments); err != nil {
		return "", err
	}
	for _, amendment := range amendments {
		if place := view.At(amendment.In(view.Plan), amendment.Scope); place.Amend(amendment.Changes) {
			if err := view.Save(slices.Concat(place.UndoAsResolved(s.Clock.Now()), place.ShareResolved(), []ledger.Record{place.Record()})...); err != nil {
				return "", err
			}
		}
	}
	if at := view.Outcome().At; at != nil {
		return task.TaskOf(at).ID, view.Err()
	}
	return task.EntrySettle, view.Err()
}
