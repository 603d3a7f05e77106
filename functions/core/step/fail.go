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
func (s stepRun) failOnFault(err error) error {
	if err == nil {
		return nil
	}
	record := s.Record()
	if errors.Is(err, errSkipped) {
		record.End(ledger.Skipped, s.now())
		if err := s.fileLeftOut([]*workflow.Step{s.Step}, s.Scope); err != nil {
			return err
		}
		return s.Save(record)
	}
	fault := variables.Fault(err, record.Path)
	if fault == nil {
		return err
	}
	fault.InDoubt = fault.InDoubt || record.InDoubt()
	return s.fail(fault)
}

// fileLeftOut makes dead letters of the writes in doubt among steps that a replay goes on without.
func (s stepRun) fileLeftOut(steps []*workflow.Step, scope ledger.Scope) error {
	if s.Execution.Number == 1 || !s.Run.HadDoubt() {
		return nil
	}
	return s.FileDoubts(steps, scope, progress.LeftOut, nil, s.h.Metrics)
}

// fail records the step's failure, with any other records given, and routes it.
func (s stepRun) fail(cause *failure.Error, with ...ledger.Record) error {
	record := s.Record()
	with = append(with, s.stopWaiting()...)
	record.Fail(s.Step, cause, s.now())
	if err := s.Save(append(with, record)...); err != nil {
		return err
	}
	return s.route()
}

// route names the edge that takes the failure on record, or passes the failure outward.
func (s stepRun) route() error {
	record := s.Record()
	edge := s.Step.EdgeFor(record.Error)
	if edge < 0 {
		return s.passOutward(record.Error)
	}
	if handling := &record.Handling; !handling.Absorbed && max(record.Execution, handling.ResumedIn) < s.Execution.Number {
		handling.Edge, handling.ResumedIn, handling.Fault = edge+1, s.Execution.Number, nil
		if err := s.Save(record); err != nil {
			return err
		}
	}
	return &task.Signal{Name: task.EdgeName(edge), Message: summary(record.Error)}
}

// passOutward tells the nearest container of a failure that no edge absorbed. It writes that to the ledger
// at once, since the machine does not stop the Lambdas of other branches.
func (s stepRun) passOutward(cause *failure.Error) error {
	step := s.Step
	for step.Edge() != nil {
		step = step.Parent()
	}
	var err error
	switch container := step.Parent(); {
	case container == nil || container.Kind == workflow.Switch:
	case container.OutlastsItems():
		err = tally.FileItem(s.ctx, s.To(container), s.Scope, cause, s.h.Metrics)
	default:
		err = s.to(container).blame(cause)
	}
	if err != nil {
		return err
	}
	return &task.Signal{Name: task.Failed, Message: summary(cause)}
}

// blame makes a failure the container's Cause, unless it has one.
func (s stepRun) blame(cause *failure.Error) error {
	if s.Err() != nil {
		return s.Err()
	}
	return ledger.Retry(s.ctx, func() error {
		record, err := s.Ledger.Step(s.ctx, s.Run.ID, s.Address())
		if err != nil || record.Cause != nil || record.Status != ledger.Running || record.Execution != s.Execution.Number {
			return err
		}
		record.Cause = cause
		return s.Save(record)
	})
}

// summary leaves the message out: it is user data, which stays out of the machine's history.
func summary(cause *failure.Error) string { return cause.Step + ": " + string(cause.Category) }
