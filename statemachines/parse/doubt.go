package parse

import (
	"slices"

	"github.com/reprise/reprise/shared/workflow"
)

// keepDoubtsFromFallbacks marks the edges that would answer a write in doubt with another write,
// such as paying through a second provider when the first one only timed out. It looks into called
// workflows, and so needs the whole project.
func (r *reader) keepDoubtsFromFallbacks() {
	marked := false
	for _, edge := range r.openEdges {
		edge.NotInDoubt = edge.Then != workflow.ThenFail && r.project.hasWrite(edge.Steps, map[string]bool{})
		marked = marked || edge.NotInDoubt
	}
	if marked && !r.Failed() {
		r.seal()
	}
}

// hasWrite looks at every depth. called holds the workflows that it has already looked into.
func (p *project) hasWrite(steps []*workflow.Step, called map[string]bool) bool {
	return slices.ContainsFunc(steps, func(step *workflow.Step) bool {
		if step.Action != nil && step.Action.Idempotency.Mode != workflow.ModeSafe {
			return true
		}
		var inner []*workflow.Step
		if callee := p.named[step.Calls]; callee != nil && !called[step.Calls] {
			called[step.Calls] = true
			inner = append(inner, callee.plan.Steps...)
		}
		for _, branch := range step.Branches {
			inner = append(inner, branch.Steps...)
		}
		for _, edge := range step.OnFailure {
			inner = append(inner, edge.Steps...)
		}
		return p.hasWrite(inner, called)
	})
}
