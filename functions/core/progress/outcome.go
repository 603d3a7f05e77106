package progress

import (
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// Outcome is how a list of steps stands in an execution.
type Outcome struct {
	// Status is Succeeded, Failed, or Running while the execution has something left to do there.
	Status ledger.Status
	// Output is that of the last step that ran, and Ran tells whether any did.
	Output ledger.Value
	Ran    bool
	// Ended is set if an edge's `then: end` cut the list short.
	Ended bool
	Error *failure.Error
	// At is the step of the list that failed or is not finished.
	At *workflow.Step
	// Changed is the last execution that changed any of the steps.
	Changed int
}

// Outcome follows the whole workflow.
func (v *View) Outcome() Outcome {
	for _, step := range v.Plan.Steps[:v.From()] {
		if login := v.Follow([]*workflow.Step{step}, nil); v.holdsRenewal(step) && login.Status != ledger.Succeeded {
			return login
		}
	}
	outcome := v.Follow(v.Plan.Steps[v.From():], nil)
	if outcome.Status == ledger.Succeeded && !outcome.Ran {
		outcome.Output = v.Follow(v.Plan.Steps[:v.From()], nil).Output
	}
	return outcome
}

// Follow goes through a list of steps as the machine does, as far as the records lead.
func (v *View) Follow(steps []*workflow.Step, scope ledger.Scope) Outcome {
	outcome := Outcome{Status: ledger.Succeeded}
	for i := 0; i < len(steps) && !outcome.Ended; i++ {
		place := v.At(steps[i], scope)
		own := place.outcome()
		if own.Status != ledger.Succeeded {
			own.At = place.Step
			return own
		}
		if own.Ran {
			outcome.Output, outcome.Ran, outcome.Ended = own.Output, true, own.Ended
			outcome.Changed = max(outcome.Changed, own.Changed)
		}
		if edge := place.Edge(); edge != nil && edge.Then == workflow.ThenJump {
			i += place.Step.Sibling(edge.Target).Position() - place.Step.Position() - 1
		}
	}
	return outcome
}

// Branches follows a parallel's branches, or the one that a switch chose.
func (p Place) Branches() []Outcome {
	branches := p.Step.Branches
	if p.Step.Kind == workflow.Switch {
		chosen, _, _ := p.Case()
		branches = []*workflow.Branch{chosen}
	}
	outcomes := make([]Outcome, len(branches))
	for i, branch := range branches {
		outcomes[i] = p.Follow(branch.Steps, p.Scope)
	}
	return outcomes
}

// outcome is that of one step, with its failure path.
func (p Place) outcome() Outcome {
	verdict, record, edge := p.Verdict(), p.Record(), p.Edge()
	unfinished := Outcome{Status: ledger.Running}
	own := Outcome{Status: ledger.Succeeded, Output: record.Output, Ran: record.Status != ledger.Skipped, Ended: record.Ends, Changed: record.Changed}
	switch {
	case verdict == Done:
		return own
	case verdict != Failed:
		return unfinished
	case edge == nil:
		return Outcome{Status: ledger.Failed, Error: record.Error}
	}
	path, handling := p.Follow(edge.Steps, p.Scope), record.Handling
	current := max(record.Execution, handling.ResumedIn) == p.Execution.Number
	switch {
	case path.Status != ledger.Succeeded:
		return path
	case current && handling.Fault != nil:
		return Outcome{Status: ledger.Failed, Error: handling.Fault}
	case current && handling.Spent:
		return Outcome{Status: ledger.Failed, Error: record.Error}
	case !p.Absorbed(path):
		return unfinished
	case path.Ran && !handling.Stands:
		own.Output = path.Output
	}
	return own
}

// Absorbed reports whether the step's edge has done its work after the failure path given, and
// need not evaluate its `output` again.
func (p Place) Absorbed(path Outcome) bool {
	record, edge := p.Record(), p.Edge()
	// A path that ends by itself never comes to what its edge says.
	outdated := !path.Ended && (edge.Output != nil && p.Stale(record.Changed) || record.Ends != (edge.Then == workflow.ThenEnd))
	return record.Handling.Absorbed && path.Changed <= record.Changed && !outdated
}
