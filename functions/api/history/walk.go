package history

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	// walkBudget is how many records one walk may read, and queryCost what a query counts for.
	walkBudget = 12_000
	queryCost  = 20
	// chunkRecords is about how many records one query asks for.
	chunkRecords = 900
	// scatteredItems bounds a chunk of a reordered list, where each item may take a query.
	scatteredItems = 100
)

// errPaused ends a walk that has more to visit, from its resume on.
var errPaused = errors.New("the walk is paused")

var itemPath = regexp.MustCompile(`^(.+)\[(\d{1,9})\]$`)

// Extent says which of a run's steps to read. The zero Extent is all of them.
type Extent struct {
	// Top leaves out the steps within foreach items; with Foreach, those within further ones.
	Top bool
	// Foreach is the path of the foreach whose items are wanted, or of one item: notify[3].
	Foreach string
}

// A position is a step's path, as an Address that has indexes in place of slots.
// One without an ID is the start of its item.
type position = ledger.Address

// walk visits the records of a run in the order of its plan, a foreach before its items.
type walk struct {
	ledger *ledger.Ledger
	run    *ledger.Run
	plan   *workflow.Plan
	extent Extent
	// wanted is about how many records the visitor will take.
	wanted int
	// troubleOnly lets the walk leave out items that surely hold only succeeded and skipped steps.
	troubleOnly bool
	// visit reports false to pause the walk before this record.
	visit func(step *ledger.Step, at position) (bool, error)

	spent  int
	resume position
}

// from walks on from a position, and reports whether it paused before the end.
func (w *walk) from(ctx context.Context, start position) (paused bool, err error) {
	if w.plan, err = w.ledger.Plan(ctx, w.run.Last().Version); err != nil {
		return false, err
	}
	if slices.ContainsFunc(start.Scope, func(item ledger.Item) bool { return item.Slot < 0 }) {
		return false, ErrCursor
	}
	if w.extent.Foreach == "" {
		err = w.topLevel(ctx, start)
	} else {
		err = w.oneForeach(ctx, start)
	}
	if errors.Is(err, errPaused) {
		return true, nil
	}
	return false, err
}

func (w *walk) topLevel(ctx context.Context, start position) error {
	records, err := w.ledger.StepsIn(ctx, w.run.ID, nil)
	if err != nil {
		return err
	}
	return w.scope(ctx, records, nil, start)
}

func (w *walk) oneForeach(ctx context.Context, start position) error {
	path, index := w.extent.Foreach, -1
	if match := itemPath.FindStringSubmatch(path); match != nil {
		path = match[1]
		index, _ = strconv.Atoi(match[2]) // The pattern lets only a short number through.
	}
	each, at, err := findStep(ctx, w.ledger, w.run.ID, path)
	if err != nil || each.Loop == nil || index >= each.Loop.Slots {
		return err
	}
	if index < 0 {
		return w.items(ctx, each, at, start)
	}
	records, err := w.readItems(ctx, each, []int{index})
	if err != nil {
		return err
	}
	return w.scope(ctx, records[0], at.Item(index), start)
}

// scope visits the records of the top level or of one item. Start is zero, or lies within it.
func (w *walk) scope(ctx context.Context, records []*ledger.Step, item ledger.Scope, start position) error {
	slices.SortFunc(records, func(a, b *ledger.Step) int { return w.compare(a.ID, b.ID) })
	firstID, startsDeeper := start.ID, len(start.Scope) > len(item)
	if startsDeeper {
		firstID = start.Scope[len(item)].Each
	}
	for _, record := range records {
		at, within := position{Scope: item, ID: record.ID}, position{}
		switch {
		case firstID != "" && w.compare(record.ID, firstID) < 0:
			continue
		case startsDeeper && record.ID == firstID:
			within = start
		default:
			if more, err := w.visit(record, at); err != nil || !more {
				w.resume = at
				return cmp.Or(err, errPaused)
			}
		}
		if record.Loop != nil && !w.extent.Top {
			if err := w.items(ctx, record, at, within); err != nil {
				return err
			}
		}
	}
	return nil
}

// compare orders the ids of one scope. Steps that only an earlier definition had come last.
func (w *walk) compare(a, b string) int {
	order := func(id string) int {
		if step := w.plan.Step(id); step != nil {
			return step.Order()
		}
		return len(w.plan.All())
	}
	return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a, b))
}

func (w *walk) items(ctx context.Context, each *ledger.Step, at, start position) error {
	resumed := -1
	if len(start.Scope) > len(at.Scope) {
		resumed = start.Scope[len(at.Scope)].Slot
	}
	for first := max(resumed, 0); first < each.Loop.Slots; {
		// Pausing where the walk was resumed would give the same cursor for ever.
		if w.spent >= walkBudget && first != resumed {
			w.resume = position{Scope: at.Item(first)}
			return errPaused
		}
		indexes, end, err := w.nextItems(ctx, each, first)
		if err != nil {
			return err
		}
		records, err := w.readItems(ctx, each, indexes)
		if err != nil {
			return err
		}
		for i, index := range indexes {
			within := position{}
			if index == resumed {
				within = start
			}
			if err := w.scope(ctx, records[i], at.Item(index), within); err != nil {
				return err
			}
		}
		first = end
	}
	return nil
}
