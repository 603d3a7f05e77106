package replay

import (
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// readsPerStretch keeps the stretches that are surveyed side by side about equally slow.
const readsPerStretch = 16

// item is one item of a foreach, and what the replay does with it.
type item struct {
	slot int
	// left is set if it has left the list. One that is evaluated anew may bring it back.
	runs, left bool
}

// items surveys a foreach, walking the items that run and listing the others.
func (s *survey) items(each progress.Place, verdict progress.Verdict) {
	record := each.Record()
	if record.Loop == nil {
		return
	}
	ahead, team := s.itemsOf(each, verdict), s.teamFor(each)
	for listing := true; len(ahead) > 0 && s.view.Err() == nil; {
		if listing && (s.aside || len(s.preview.Reuse) >= listed) {
			ahead, listing = slices.DeleteFunc(ahead, func(i item) bool { return !i.runs }), false
		}
		var stretches [][]item
		for len(ahead) > 0 && len(stretches) < max(len(team), 1) {
			length := stretchLength(each.Step, ahead)
			stretches, ahead = append(stretches, ahead[:length]), ahead[length:]
		}
		s.share(team, each, stretches)
	}
}

// itemsOf gives the items in the order of the list.
func (s *survey) itemsOf(place progress.Place, verdict progress.Verdict) []item {
	each := place.Record()
	total, end := each.Loop.Total, each.Loop.Total
	if verdict == progress.Start {
		end = each.Loop.Slots
	}
	items := make([]item, end)
	for index, slot := range s.view.Slots(each, ledger.Indexes{{0, end}}.All()) {
		items[index] = item{slot: slot, left: index >= total, runs: verdict == progress.Start}
	}
	if verdict != progress.Reenter {
		return items
	}
	pages, err := s.view.Ledger.Pages(s.ctx, each, ledger.Indexes{{0, (total + ledger.PageSize - 1) / ledger.PageSize}}.All()...)
	s.view.Check(err)
	for _, page := range pages {
		for _, index := range place.LeftToRun(page, 0) {
			items[index].runs = true
		}
	}
	return items
}

// stretchLength is how many of the items to take together. Neighbours share one read.
func stretchLength(each *workflow.Step, items []item) (length int) {
	alone := slices.ContainsFunc(workflow.Beside(each.Branches[0].Steps), needsOwnRead)
	for reads := 0; length < min(len(items), ledger.PageSize) && reads < readsPerStretch; length++ {
		if alone && items[length].runs || length > 0 && items[length].slot != items[length-1].slot+1 {
			reads++
		}
	}
	return length
}

func needsOwnRead(step *workflow.Step) bool {
	return step.Kind == workflow.Call || step.Kind == workflow.Each || step.Action != nil && step.Action.Idempotency.Key != nil
}

// stretch surveys some items, and then frees their records.
func (s *survey) stretch(each *workflow.Step, at ledger.Address, items []item) {
	slots, body := make([]int, len(items)), each.Branches[0].Steps
	for i, item := range items {
		slots[i] = item.slot
	}
	s.view.ReadItems(at, slots)
	for _, item := range items {
		switch scope := at.Item(item.slot); {
		case item.left:
			s.perhaps(body, scope)
		case item.runs:
			s.list(body, scope)
		case len(s.preview.Reuse) < listed:
			s.reuseAll(body, scope)
		}
	}
	s.view.ForgetItems(at)
}
