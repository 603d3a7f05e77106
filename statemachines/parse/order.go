package parse

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// earlierStep finds a step that may have run by the time a site is reached. Otherwise it says why
// there is none, unless the cause is a fault that is already reported.
func (r *reader) earlierStep(id string, at site) (*workflow.Step, string) {
	target := r.plan.Step(id)
	switch {
	case r.unsure[id]:
		return nil, ""
	case target == nil:
		ids := idsOf(r.plan.All())
		if meant := suggest.Closest(id, ids); meant != "" && !idPattern.MatchString(meant) {
			return nil, ""
		}
		return nil, fmt.Sprintf("there is no step %s%s", yamldoc.Quote(id), suggest.DidYouMean(id, ids))
	}
	if reason := whyNotRun(target, at); reason != "" {
		return nil, fmt.Sprintf("step %q %s", id, reason)
	}
	return target, ""
}

// spot is a position in one list of steps: the top level, a branch of parent, or a failure path.
type spot struct {
	parent   *workflow.Step
	branch   *workflow.Branch
	edge     *workflow.Edge
	position int
}

func spotOf(step *workflow.Step) spot {
	return spot{parent: step.Parent(), branch: step.Branch(), edge: step.Edge(), position: step.Position()}
}

// spotsOf lists where a step stands at each level, from the top.
func spotsOf(step *workflow.Step) []spot {
	if step == nil {
		return nil
	}
	return append(spotsOf(step.Parent()), spotOf(step))
}

// whyNotRun follows the way down to the target and the way down to the site until they part.
func whyNotRun(target *workflow.Step, at site) string {
	const later = "cannot have run yet: it comes later"
	there, here := spotsOf(target), spotsOf(at.step)
	if at.edge != nil {
		here = append(here, spot{parent: at.step, edge: at.edge, position: len(at.edge.Steps)})
	} else if at.role == endOfRound {
		here = append(here, spot{parent: at.step, branch: at.step.Branches[0], position: len(at.step.Body())})
	}
	level := 0
	for level < len(there) && level < len(here) && there[level] == here[level] {
		level++
	}
	switch {
	case at.step == nil:
	case level == len(here) && level == len(there):
		return "cannot have run yet: it is this very step"
	case level == len(here):
		return later
	case level == len(there) && here[level].edge == nil:
		return "has not finished yet: it holds this step"
	case level == len(there):
	case there[level].branch == here[level].branch && there[level].edge == here[level].edge:
		if there[level].position > here[level].position {
			return later
		}
	case there[level].edge != nil && here[level].edge != nil:
		return fmt.Sprintf("cannot have run: it is on another failure edge of %q", here[level].parent.ID)
	case there[level].edge != nil:
		return later
	case here[level].edge != nil:
	case here[level].parent.Kind.Traits().Children == workflow.OneBranch:
		return fmt.Sprintf("cannot have run: it is in another case of %q", here[level].parent.ID)
	default:
		return fmt.Sprintf("may not have run yet: it is in another branch of %q", here[level].parent.ID)
	}
	for _, loop := range target.Loops() {
		switch {
		case slices.Contains(at.loops(), loop):
		case loop.Kind == workflow.Repeat:
			return fmt.Sprintf("runs once in each round of %q, and cannot be named outside it; see steps.%[1]s.output.last", loop.ID)
		default:
			return fmt.Sprintf("runs once for each item of %q, and cannot be named outside it; see steps.%[1]s.output.results", loop.ID)
		}
	}
	return ""
}

func (r *reader) checkUndoes() {
	for _, undo := range r.undoes {
		target, fault := r.earlierStep(undo.step.Action.Undoes, site{step: undo.step})
		if fault != "" {
			r.Errorf(undo.node.Position, "nothing to undo: %s", fault)
		} else if target != nil && target.Action == nil {
			r.Errorf(undo.node.Position, "only an action can be undone, and step %q is a %s", target.ID, target.Kind)
		}
	}
}
