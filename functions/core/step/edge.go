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
func (s stepRun) endPath(number int) error {
	record, edge := s.Record(), s.Edge()
	if s.Verdict() != progress.Failed || edge == nil || s.Step.EdgeFor(record.Error) != number {
		return stop("the failure that took this edge no longer stands")
	}
	handling := &record.Handling
	if handling.Fault != nil {
		return s.passOutward(handling.Fault)
	}
	if edge.Then == workflow.ThenFail {
		if !handling.Spent {
			handling.Spent = true
			if err := s.Save(record); err != nil {
				return err
			}
		}
		return s.passOutward(record.Error)
	}
	var writes []ledger.Record
	if !s.Absorbed(s.Follow(edge.Steps, s.Scope)) {
		err := s.standIn(edge)
		if fault := variables.Fault(err, record.Path); fault != nil {
			return s.faultOfEdge(fault)
		}
		if err == nil && edge.Then == workflow.ThenJump {
			err = s.skipTo(s.Step.Sibling(edge.Target))
		}
		if err == nil {
			err = s.absorb()
		}
		if err != nil {
			return err
		}
		writes = append(writes, record)
	}
	if edge.Then == workflow.ThenEnd {
		around, err := s.endAround()
		if err != nil {
			return err
		}
		writes = append(writes, around...)
	}
	if len(writes) == 0 {
		return nil
	}
	return s.Save(writes...)
}

// standIn evaluates the edge's output, in place of the failed step's.
func (s stepRun) standIn(edge *workflow.Edge) error {
	record := s.Record()
	if record.Ends = edge.Then == workflow.ThenEnd; edge.Output == nil && !record.Ends {
		return nil
	}
	site := variables.Site{View: s.View, Scope: s.Scope, Step: s.Step, Error: record.Error}
	value, err := s.h.Variables.Eval(s.ctx, site, edge.Output, expression.Plain)
	if err != nil {
		return err
	}
	output, err := s.keepOutput(value)
	if err == nil {
		record.Output, record.Handling.Stands = output, true
	}
	return err
}

func (s stepRun) faultOfEdge(fault *failure.Error) error {
	record := s.Record()
	fault.Message, fault.InDoubt = "the edge's output: "+fault.Message, record.Error.InDoubt
	record.Ends, record.Handling = false, ledger.Handling{Edge: record.Handling.Edge, Fault: fault, ResumedIn: s.Execution.Number}
	record.Note(s.now(), "error", string(fault.Category)+": "+fault.Message)
	if err := s.Save(record); err != nil {
		return err
	}
	return s.passOutward(fault)
}

// skipTo marks the steps that a jump goes past.
func (s stepRun) skipTo(target *workflow.Step) error {
	for _, step := range s.Step.Siblings()[s.Step.Position()+1 : target.Position()] {
		between := s.to(step)
		if record := between.Record(); !record.Jumped || record.Execution < s.Record().Execution {
			between.beginRecord(false)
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
func (s stepRun) absorb() error {
	record := s.Record()
	doubts := slices.Clone(record.Doubts)
	if record.InDoubt() || record.Kind == workflow.Call && record.Error.InDoubt {
		doubts = append(doubts, record.Error)
	}
	for _, doubt := range doubts {
		if err := s.FileAbsorbedDoubt(doubt, s.h.Metrics); err != nil {
			return err
		}
	}
	if !record.Handling.Absorbed {
		record.Note(s.now(), "info", "the failure was absorbed by its edge")
	}
	record.Handling.Absorbed, record.Changed = true, s.Execution.Number
	return nil
}

// endAround closes the switches and failure paths that `then: end` leaves on its way to the end of
// the item, the branch or the run.
func (s stepRun) endAround() (writes []ledger.Record, err error) {
	ending := s.Record()
	for step := s.Step; step.Edge() != nil || step.Parent() != nil && step.Parent().Kind == workflow.Switch; step = step.Parent() {
		outer := s.to(step.Parent())
		record := outer.Record()
		if record.Ends && record.Changed >= ending.Changed {
			continue
		}
		if record.Output, record.Ends = ending.Output, true; step.Edge() == nil {
			record.End(ledger.Succeeded, s.now())
		} else if err := outer.absorb(); err != nil {
			return nil, err
		}
		record.Handling.Stands, record.Changed = true, s.Execution.Number
		writes = append(writes, record)
	}
	return writes, nil
}
