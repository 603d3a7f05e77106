package replay

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// dropped lists as repeats the standing writes that the latest plan no longer has.
// One that was only renamed would otherwise be made again under a new key.
func (p *planner) dropped(recorded, latest *workflow.Plan) {
	if latest.Version() == recorded.Version() {
		return
	}
	view := progress.New(p.ctx, p.view.Ledger, recorded, p.view.Run, p.view.Run.Last())
	repeats := search{&p.preview.Repeats, func(_ progress.Place, path string) { add(&p.preview.Repeats, path) }}
	for _, step := range recorded.All() {
		if !has(latest, step) {
			p.standing(view, step, nil, repeats)
		}
	}
	p.view.Check(view.Err())
}

// has reports whether the plan has the step in a form that takes over its records.
func has(plan *workflow.Plan, step *workflow.Step) bool {
	match := ledger.ScopeOf(step, make([]int, len(step.Loops()))).Of(step).In(plan)
	return match != nil && match.Kind.IsAction() == step.Kind.IsAction() && match.Calls == step.Calls
}
