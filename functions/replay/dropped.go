package replay

import (
	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// dropped lists as repeats the standing writes that the latest plan, which may be nil, no longer
// has. One that was only renamed would otherwise be made again under a new key.
func (s *survey) dropped(recorded, latest *workflow.Plan) {
	if latest != nil && latest.Version() == recorded.Version() {
		return
	}
	view := progress.New(s.ctx, s.view.Ledger, recorded, s.view.Run, s.view.Run.Last())
	for _, step := range recorded.All() {
		mayWrite := step.Kind == workflow.Call || step.Action != nil && step.Action.Idempotency.Mode != workflow.ModeSafe
		if mayWrite && !has(latest, step) {
			everywhere(view, step, nil, s.repeat)
		}
	}
	s.view.Check(view.Err())
}

// has reports whether the plan has the step in a form that takes over its records.
func has(plan *workflow.Plan, step *workflow.Step) bool {
	if plan == nil {
		return false
	}
	match := ledger.ScopeOf(step, make([]int, len(step.Loops()))).Of(step).In(plan)
	return match != nil && match.Kind.IsAction() == step.Kind.IsAction() && match.Calls == step.Calls
}

// everywhere visits a step's place in each item of the loops around it.
func everywhere(view *progress.View, step *workflow.Step, scope ledger.Scope, visit func(progress.Place)) {
	if len(scope) == len(step.Loops()) {
		visit(view.At(step, scope))
		return
	}
	each := view.At(step.Loops()[len(scope)], scope).Record()
	for first := 0; each.Loop != nil && first < each.Loop.Slots; first += ledger.PageSize {
		slots := ledger.Indexes{{first, min(first+ledger.PageSize, each.Loop.Slots)}}.All()
		view.ReadItems(each.Address, slots)
		for _, slot := range slots {
			everywhere(view, step, each.Item(slot), visit)
		}
		view.ForgetItems(each.Address)
	}
}

func (s *survey) repeat(place progress.Place) {
	record, path := place.Record(), s.prefix+place.Path()
	if record.Call != nil {
		child, err := place.Ledger.Run(s.ctx, record.Call.Run)
		inner := *s
		inner.prefix = path + "/"
		if err == nil {
			_, err = inner.open(child, ledger.Terms{From: ledger.FromFailure})
		}
		if err == nil {
			inner.dropped(inner.recorded, nil)
			err = inner.view.Err()
		}
		place.Check(err)
		return
	}
	resolution := s.asked[path].Resolve
	if resolution == nil {
		resolution = record.Changes[""].Resolve
	}
	stands := record.Effect.Applied || record.InDoubt()
	if record.IsWrite() && stands && record.Undone == nil && (resolution == nil || resolution.Applied) {
		add(&s.preview.Repeats, path)
	}
}
