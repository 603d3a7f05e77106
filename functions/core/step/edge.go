package step

import (
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// endPath does what an edge says once its failure path has run.
func (t turn) endPath(number int) error {
	record, edge := t.Record(), t.Edge()
	if t.Verdict() != progress.Failed || edge == nil || t.Step.EdgeFor(record.Error) != number {
		return stop("the failure that took this edge no longer stands")
	}
	handling := &record.Handling
	if handling.Fault != nil {
		return t.passOutward(handling.Fault)
	}
	if edge.Then == workflow.ThenFail {
		if !handling.Spent {
			handling.Spent = true
			if err := t.Save(record); err != nil {
				return err
			}
		}
		return t.passOutward(record.Error)
	}
	var writes []ledger.Record
	if !t.Absorbed(t.Follow(edge.Steps, t.Scope)) {
		err := t.standIn(edge)
		if fault := variables.Fault(err, record.Path); fault != nil {
			return t.faultOfEdge(fault)
		}
		if err == nil && edge.Then == workflow.ThenJump {
			err = t.skipTo(t.Step.Sibling(edge.Target))
		}
		if err == nil {
			err = t.absorb()
		}
		if err != nil {
			return err
		}
		writes = append(writes, record)
	}
	if edge.Then == workflow.ThenEnd {
		around, err := t.endAround()
		if err != nil {
			return err
		}
		writes = append(writes, around...)
	}
	if len(writes) == 0 {
		return nil
	}
	return t.Save(writes...)
}

// standIn evaluates the edge's output, in place of the failed step's.
func (t turn) standIn(edge *workflow.Edge) error {
	record := t.Record()
	if record.Ends = edge.Then == workflow.ThenEnd; edge.Output == nil && !record.Ends {
		return nil
	}
	site := variables.Site{View: t.View, Scope: t.Scope, Step: t.Step, Error: record.Error}
	value, err := t.h.Variables.Eval(t.ctx, site, edge.Output, expression.Plain)
	if err != nil {
		return err
	}
	output, err := t.keepOutput(value)
	if err == nil {
		record.Output, record.Handling.Stands = output, true
	}
	return err
}

func (t turn) faultOfEdge(fault *failure.Error) error {
	record := t.Record()
	fault.Message, fault.InDoubt = "the edge's output: "+fault.Message, record.Error.InDoubt
	record.Ends, record.Handling = false, ledger.Handling{Edge: record.Handling.Edge, Fault: fault, ResumedIn: t.Execution.Number}
	record.Note(t.now(), "error", string(fault.Category)+": "+fault.Message)
	if err := t.Save(record); err != nil {
		return err
	}
	return t.passOutward(fault)
}

// skipTo marks the steps that a jump goes past.
func (t turn) skipTo(target *workflow.Step) error {
	for _, step := range t.Step.Siblings()[t.Step.Position()+1 : target.Position()] {
		between := t.to(step)
		if record := between.Record(); !record.Jumped || record.Execution < t.Record().Execution {
			between.claimRecord(false)
			record.Jumped = true
			if err := between.failOnFault(errSkipped); err != nil {
				return err
			}
		}
	}
	return nil
}

// absorb marks the failure as dealt with. A write in doubt is not dealt with by an edge, so each
// becomes a dead letter first.
func (t turn) absorb() error {
	record := t.Record()
	doubts := slices.Clone(record.Doubts)
	if record.InDoubt() || record.Kind == workflow.Call && record.Error.InDoubt {
		doubts = append(doubts, record.Error)
	}
	for _, doubt := range doubts {
		if err := t.FileAbsorbedDoubt(doubt, t.h.Metrics); err != nil {
			return err
		}
	}
	if !record.Handling.Absorbed {
		record.Note(t.now(), "info", "the failure was absorbed by its edge")
	}
	record.Handling.Absorbed, record.Changed = true, t.Execution.Number
	return nil
}

// endAround closes the switches and failure paths that `then: end` leaves on its way to the end of
// the item, the branch or the run.
func (t turn) endAround() (writes []ledger.Record, err error) {
	ending := t.Record()
	for step := t.Step; step.Edge() != nil || step.Parent() != nil && step.Parent().Kind == workflow.Switch; step = step.Parent() {
		outer := t.to(step.Parent())
		record := outer.Record()
		if record.Ends && record.Changed >= ending.Changed {
			continue
		}
		if record.Output, record.Ends = ending.Output, true; step.Edge() == nil {
			record.End(ledger.Succeeded, t.now())
		} else if err := outer.absorb(); err != nil {
			return nil, err
		}
		record.Handling.Stands, record.Changed = true, t.Execution.Number
		writes = append(writes, record)
	}
	return writes, nil
}
