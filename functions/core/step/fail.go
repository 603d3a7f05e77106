package step

import (
	"errors"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/progress/tally"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// failOnFault ends the step if err is its own doing: a false `if`, or a *failure.Error such as
// an expression's. Signals and the store's errors pass through.
func (t turn) failOnFault(err error) error {
	if err == nil {
		return nil
	}
	record := t.Record()
	if errors.Is(err, errSkipped) {
		if record.End(ledger.Skipped, t.now()); t.Execution.Number > 1 && t.Run.HadDoubt() {
			if err := t.FileDoubts([]*workflow.Step{t.Step}, t.Scope, progress.LeftOut, nil, t.h.Metrics); err != nil {
				return err
			}
		}
		return t.Save(record)
	}
	fault := variables.Fault(err, record.Path)
	if fault == nil {
		return err
	}
	fault.InDoubt = fault.InDoubt || record.InDoubt()
	return t.fail(fault)
}

// fail records the step's failure, with any other records given, and routes it.
func (t turn) fail(cause *failure.Error, with ...ledger.Record) error {
	record := t.Record()
	record.Fail(t.Step, cause, t.now())
	if err := t.Save(append(with, record)...); err != nil {
		return err
	}
	return t.route()
}

// route names the edge that takes the failure on record, or passes the failure outward.
func (t turn) route() error {
	record := t.Record()
	edge := t.Step.EdgeFor(record.Error)
	if edge < 0 {
		return t.passOutward(record.Error)
	}
	if handling := &record.Handling; !handling.Absorbed && max(record.Execution, handling.ResumedIn) < t.Execution.Number {
		handling.Edge, handling.ResumedIn, handling.Fault = edge+1, t.Execution.Number, nil
		if err := t.Save(record); err != nil {
			return err
		}
	}
	return &task.Signal{Name: task.EdgeName(edge), Message: summary(record.Error)}
}

// passOutward tells the nearest container of a failure that no edge absorbed, at once, since
// the machine's own news of it does not stop the Lambdas of other branches.
func (t turn) passOutward(cause *failure.Error) error {
	step := t.Step
	for step.Edge() != nil {
		step = step.Parent()
	}
	var err error
	switch container := step.Parent(); {
	case container == nil || container.Kind == workflow.Switch:
	case container.Kind == workflow.Each && container.Foreach.Continue:
		err = tally.FileItem(t.ctx, t.To(container), t.Scope, cause, t.h.Metrics)
	default:
		err = t.to(container).blame(cause)
	}
	if err != nil {
		return err
	}
	return &task.Signal{Name: task.Failed, Message: summary(cause)}
}

// blame makes a failure the container's Cause, unless it has one.
func (t turn) blame(cause *failure.Error) error {
	if t.Err() != nil {
		return t.Err()
	}
	return ledger.Retry(t.ctx, func() error {
		record, err := t.Ledger.Step(t.ctx, t.Run.ID, t.Address())
		if err != nil || record.Cause != nil || record.Status != ledger.Running || record.Execution != t.Execution.Number {
			return err
		}
		record.Cause = cause
		return t.Save(record)
	})
}

// summary leaves the message out: it is user data, which stays out of the machine's history.
func summary(cause *failure.Error) string { return cause.Step + ": " + string(cause.Category) }
