package replay

import (
	"maps"
	"slices"
	"sync"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// stretchesAtOnce is how many stretches of a long list are planned side by side. One round trip after
// another, a few thousand items would outlast the time that the API has on AWS.
const stretchesAtOnce = 32

// workersFor gives a place for each view that may share the planning of a foreach. It is empty if the
// planner does that alone.
func (p *planner) workersFor(each progress.Place) []*progress.View {
	few := ledger.PageSize
	if each.Ledger.AtOnce > 0 && slices.ContainsFunc(workflow.Beside(each.Step.Body()), needsOwnRead) {
		few = readsPerStretch
	}
	if p.alone || each.Record().Loop.Slots <= few {
		return nil
	}
	return make([]*progress.View, stretchesAtOnce)
}

// share plans the stretches, and leaves the preview as if it had taken them in turn.
func (p *planner) share(workers []*progress.View, each progress.Place, stretches [][]item) {
	at := each.Address()
	if len(stretches) < 2 {
		for _, items := range stretches {
			p.stretch(each.Step, at, items)
		}
		return
	}
	around, planners := recordsAround(each), make([]planner, len(stretches))
	var group sync.WaitGroup
	for i, items := range stretches {
		group.Go(func() {
			if workers[i] == nil {
				workers[i] = p.viewWith(each.Scope, around)
			}
			worker := &planners[i]
			*worker = *p
			worker.view, worker.preview, worker.taken, worker.alone = workers[i], p.preview.fork(), map[string]bool{}, true
			worker.stretch(each.Step, at, items)
		})
	}
	group.Wait()
	before := p.preview.fork()
	for _, worker := range planners {
		p.view.Check(worker.view.Err())
		p.preview.join(worker.preview, before)
		maps.Copy(p.taken, worker.taken)
	}
}

// recordsAround copies all that a foreach's items can see outside themselves, with the planner's marks.
func recordsAround(each progress.Place) (records []ledger.Step) {
	steps := workflow.Beside(each.Plan.Steps)
	for _, loop := range each.Step.Loops() {
		steps = append(steps, workflow.Beside(loop.Body())...)
	}
	for _, step := range steps {
		records = append(records, *each.To(step).Record())
	}
	return records
}

// viewWith is a view like the planner's, in which the records given stand for those that are stored.
func (p *planner) viewWith(scope ledger.Scope, records []ledger.Step) *progress.View {
	view := progress.New(p.ctx, p.view.Ledger, p.view.Plan, p.view.Run, p.view.Execution)
	view.ReadTop()
	for depth, item := range scope {
		view.ReadItems(scope[:depth+1].Loop(), []int{item.Slot})
	}
	for _, record := range records {
		*view.Record(record.Address) = record
	}
	return view
}
