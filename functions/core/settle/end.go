package settle

import (
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/settle/halt"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
)

// end closes the execution, then does what follows from that.
func (s *Service) end(ctx context.Context, view *progress.View, status ledger.Status, cause *failure.Error) error {
	if err := s.close(ctx, view, status, cause); err != nil {
		return err
	}
	_, err := s.Finish(ctx, view.Run)
	return err
}

// close ends an execution in one write. That write sets Run.Owed if there is follow-up work, so that the
// sweep does it if the process dies here.
func (s *Service) close(ctx context.Context, view *progress.View, status ledger.Status, cause *failure.Error) error {
	run, execution, now := view.Run, view.Execution, s.Clock.Now()
	execution.Status, execution.Error, execution.EndedAt = status, cause, now
	run.WaitingSteps, run.Wakes, run.Due = 0, nil, now
	if status == ledger.Failed && view.Plan.OnError != "" && run.Trigger.Kind != ledger.ByCall && run.Trigger.Kind != ledger.ByError {
		execution.Handler = handlerRequest(view).ID()
	}
	if run.Owed = status != ledger.Succeeded || owesAfterSuccess(run); run.Owed {
		run.Due = now.Add(runs.Grace)
	}
	if err := s.saveEnded(ctx, view); err != nil {
		return err
	}
	switch status {
	case ledger.Succeeded:
		s.Metrics.Count(metrics.RunsSucceeded, run.Workflow)
	case ledger.Failed:
		s.Metrics.Count(metrics.RunsFailed, run.Workflow)
		s.Log.WarnContext(ctx, "run failed", "run", run.ID, "workflow", run.Workflow, "execution", execution.Number,
			"step", cause.Step, "category", cause.Category, "error", cause.Message)
	default:
	}
	return nil
}

func owesAfterSuccess(run *ledger.Run) bool {
	return run.Last().Number > 1 || run.Trigger.Kind == ledger.ByCall || run.Last().Line != ""
}

// CloseAtOnce ends a run that has succeeded and owes nothing, which takes no engine. It reports
// false, and leaves the run as it is, if the end needs more than that.
func (s *Service) CloseAtOnce(ctx context.Context, view *progress.View) (closed bool, err error) {
	outcome := view.Outcome()
	if outcome.Status != ledger.Succeeded || owesAfterSuccess(view.Run) || view.Execution.Traced && s.Export == nil {
		return false, view.Err()
	}
	if view.Run.Output, err = s.output(ctx, view, outcome); err == nil {
		return true, s.close(ctx, view, ledger.Succeeded, nil)
	}
	if variables.Fault(err, "") != nil {
		return false, nil
	}
	return false, err
}

// Halter closes open steps, and cancels called runs through this service.
func (s *Service) Halter() halt.Halter {
	return halt.Halter{Clock: s.Clock, Metrics: s.Metrics, CancelCall: s.cancelCall}
}

// Finish does the follow-up work of an ended execution: it closes open steps, files and closes dead
// letters, and starts the error handler or wakes the caller. Each part may be repeated. While an attempt
// is in flight, Run.Owed stays set and the sweep comes back. It returns table.ErrConflict if the run must
// be read again.
func (s *Service) Finish(ctx context.Context, run *ledger.Run) (report halt.Report, err error) {
	if !run.Owed {
		return report, nil
	}
	view, err := progress.Open(ctx, s.Ledger, run)
	if err != nil {
		return report, err
	}
	if err := s.Runs.Release(ctx, run); err != nil {
		return report, err
	}
	execution := view.Execution
	if execution.Status != ledger.Succeeded {
		if report, err = s.Halter().Halt(ctx, view.Beneath(view.Plan.Steps, nil)); err != nil {
			return report, err
		}
	}
	if err := s.reviewLetters(ctx, view, report); err != nil {
		return report, err
	}
	if err := errors.Join(view.Err(), s.tell(ctx, view)); err != nil {
		return report, err
	}
	// Last, since the caller may be a Task of that very machine.
	if execution.Aborted {
		if err := s.Engine.Stop(ctx, run.Ref(execution), "the run has ended as "+string(execution.Status)); err != nil {
			return report, err
		}
	}
	run.Owed, run.Due, execution.InDoubt = report.Busy(), execution.EndedAt, len(report.Doubts) > 0
	if now := s.Clock.Now(); run.Owed {
		run.Due = now.Add(min(max(now.Sub(execution.EndedAt)/4, time.Second), runs.Grace))
	}
	return report, s.saveEnded(ctx, view)
}

// saveEnded saves a run that has ended. The write that leaves nothing owed is followed by the export
// of the spans, so that they go out once, and hold nothing up.
func (s *Service) saveEnded(ctx context.Context, view *progress.View) error {
	exports := view.Execution.Traced && !view.Run.Owed && s.Export != nil
	view.Execution.Traced = view.Execution.Traced && view.Run.Owed
	err := view.Save(view.Run)
	if err == nil && exports {
		s.Export(ctx, view)
	}
	return err
}

// tell starts the error handler, wakes the caller, or files the dead letter of a handler that failed.
func (s *Service) tell(ctx context.Context, view *progress.View) error {
	run, execution := view.Run, view.Execution
	if execution.Status == ledger.Succeeded && execution.Number > 1 {
		if err := s.closeHandlerLetters(ctx, run); err != nil {
			return err
		}
	}
	switch {
	case execution.Handler != "":
		return s.startHandler(ctx, view)
	case run.Trigger.Kind == ledger.ByError && execution.Status == ledger.Failed:
		return s.fileFailedHandler(ctx, run)
	case run.Trigger.Kind == ledger.ByCall:
		call, err := s.Ledger.Step(ctx, run.Trigger.Run, *run.Trigger.Call)
		if err != nil || call.Token == "" {
			return err
		}
		return s.Engine.Wake(ctx, call.Token)
	}
	return nil
}
