// Package settle ends executions, and does all that follows from an end. It runs as a machine's
// last Task, on status events, and from a sweep, so no end depends on any one of them.
package settle

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/reprise/reprise/functions/core/events"
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/services"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// Service settles runs.
type Service struct {
	Ledger    *ledger.Ledger
	Engine    engine.Engine
	Runs      *runs.Service
	Variables variables.Source
	Clock     clock.Clock
	Log       *slog.Logger
	Metrics   metrics.Recorder
	// Retention is how long an ended run is kept.
	Retention time.Duration
	// Redrive replays the run from its failure, if the execution is still its last.
	Redrive func(ctx context.Context, run string, execution int) error
	// Services and Events are swept along with the runs.
	Services *services.Manager
	Events   *events.Service
	// Export, if set, is given each traced execution once it has ended and its steps are closed.
	Export func(ctx context.Context, view *progress.View)
	// Pace, if set, is called before a run whose machine is missing is launched, and may wait.
	Pace func(ctx context.Context) error
	// Rest is how long a sweep pauses after a look at a run that waits, to leave the store to other work.
	Rest time.Duration
}

// Handle is the Task that every path of a machine ends in. It fails with the run's error if the run did.
func (s *Service) Handle(ctx context.Context, request task.Request) (task.Reply, error) {
	var run *ledger.Run
	err := ledger.Retry(ctx, func() (err error) {
		if run, err = s.Ledger.Run(ctx, request.Run.ID); err != nil {
			return err
		}
		switch current := run.Walk(run.Last()); {
		case current.Execution != request.Run.Execution:
			return nil
		case !run.Status().Open():
			_, err = s.Finish(ctx, run)
			return err
		case current.Segment != request.Run.Segment:
			return s.Runs.Launch(ctx, run) // An earlier delivery of this Task added a segment, and may not have started it.
		}
		return s.conclude(ctx, run, request.Caught)
	})
	if errors.Is(err, ledger.ErrNotFound) {
		return task.Reply{}, &task.Signal{Name: task.Cancelled, Message: err.Error()}
	}
	if err != nil {
		return task.Reply{}, err
	}
	return task.Reply{}, s.answer(ctx, run, request)
}

func (s *Service) answer(ctx context.Context, run *ledger.Run, request task.Request) error {
	execution := run.Executions[request.Run.Execution-1]
	signal := &task.Signal{Name: task.Cancelled, Message: "the run was cancelled"}
	switch execution.Status {
	case ledger.Running, ledger.Succeeded:
		return nil
	case ledger.Failed:
		signal = &task.Signal{Name: task.FailureName(execution.Error.Category), Message: execution.Error.Error()}
	default:
	}
	if at := request.Context; at == nil || at.RedriveTime == nil || !at.RedriveTime.After(execution.EndedAt) {
		return signal
	}
	err := s.Redrive(ctx, run.ID, execution.Number)
	if refusal.KindOf(err) != 0 {
		signal.Message = "the Redrive was refused: " + err.Error()
		return signal
	}
	return err
}

// conclude acts on an open run whose machine has come to its end, or has died.
func (s *Service) conclude(ctx context.Context, run *ledger.Run, caught *task.Caught) error {
	view, err := progress.Open(ctx, s.Ledger, run)
	if err != nil {
		return err
	}
	execution := view.Execution
	switch outcome := view.Outcome(); {
	case execution.Unfit != nil:
		return s.end(ctx, view, ledger.Failed, execution.Unfit)
	case outcome.Status == ledger.Succeeded:
		return s.succeed(ctx, view, outcome)
	case outcome.Status == ledger.Failed:
		return s.end(ctx, view, ledger.Failed, outcome.Error)
	case s.overdue(execution):
		return s.timeOut(ctx, view)
	}
	if cause := countDeath(view, caught); cause != nil {
		return s.interrupt(ctx, view, cause)
	}
	execution.Segment++
	run.LookAgain(s.Clock.Now().Add(runs.Grace))
	if err := view.Save(run); err != nil {
		return err
	}
	return s.Runs.Launch(ctx, run)
}

func (s *Service) overdue(execution *ledger.Execution) bool {
	return !execution.Deadline.IsZero() && !s.Clock.Now().Before(execution.Deadline)
}

func (s *Service) succeed(ctx context.Context, view *progress.View, outcome progress.Outcome) error {
	output, err := s.output(ctx, view, outcome)
	if fault := variables.Fault(err, ""); fault != nil {
		fault.Message = "the workflow's output: " + fault.Message
		return s.end(ctx, view, ledger.Failed, fault)
	}
	if err != nil {
		return err
	}
	// The letters are filed first, so that nobody sees a run succeed while a write in doubt has none.
	if view.Run.HadDoubt() {
		if err := s.fileDoubts(view, progress.LeftOut, nil); err != nil {
			return err
		}
	}
	view.Run.Output = output
	view.Execution.Incomplete = view.Run.Trigger.Kind == ledger.ByCall && view.Following().Outcome().Status != ledger.Succeeded
	return s.end(ctx, view, ledger.Succeeded, nil)
}

func (s *Service) output(ctx context.Context, view *progress.View, outcome progress.Outcome) (ledger.Value, error) {
	if outcome.Ended || view.Plan.Output == nil {
		if outcome.Output.JSON == nil {
			return outcome.Output, nil
		}
		return s.Ledger.CopyForRun(ctx, view.Run.ID, outcome.Output)
	}
	value, err := s.Variables.Eval(ctx, variables.Site{View: view}, view.Plan.Output, expression.Plain)
	if err != nil {
		return ledger.Value{}, err
	}
	data, err := variables.Encode("it", value, limits.GatheredBytes)
	if err != nil {
		return ledger.Value{}, err
	}
	return s.Ledger.KeepForRun(ctx, view.Run.ID, data)
}

func (s *Service) timeOut(ctx context.Context, view *progress.View) error {
	view.Execution.Aborted = true
	return s.interrupt(ctx, view, failure.New(failure.Timeout, "the run passed its timeout of %s", workflow.FormatDuration(view.Plan.Timeout)))
}

// interrupt fails a run from outside its steps, and names the step that it had got to.
func (s *Service) interrupt(ctx context.Context, view *progress.View, cause *failure.Error) error {
	for _, place := range view.Beneath(view.Plan.Steps, nil) {
		if record := place.Record(); record.Status.Open() {
			if cause.Step == "" || record.InDoubt() && !cause.InDoubt {
				cause.Step, cause.InDoubt = record.Path, record.InDoubt()
			}
		}
	}
	if at := view.Outcome().At; cause.Step == "" && at != nil {
		cause.Step = at.ID
	}
	return s.end(ctx, view, ledger.Failed, cause)
}
