package step

import (
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// choose opens a switch.
func (s stepRun) choose(verdict progress.Verdict) (task.Reply, error) {
	if err := s.enter(verdict); err != nil {
		return task.Reply{}, err
	}
	record := s.Record()
	if record.Case == nil {
		choice, err := s.firstCase()
		if err != nil {
			return task.Reply{}, err
		}
		record.Case = choice
	}
	chosen, number, _ := s.Case()
	for _, branch := range s.Step.Branches {
		if branch != chosen && verdict == progress.Start {
			if err := s.fileLeftOut(branch.Steps, s.Scope); err != nil {
				return task.Reply{}, err
			}
		}
	}
	switch {
	case number == 0:
		return task.Reply{}, s.succeed(ledger.Value{})
	case verdict == progress.Resume:
		return task.Reply{Enter: number}, nil
	}
	return task.Reply{Enter: number}, s.saveOpen()
}

func (s stepRun) firstCase() (*ledger.Case, error) {
	for i, branch := range s.Step.Branches {
		if branch.If != nil {
			if holds, err := s.condition(branch.If); err != nil {
				return nil, err
			} else if !holds {
				continue
			}
		}
		choice := &ledger.Case{Number: i + 1}
		if len(branch.Steps) > 0 {
			choice.First = branch.Steps[0].ID
		}
		return choice, nil
	}
	return &ledger.Case{}, nil
}

// parallel opens a parallel.
func (s stepRun) parallel(verdict progress.Verdict) (task.Reply, error) {
	if verdict == progress.Resume {
		return task.Reply{Enter: 1}, nil
	}
	if err := s.enter(verdict); err != nil {
		return task.Reply{}, err
	}
	s.Record().Entered = true
	return task.Reply{Enter: 1}, s.saveOpen()
}

// close ends a container by what its steps' records say, however the machine came to leave it.
func (s stepRun) close() error {
	if verdict := s.Verdict(); verdict == progress.Failed {
		return s.route()
	} else if verdict != progress.Resume {
		return nil
	}
	if s.Step.Kind.IsLoop() {
		if err := (loopRun{s}).count(); err != nil {
			return err
		}
		return errBroken
	}
	record, branches := s.Record(), s.Branches()
	if failed := slices.IndexFunc(branches, func(b progress.Outcome) bool { return b.Status == ledger.Failed }); failed >= 0 && record.Cause == nil {
		if record.Cause = branches[failed].Error; s.Step.Kind == workflow.Parallel {
			if err := s.Save(record); err != nil {
				return err
			}
		}
	}
	if record.Cause != nil {
		return s.failContainer()
	}
	if slices.ContainsFunc(branches, func(b progress.Outcome) bool { return b.Status != ledger.Succeeded }) {
		return errBroken
	}
	if s.Step.Kind == workflow.Switch {
		return s.succeed(branches[0].Output)
	}
	return s.failOnFault(s.gather(branches))
}

// errBroken leaves a container that the machine gave up on although no step failed, as after a
// long outage of the store. Settle then walks the run again.
var errBroken = stop("the machine left a container that has not ended")

func (s stepRun) gather(branches []progress.Outcome) error {
	outputs, size := make([]any, len(branches)), 0
	for i, branch := range branches {
		if size += branch.Output.Size(); size > limits.GatheredBytes {
			return failure.New(failure.TooLarge, "the branches' outputs are over the limit of %d MiB for one value", limits.GatheredBytes>>20)
		}
		var err error
		if outputs[i], err = s.Ledger.Part(s.ctx, branch.Output); err != nil {
			return err
		}
	}
	output, err := s.keep("the output", outputs, limits.GatheredBytes)
	if err != nil {
		return err
	}
	return s.succeed(output)
}

// failContainer waits out the attempts in flight beneath the container, closes what is open
// there, and fails it with its Cause.
func (s stepRun) failContainer() error {
	halter, record := s.h.Settle.Halter(), s.Record()
	report, err := halter.Halt(s.ctx, s.Inside())
	if err != nil {
		return err
	}
	if report.Busy() {
		return s.poll(report.BusySince, nil)
	}
	if s.Step.Kind.IsLoop() {
		if err := halter.Items(s.ctx, s.Place); err != nil {
			return err
		}
	}
	cause := *record.Cause
	record.Doubts, cause.InDoubt = report.Doubts, cause.InDoubt || len(report.Doubts) > 0 || s.HoldsDoubt()
	return s.fail(&cause)
}
