package parse

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// checkWorkflowNames checks the handlers and the calls against the project's other files.
func (r *reader) checkWorkflowNames() {
	for _, name := range r.workflowNames {
		r.checkKnown(name)
	}
	for _, call := range r.calls {
		r.checkKnown(call.node)
		if way := r.project.wayOfCalls(call.step.Calls, r.plan.Name, map[string]bool{}); way != nil {
			r.Errorf(call.node.Position, "these calls form a cycle: %s -> %s", r.plan.Name, strings.Join(way, " -> "))
		}
	}
}

func (r *reader) checkKnown(name *yamldoc.Node) {
	if r.project.named[name.Text] == nil {
		known := slices.Sorted(maps.Keys(r.project.named))
		r.Errorf(name.Position, "there is no workflow %s in this project%s", yamldoc.Quote(name.Text), suggest.DidYouMean(name.Text, known))
	}
}

// wayOfCalls lists the workflows on a chain of calls, both ends included, or gives nil.
func (p *project) wayOfCalls(from, to string, seen map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	if seen[from] || p.named[from] == nil {
		return nil
	}
	seen[from] = true
	for _, call := range p.named[from].calls {
		if way := p.wayOfCalls(call.step.Calls, to, seen); way != nil {
			return append([]string{from}, way...)
		}
	}
	return nil
}
