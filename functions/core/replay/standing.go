package replay

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// search says what to do with each write that is found, until the list that it adds to is full.
type search struct {
	list  *[]string
	found func(write progress.Place, path string)
}

func (w search) done() bool { return len(*w.list) >= listed }

// standing finds the writes whose effect may stand, and that the step made within the scope:
// itself, in any item, or in the run that it called.
func (p *planner) standing(view *progress.View, step *workflow.Step, scope ledger.Scope, writes search) {
	if step.Kind != workflow.Call && !step.MayWrite() || writes.done() {
		return
	}
	if len(scope) < len(step.Loops()) {
		each := view.At(step.Loops()[len(scope)], scope).Record()
		for first := 0; each.Loop != nil && first < each.Loop.Slots && !writes.done(); first += ledger.PageSize {
			slots := ledger.Indexes{{first, min(first+ledger.PageSize, each.Loop.Slots)}}.All()
			view.ReadItems(each.Address, slots)
			for _, slot := range slots {
				p.standing(view, step, each.Item(slot), writes)
			}
			view.ForgetItems(each.Address)
		}
		return
	}
	place := view.At(step, scope)
	record, path := place.Record(), p.prefix+place.Path()
	if record.Call != nil {
		view.Check(p.standingInCalled(record.Call.Run, path, writes))
	} else if step.Action != nil && p.stands(record, path) {
		writes.found(place, path)
	}
}

func (p *planner) standingInCalled(id, callPath string, writes search) error {
	child, err := p.view.Ledger.Run(p.ctx, id)
	if err != nil {
		return err
	}
	view, err := progress.Open(p.ctx, p.view.Ledger, child)
	if err != nil {
		return err
	}
	inner := *p
	inner.prefix = callPath + "/"
	for _, step := range view.Plan.All() {
		inner.standing(view, step, nil, writes)
	}
	return view.Err()
}

func (p *planner) stands(record *ledger.Step, path string) bool {
	resolution := p.asked[path].Resolve
	return record.MayStand() && (resolution == nil || resolution.Applied)
}
