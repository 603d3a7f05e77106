package parse

import (
	"slices"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func (r *reader) readEdges(step *workflow.Step, e yamldoc.Entry, depth int) {
	for _, n := range yamldoc.OneOrMany(e.Value) {
		if n.Get("id") != nil {
			r.Errorf(n.Position, `this is a step, but "on_failure" holds edges: put it in a list under "steps"`)
			r.passOver(n)
			continue
		}
		step.OnFailure = append(step.OnFailure, r.readEdge(step, n, depth))
	}
}

func (r *reader) readEdge(step *workflow.Step, n *yamldoc.Node, depth int) *workflow.Edge {
	f := r.fields(n, edgeKeys)
	edge := &workflow.Edge{When: failure.When{failure.GroupRetriable, failure.GroupPermanent}, Then: workflow.ThenContinue}
	if e, ok := f.get("when"); ok {
		edge.When = r.readWhen(e, edgeWords)
		if e.Value.Kind == yamldoc.List && len(e.Value.Items) == 0 {
			r.Errorf(e.Value.Position, `"when" is empty, so no failure would take this edge`)
		}
	} else if len(f.unknown) == 0 {
		r.openEdges = append(r.openEdges, edge)
	}
	if e, ok := f.get("steps"); ok && (e.Value.Kind != yamldoc.List || len(e.Value.Items) > 0) {
		edge.Steps = r.readSteps(e, depth+1)
	}
	if e, ok := f.get("output"); ok {
		edge.Output = r.value(e.Value, site{step: step, edge: edge})
	}
	if e, ok := f.get("then"); ok {
		then, ok := r.literal(e, "continue, end, fail or the id of a later step")
		if slices.Contains(endings, then) {
			edge.Then = workflow.Then(then)
		} else if ok {
			edge.Then, edge.Target = workflow.ThenJump, then
			r.jumps = append(r.jumps, reference{node: e.Value, step: step, edge: edge})
		}
	}
	return edge
}

func (r *reader) checkJumps() {
	for _, jump := range r.jumps {
		target := jump.edge.Target
		later := idsOf(jump.step.Siblings()[jump.step.Position()+1:])
		switch {
		case slices.Contains(later, target) || r.unsure[target]:
			continue
		case r.plan.Step(target) == nil:
			r.Errorf(jump.node.Position, `"then" cannot be %s%s`, yamldoc.Quote(target), suggest.Advice(target, slices.Concat(endings, later)))
		case slices.Contains(idsOf(jump.step.Siblings()), target):
			r.Errorf(jump.node.Position, `"then" can only jump forward, and step %q does not come after %q`, target, jump.step.ID)
		default:
			r.Errorf(jump.node.Position, `"then" can only jump within a list of steps, and %q is not in the same list as %q`, target, jump.step.ID)
		}
	}
}

func idsOf(steps []*workflow.Step) []string {
	var ids []string
	for _, step := range steps {
		if step.ID != "" {
			ids = append(ids, step.ID)
		}
	}
	return ids
}
