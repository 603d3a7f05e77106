package parse

import (
	"slices"

	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// readSteps reads a list of steps that has depth steps around it.
func (r *reader) readSteps(e yamldoc.Entry, depth int) []*workflow.Step {
	if depth > limits.Nesting {
		r.Errorf(e.Key.Position, "steps are nested deeper than the limit of %d levels", limits.Nesting)
		r.passOver(e.Value)
		return nil
	}
	var steps []*workflow.Step
	for _, item := range r.list(e) {
		if r.steps++; r.steps == limits.Steps+1 {
			r.Errorf(item.Position, "the workflow has more than the limit of %d steps", limits.Steps)
		}
		if r.steps > limits.Steps {
			r.passOver(item)
			continue
		}
		steps = append(steps, r.readStep(item, depth))
	}
	return steps
}

func (r *reader) readStep(n *yamldoc.Node, depth int) *workflow.Step {
	f := r.fields(n, r.project.grammar.step)
	step := &workflow.Step{ID: r.readID(f), Description: r.description(f)}
	for _, entry := range f.unknown {
		if suggest.Closest(entry.Key.Text, []string{"id"}) != "" {
			r.unsure[entry.Value.Text] = true
		}
	}
	if e, ok := f.get("if"); ok {
		step.If = r.condition(e, site{step: step})
	}
	node, ok := r.nodeOf(n, f)
	if ok {
		step.Kind = workflow.Kind(node.Key.Text)
		r.checkKeysOfKind(step.Kind, f)
	}
	if ok && !step.Kind.IsAction() {
		r.readFlow(step, node, depth)
	} else {
		// A step without a node is taken for an action, whose other keys can still be checked.
		r.readAction(step, node, f)
	}
	if e, ok := f.get("on_failure"); ok {
		r.readEdges(step, e, depth)
	}
	return step
}

func (r *reader) readID(f fields) string {
	e, ok := f.get("id")
	if !ok {
		return ""
	}
	id, ok := r.literal(e, "a name")
	switch first := r.ids[id]; {
	case !ok:
	case !idPattern.MatchString(id):
		r.Errorf(e.Value.Position, "%s cannot be an id: an id starts with a lower-case letter, and has only those, digits and underscores", yamldoc.Quote(id))
	case len(id) > maxName:
		r.Errorf(e.Value.Position, "the id is longer than the limit of %d characters", maxName)
	case first != nil:
		r.Errorf(e.Value.Position, "duplicate step id %q: it is already on line %d", id, first.Line)
		r.unsure[id] = true
	default:
		r.ids[id] = e.Value
	}
	return id
}

// nodeOf finds the step's one node.
func (r *reader) nodeOf(n *yamldoc.Node, f fields) (node yamldoc.Entry, found bool) {
	kinds := r.project.grammar.nodes.names()
	for _, entry := range n.Entries {
		switch {
		case !slices.Contains(kinds, entry.Key.Text):
		case found:
			r.Errorf(entry.Key.Position, "a step has exactly one node, and this one already has %s: move %s to a step of its own", node.What(), entry.What())
			r.passOver(entry.Value)
		default:
			node, found = entry, true
		}
	}
	if !found && len(f.unknown) == 0 {
		r.Errorf(n.Position, "a step needs a node: %s", suggest.AnyOf(kinds))
	}
	return node, found
}

func (r *reader) checkKeysOfKind(kind workflow.Kind, f fields) {
	if e, ok := f.get("with"); ok && kind != workflow.Uses {
		r.Errorf(e.Key.Position, `"with" goes only beside "uses"`)
	}
	if kind.IsAction() {
		return
	}
	for _, k := range r.project.grammar.actionOnly {
		e, ok := f.get(k.name)
		if ok && kind == workflow.Gate && k.name == "timeout" {
			r.Errorf(e.Key.Position, `a gate's "timeout" goes under "gate"`)
		} else if ok && kind == workflow.Await && k.name == "timeout" {
			r.Errorf(e.Key.Position, `an await's "timeout" goes under "await"`)
		} else if ok {
			r.Errorf(e.Key.Position, "%q is only for actions, and %q is not one", k.name, kind)
		}
	}
}
