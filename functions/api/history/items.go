package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// nextItems picks the indexes to read next, from first up to, not including, end.
func (w *walk) nextItems(ctx context.Context, each *ledger.Step, first int) (indexes []int, end int, err error) {
	var body []*workflow.Step
	if step := each.In(w.plan); step != nil && step.Kind.IsLoop() {
		body = workflow.Beside(step.Body())
	}
	most := min(w.wanted, chunkRecords)/max(len(body), 1) + 1
	if each.Loop.Reordered {
		most = min(most, scatteredItems)
	}
	end, isClean := each.Loop.Slots, func(int) bool { return false }
	if w.troubleOnly && first < each.Loop.Total && !each.Status.Open() && w.successIsClean(body) {
		number := first / ledger.PageSize
		pages, err := w.ledger.Pages(ctx, each, number)
		if err != nil {
			return nil, 0, err
		}
		w.spent += queryCost
		end = min((number+1)*ledger.PageSize, each.Loop.Total)
		isClean = func(index int) bool { return pages[0].Mark(index) == ledger.ItemSucceeded }
	}
	for ; first < end && len(indexes) < most; first++ {
		if !isClean(first) {
			indexes = append(indexes, first)
		}
	}
	return indexes, first, nil
}

// successIsClean reports whether an item with this body that succeeded can hold no failed record:
// none that an edge absorbed, and none that a replay left behind in a branch or an old definition.
func (w *walk) successIsClean(body []*workflow.Step) bool {
	replayed := len(w.run.Executions) > 1
	redefined := slices.ContainsFunc(w.run.Executions, func(e ledger.Execution) bool { return e.Version != w.plan.Version() })
	return body != nil && !redefined && !slices.ContainsFunc(body, func(step *workflow.Step) bool {
		return len(step.OnFailure) > 0 || step.Kind.IsLoop() || replayed && step.Kind.IsContainer()
	})
}

// readItems reads the records of each of the items, with one query for slots that lie close together.
func (w *walk) readItems(ctx context.Context, each *ledger.Step, indexes []int) ([][]*ledger.Step, error) {
	slots, err := slotsOf(ctx, w.ledger, each.Loop, indexes)
	if err != nil {
		return nil, err
	}
	bySlot := make(map[int][]*ledger.Step, len(slots))
	for rest := slices.Sorted(slices.Values(slots)); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n]-rest[n-1] <= queryCost {
			n++
		}
		records, err := w.ledger.StepsOfItems(ctx, w.run.ID, each.Address, rest[0], rest[n-1]+1)
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			slot := record.Scope[len(record.Scope)-1].Slot
			bySlot[slot] = append(bySlot[slot], record)
		}
		w.spent, rest = w.spent+queryCost+len(records), rest[n:]
	}
	records := make([][]*ledger.Step, len(slots))
	for i, slot := range slots {
		records[i] = bySlot[slot]
	}
	return records, nil
}

// slotsOf finds the slots of indexes below loop.Slots.
func slotsOf(ctx context.Context, l *ledger.Ledger, loop *ledger.Loop, indexes []int) ([]int, error) {
	if !loop.Reordered {
		return indexes, nil
	}
	list, err := l.List(ctx, loop)
	if err != nil {
		return nil, err
	}
	return each(indexes, func(index int) int { return list.SlotOf[index] }), nil
}

// findStep reads the record at a path, which may be anything that a user typed.
func findStep(ctx context.Context, l *ledger.Ledger, run, path string) (*ledger.Step, position, error) {
	missing := fmt.Errorf("step %q of run %s: %w", path, run, ledger.ErrNotFound)
	at, isPath := ledger.ParseAddress(path)
	if !isPath {
		return nil, at, missing
	}
	var scope ledger.Scope
	for _, item := range at.Scope {
		loop, err := l.Step(ctx, run, ledger.Address{Scope: scope, ID: item.Each})
		if err != nil {
			return nil, at, err
		}
		if loop.Loop == nil || item.Slot >= loop.Loop.Slots {
			return nil, at, missing
		}
		slots, err := slotsOf(ctx, l, loop.Loop, []int{item.Slot})
		if err != nil {
			return nil, at, err
		}
		scope = loop.Item(slots[0])
	}
	step, err := l.Step(ctx, run, ledger.Address{Scope: scope, ID: at.ID})
	if err == nil && !step.Exists() {
		err = missing
	}
	return step, at, err
}
