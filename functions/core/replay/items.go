package replay

import (
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// readsPerStretch bounds the reads of a stretch, which is a run of items that are planned together. That
// keeps stretches about equally slow.
const readsPerStretch = 16

// item is one item of a foreach, and what the replay does with it.
type item struct {
	slot int
	// left is set if it has left the list. One that is evaluated anew may bring it back.
	runs, left bool
}

// items plans a foreach, walking the items that run and listing the others.
func (p *planner) items(each progress.Place, verdict progress.Verdict) {
	record := each.Record()
	if record.Loop == nil {
		return
	}
	ahead, workers := p.itemsOf(each, verdict), p.workersFor(each)
	for listing := true; len(ahead) > 0 && p.view.Err() == nil; {
		if listing && (p.aside || len(p.preview.Reuse) >= listed) {
			ahead, listing = slices.DeleteFunc(ahead, func(i item) bool { return !i.runs }), false
		}
		var stretches [][]item
		for len(ahead) > 0 && len(stretches) < max(len(workers), 1) {
			length := stretchLength(each.Step, ahead)
			stretches, ahead = append(stretches, ahead[:length]), ahead[length:]
		}
		p.share(workers, each, stretches)
	}
}

// itemsOf gives the items in the order of the list.
func (p *planner) itemsOf(place progress.Place, verdict progress.Verdict) []item {
	each := place.Record()
	total, end := each.Loop.Total, each.Loop.Total
	// A repeat that has not ended may come to rounds which an execution from the start has left behind.
	goesOn := verdict != progress.Done && each.Loop.Rounds != nil && !each.Loop.Rounds.Done
	if verdict == progress.Start || verdict != progress.Done && each.Loop.Rounds != nil {
		end = each.Loop.Slots
	}
	items, slots, keptOut := make([]item, end), p.view.Slots(each, ledger.Indexes{{0, end}}.All()), map[int]bool{}
	if verdict == progress.Start && place.HeedsDismissals() {
		keptOut = place.KeptOut(slots)
	}
	for index, slot := range slots {
		runs := (verdict == progress.Start || index >= total) && !keptOut[slot]
		items[index] = item{slot: slot, left: index >= total && !goesOn && runs, runs: runs}
	}
	if verdict != progress.Reenter {
		return items
	}
	pages, err := p.view.Ledger.Pages(p.ctx, each, ledger.Indexes{{0, (total + ledger.PageSize - 1) / ledger.PageSize}}.All()...)
	p.view.Check(err)
	for _, page := range pages {
		left, _ := place.LeftToRun(page, 0)
		for _, index := range left {
			items[index].runs = true
		}
	}
	if each.Loop.Rounds == nil {
		return items
	}
	outdate(place, items[:total])
	if !goesOn && !items[total-1].runs { // Otherwise `until` is asked again.
		return items[:total]
	}
	return items
}

// outdate has the finished rounds of a repeat run whose `previous` the replay may change.
func outdate(repeat progress.Place, rounds []item) {
	first := slices.IndexFunc(rounds, func(round item) bool { return round.runs })
	if first < 0 {
		return
	}
	loop := *repeat.Record().Loop
	loop.Outdated = repeat.OutdatedAt(first)
	repeat.Record().Loop = &loop
	for round := range rounds {
		rounds[round].runs = rounds[round].runs || loop.Outdated.Covers(round)
	}
}

// stretchLength is how many of the items to take together. Neighbours share one read.
func stretchLength(each *workflow.Step, items []item) (length int) {
	alone := slices.ContainsFunc(workflow.Beside(each.Body()), needsOwnRead)
	for reads := 0; length < min(len(items), ledger.PageSize) && reads < readsPerStretch; length++ {
		if alone && items[length].runs || length > 0 && items[length].slot != items[length-1].slot+1 {
			reads++
		}
	}
	return length
}

func needsOwnRead(step *workflow.Step) bool {
	return step.Kind == workflow.Call || step.Kind.IsLoop() || step.Action != nil && step.Action.Idempotency.Key != nil
}

// stretch plans some items, and then frees their records.
func (p *planner) stretch(each *workflow.Step, at ledger.Address, items []item) {
	slots, body := make([]int, len(items)), each.Body()
	for i, item := range items {
		slots[i] = item.slot
	}
	p.view.ReadItems(at, slots)
	for _, item := range items {
		switch scope := at.Item(item.slot); {
		case item.left:
			p.perhaps(body, scope)
		case item.runs:
			p.list(body, scope)
		case len(p.preview.Reuse) < listed:
			p.reuseAll(body, scope)
		}
	}
	p.view.ForgetItems(at)
}
