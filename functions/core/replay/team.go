package replay

import (
	"maps"
	"sync"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// teamSize is how many stretches of a long list are surveyed side by side. One round trip after
// another, a few thousand items would outlast the time that the API has on AWS.
const teamSize = 32

// teamFor gives a place for each view that may share the survey of a foreach. It is empty if the
// survey does that alone.
func (s *survey) teamFor(each progress.Place) []*progress.View {
	if s.alone || each.Record().Loop.Slots <= ledger.PageSize {
		return nil
	}
	return make([]*progress.View, teamSize)
}

// share surveys the stretches, and leaves the preview as if it had taken them in turn.
func (s *survey) share(team []*progress.View, each progress.Place, stretches [][]item) {
	at := each.Address()
	if len(stretches) < 2 {
		for _, items := range stretches {
			s.stretch(each.Step, at, items)
		}
		return
	}
	around, members := recordsAround(each), make([]survey, len(stretches))
	var group sync.WaitGroup
	for i, items := range stretches {
		group.Go(func() {
			if team[i] == nil {
				team[i] = s.viewWith(each.Scope, around)
			}
			member := &members[i]
			*member = *s
			member.view, member.preview, member.taken, member.alone = team[i], s.preview.fork(), map[string]bool{}, true
			member.stretch(each.Step, at, items)
		})
	}
	group.Wait()
	before := s.preview.fork()
	for _, member := range members {
		s.view.Check(member.view.Err())
		s.preview.join(member.preview, before)
		maps.Copy(s.taken, member.taken)
	}
}

// recordsAround copies all that a foreach's items can see outside themselves, with the survey's marks.
func recordsAround(each progress.Place) (records []ledger.Step) {
	steps := workflow.Beside(each.Plan.Steps)
	for _, loop := range each.Step.Loops() {
		steps = append(steps, workflow.Beside(loop.Branches[0].Steps)...)
	}
	for _, step := range steps {
		records = append(records, *each.To(step).Record())
	}
	return records
}

// viewWith is a view like the survey's, in which the records given stand for those that are stored.
func (s *survey) viewWith(scope ledger.Scope, records []ledger.Step) *progress.View {
	view := progress.New(s.ctx, s.view.Ledger, s.view.Plan, s.view.Run, s.view.Execution)
	view.ReadTop()
	for depth, item := range scope {
		view.ReadItems(scope[:depth+1].Loop(), []int{item.Slot})
	}
	for _, record := range records {
		*view.Record(record.Address) = record
	}
	return view
}
