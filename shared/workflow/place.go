package workflow

import (
	"slices"

	"github.com/reprise/reprise/shared/expression"
)

// place is where a step stands in its plan.
type place struct {
	parent *Step
	// Of branch and edge, one is set below the top level.
	branch   *Branch
	edge     *Edge
	siblings []*Step
	position int
	order    int
	loops    []*Step
	refs     expression.Refs
}

func (p *Plan) link(steps []*Step, at place) {
	for i, step := range steps {
		at.siblings, at.position, at.order, at.refs = steps, i, len(p.all), step.gatherRefs()
		step.place = at
		p.all, p.byID[step.ID] = append(p.all, step), step

		loops := at.loops
		if step.Kind.Traits().ByItem {
			loops = append(slices.Clip(loops), step)
		}
		for _, branch := range step.Branches {
			p.link(branch.Steps, place{parent: step, branch: branch, loops: loops})
		}
		for _, edge := range step.OnFailure {
			p.link(edge.Steps, place{parent: step, edge: edge, loops: at.loops})
		}
	}
}

// Parent is the step whose branch or failure path holds this one; nil at the top level.
func (s *Step) Parent() *Step { return s.place.parent }

// Branch is the branch of Parent that holds this step, if a branch does.
func (s *Step) Branch() *Branch { return s.place.branch }

// Edge is the edge of Parent whose failure path holds this step, if an edge does.
func (s *Step) Edge() *Edge { return s.place.edge }

// Siblings is the list that the step is in.
func (s *Step) Siblings() []*Step { return s.place.siblings }

// Sibling finds the step of that id in Siblings, or returns nil.
func (s *Step) Sibling(id string) *Step {
	if at := slices.IndexFunc(s.Siblings(), func(other *Step) bool { return other.ID == id }); at >= 0 {
		return s.Siblings()[at]
	}
	return nil
}

// Position is the step's index in Siblings.
func (s *Step) Position() int { return s.place.position }

// Order is the step's index in Plan.All.
func (s *Step) Order() int { return s.place.order }

// Loops lists the foreach and repeat steps around this one, outermost first.
func (s *Step) Loops() []*Step { return s.place.loops }

// Top is the top-level step that holds this one, or the step itself.
func (s *Step) Top() *Step {
	for s.Parent() != nil {
		s = s.Parent()
	}
	return s
}

// PathOwner is the step whose failure led to the innermost failure path around this one, or nil.
func (s *Step) PathOwner() *Step {
	for ; s.Parent() != nil; s = s.Parent() {
		if s.Edge() != nil {
			return s.Parent()
		}
	}
	return nil
}

// Beside lists the steps, and all within them that are recorded beside them: everything but
// the bodies of loops, whose records belong to items.
func Beside(steps []*Step) []*Step {
	var all []*Step
	for _, step := range steps {
		all = append(all, step)
		if !step.Kind.Traits().ByItem {
			for _, branch := range step.Branches {
				all = append(all, Beside(branch.Steps)...)
			}
		}
		for _, edge := range step.OnFailure {
			all = append(all, Beside(edge.Steps)...)
		}
	}
	return all
}

// Innermost picks the last of the loops that is of the kind, or gives nil.
func Innermost(loops []*Step, kind Kind) *Step {
	for _, loop := range slices.Backward(loops) {
		if loop.Kind == kind {
			return loop
		}
	}
	return nil
}
