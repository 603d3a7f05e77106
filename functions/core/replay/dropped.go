package replay

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// dropped lists as repeats the standing writes that the latest plan no longer has.
// One that was only renamed would otherwise be made again under a new key.
func (s *survey) dropped(recorded, latest *workflow.Plan) {
	if latest.Version() == recorded.Version() {
		return
	}
	view := progress.New(s.ctx, s.view.Ledger, recorded, s.view.Run, s.view.Run.Last())
	repeats := search{&s.preview.Repeats, func(_ progress.Place, path string) { add(&s.preview.Repeats, path) }}
	for _, step := range recorded.All() {
		if !has(latest, step) {
			s.standing(view, step, nil, repeats)
		}
	}
	s.view.Check(view.Err())
}

// has reports whether the plan has the step in a form that takes over its records.
func has(plan *workflow.Plan, step *workflow.Step) bool {
	match := ledger.ScopeOf(step, make([]int, len(step.Loops()))).Of(step).In(plan)
	return match != nil && match.Kind.IsAction() == step.Kind.IsAction() && match.Calls == step.Calls
}
