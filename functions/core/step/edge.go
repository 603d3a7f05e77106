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

// edgeRun is a stepRun whose step has failed, and whose failure path has run.
type edgeRun struct{ stepRun }

// endPath does what an edge says once its failure path has run.
func (e edgeRun) endPath(number int) error {
	record, edge := e.Record(), e.Edge()
	if e.Verdict() != progress.Failed || edge == nil || e.Step.EdgeFor(record.Error) != number {
		return stop("the failure that took this edge no longer stands")
	}
	handling := &record.Handling
	if handling.Fault != nil {
		return e.passOutward(handling.Fault)
	}
	if edge.Then == workflow.ThenFail {
		if !handling.Spent {
			handling.Spent = true
			if err := e.Save(record); err != nil {
				return err
			}
		}
		return e.passOutward(record.Error)
	}
	var writes []ledger.Record
	if !e.Absorbed(e.Follow(edge.Steps, e.Scope)) {
		err := e.standIn(edge)
		if fault := variables.Fault(err, record.Path); fault != nil {
			return e.faultOfEdge(fault)
		}
		if err == nil && edge.Then == workflow.ThenJump {
			err = e.skipTo(e.Step.Sibling(edge.Target))
		}
		if err == nil {
			err = e.absorb()
		}
		if err != nil {
			return err
		}
		writes = append(writes, record)
	}
	if edge.Then == workflow.ThenEnd {
		around, err := e.endAround()
		if err != nil {
			return err
		}
		writes = append(writes, around...)
	}
	if len(writes) == 0 {
		return nil
	}
	return e.Save(writes...)
}

// standIn evaluates the edge's output, in place of the failed step's.
func (e edgeRun) standIn(edge *workflow.Edge) error {
	record := e.Record()
	if record.Ends = edge.Then == workflow.ThenEnd; edge.Output == nil && !record.Ends {
		return nil
	}
	site := variables.Site{View: e.View, Scope: e.Scope, Step: e.Step, Error: record.Error}
	value, err := e.h.Variables.Eval(e.ctx, site, edge.Output, expression.Plain)
	if err != nil {
		return err
	}
	output, err := e.keepOutput(value)
	if err == nil {
		record.Output, record.Handling.Stands = output, true
	}
	return err
}

func (e edgeRun) faultOfEdge(fault *failure.Error) error {
	record := e.Record()
	fault.Message, fault.InDoubt = "the edge's output: "+fault.Message, record.Error.InDoubt
	record.Ends, record.Handling = false, ledger.Handling{Edge: record.Handling.Edge, Fault: fault, ResumedIn: e.Execution.Number}
	record.Note(e.now(), "error", string(fault.Category)+": "+fault.Message)
	if err := e.Save(record); err != nil {
		return err
	}
	return e.passOutward(fault)
}

// skipTo marks the steps that a jump goes past.
func (e edgeRun) skipTo(target *workflow.Step) error {
	for _, step := range e.Step.Siblings()[e.Step.Position()+1 : target.Position()] {
		between := e.to(step)
		if record := between.Record(); !record.Jumped || record.Execution < e.Record().Execution {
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
func (e edgeRun) absorb() error {
	record := e.Record()
	doubts := slices.Clone(record.Doubts)
	if record.InDoubt() || record.Kind == workflow.Call && record.Error.InDoubt {
		doubts = append(doubts, record.Error)
	}
	for _, doubt := range doubts {
		if err := e.FileAbsorbedDoubt(doubt, e.h.Metrics); err != nil {
			return err
		}
	}
	if !record.Handling.Absorbed {
		record.Note(e.now(), "info", "the failure was absorbed by its edge")
	}
	record.Handling.Absorbed, record.Changed = true, e.Execution.Number
	return nil
}

// endAround closes the switches and failure paths that `then: end` leaves on its way to the end of
// the item, the branch or the run.
func (e edgeRun) endAround() (writes []ledger.Record, err error) {
	ending := e.Record()
	for step := e.Step; step.Edge() != nil || step.Parent() != nil && step.Parent().Kind == workflow.Switch; step = step.Parent() {
		outer := edgeRun{e.to(step.Parent())}
		record := outer.Record()
		// A replay may have changed an earlier step of the failure path, and left the one that ends it.
		if record.Ends && record.Changed >= ending.Changed && (step.Edge() == nil || outer.Absorbed(outer.Follow(step.Edge().Steps, e.Scope))) {
			continue
		}
		if record.Output, record.Ends = ending.Output, true; step.Edge() == nil {
			record.End(ledger.Succeeded, e.now())
		} else if err := outer.absorb(); err != nil {
			return nil, err
		}
		record.Handling.Stands, record.Changed = true, e.Execution.Number
		writes = append(writes, record)
	}
	return writes, nil
}
