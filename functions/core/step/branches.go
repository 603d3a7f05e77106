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
func (t turn) choose(verdict progress.Verdict) (task.Reply, error) {
	if err := t.enter(verdict); err != nil {
		return task.Reply{}, err
	}
	record := t.Record()
	if record.Case == nil {
		choice, err := t.firstCase()
		if err != nil {
			return task.Reply{}, err
		}
		record.Case = choice
	}
	_, number, _ := t.Case()
	switch {
	case number == 0:
		return task.Reply{}, t.succeed(ledger.Value{})
	case verdict == progress.Resume:
		return task.Reply{Enter: number}, nil
	}
	return task.Reply{Enter: number}, t.saveOpen()
}

func (t turn) firstCase() (*ledger.Case, error) {
	for i, branch := range t.Step.Branches {
		if branch.If != nil {
			if holds, err := t.condition(branch.If); err != nil {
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
func (t turn) parallel(verdict progress.Verdict) (task.Reply, error) {
	if verdict == progress.Resume {
		return task.Reply{Enter: 1}, nil
	}
	if err := t.enter(verdict); err != nil {
		return task.Reply{}, err
	}
	t.Record().Entered = true
	return task.Reply{Enter: 1}, t.saveOpen()
}

// close ends a container by what its steps' records say, however the machine came to leave it.
func (t turn) close() error {
	if verdict := t.Verdict(); verdict == progress.Failed {
		return t.route()
	} else if verdict != progress.Resume {
		return nil
	}
	if t.Step.Kind == workflow.Each {
		if err := t.count(); err != nil {
			return err
		}
		return errBroken
	}
	record, branches := t.Record(), t.Branches()
	if failed := slices.IndexFunc(branches, func(b progress.Outcome) bool { return b.Status == ledger.Failed }); failed >= 0 && record.Cause == nil {
		if record.Cause = branches[failed].Error; t.Step.Kind == workflow.Parallel {
			if err := t.Save(record); err != nil {
				return err
			}
		}
	}
	if record.Cause != nil {
		return t.failContainer()
	}
	if slices.ContainsFunc(branches, func(b progress.Outcome) bool { return b.Status != ledger.Succeeded }) {
		return errBroken
	}
	if t.Step.Kind == workflow.Switch {
		return t.succeed(branches[0].Output)
	}
	return t.failOnFault(t.gather(branches))
}

// errBroken leaves a container that the machine gave up on although no step failed, as after a
// long outage of the store. Settle then walks the run again.
var errBroken = stop("the machine left a container that has not ended")

func (t turn) gather(branches []progress.Outcome) error {
	outputs, size := make([]any, len(branches)), 0
	for i, branch := range branches {
		if size += branch.Output.Size(); size > limits.GatheredBytes {
			return failure.New(failure.TooLarge, "the branches' outputs are over the limit of %d MiB for one value", limits.GatheredBytes>>20)
		}
		var err error
		if outputs[i], err = t.Ledger.Part(t.ctx, branch.Output); err != nil {
			return err
		}
	}
	output, err := t.keep("the output", outputs, limits.GatheredBytes)
	if err != nil {
		return err
	}
	return t.succeed(output)
}

// failContainer waits out the attempts in flight beneath the container, closes what is open
// there, and fails it with its Cause.
func (t turn) failContainer() error {
	halter, record := t.h.Settle.Halter(), t.Record()
	report, err := halter.Halt(t.ctx, t.Inside())
	if err != nil {
		return err
	}
	if report.Busy() {
		return t.poll(report.BusySince, nil)
	}
	if t.Step.Kind == workflow.Each {
		if err := halter.Items(t.ctx, t.Place); err != nil {
			return err
		}
	}
	cause := *record.Cause
	record.Doubts, cause.InDoubt = report.Doubts, cause.InDoubt || len(report.Doubts) > 0 || t.HoldsDoubt()
	return t.fail(&cause)
}
