package parse

import (
	"slices"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

// checkDoubts warns of edges that may answer a write in doubt with another write, such as paying
// through a second provider when the first one only timed out.
func (r *reader) checkDoubts() {
	for _, open := range r.openEdges {
		earlier := open.step.OnFailure[:slices.Index(open.step.OnFailure, open.edge)]
		if open.edge.Then == workflow.ThenFail || slices.ContainsFunc(earlier, takesDoubts) {
			continue
		}
		doubtful := r.project.search(mayFailInDoubt).inside(open.step)
		answer := r.project.search(isWrite).among(open.edge.Steps)
		if doubtful != nil && answer != nil {
			r.Warnf(open.node.Position,
				`step %q may fail in doubt, and this edge answers with another write, %q, so both could happen; `+
					`add "when: [refused]", or any "when" to say that this is meant`, doubtful.ID, answer.ID)
		}
	}
}

func takesDoubts(edge *workflow.Edge) bool { return slices.Contains(edge.When, failure.InDoubt) }

func isWrite(mode workflow.Mode) bool { return mode != workflow.ModeSafe && mode != unknownMode }

// mayFailInDoubt leaves out mode none: its doubt is unknown_outcome, which no edge takes unasked.
func mayFailInDoubt(mode workflow.Mode) bool { return isWrite(mode) && mode != workflow.ModeNone }

// actionSearch finds the first action of some mode, or the call that leads to one.
type actionSearch struct {
	project *project
	matches func(workflow.Mode) bool
	called  map[string]bool
}

func (p *project) search(matches func(workflow.Mode) bool) actionSearch {
	return actionSearch{project: p, matches: matches, called: map[string]bool{}}
}

// inside leaves out the step's own edges.
func (s actionSearch) inside(step *workflow.Step) *workflow.Step {
	if step.Action != nil && s.matches(step.Action.Idempotency.Mode) {
		return step
	}
	if callee := s.project.named[step.Calls]; callee != nil && !s.called[step.Calls] {
		if s.called[step.Calls] = true; s.among(callee.plan.Steps) != nil {
			return step
		}
	}
	for _, branch := range step.Branches {
		if found := s.among(branch.Steps); found != nil {
			return found
		}
	}
	return nil
}

func (s actionSearch) among(steps []*workflow.Step) *workflow.Step {
	for _, step := range steps {
		if found := s.inside(step); found != nil {
			return found
		}
		for _, edge := range step.OnFailure {
			if found := s.among(edge.Steps); found != nil {
				return found
			}
		}
	}
	return nil
}
