package step

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/progress/tally"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	// topUpBelow is how few items may be left to take before a lane adds more to the batch.
	topUpBelow = 100
	// mostReserved is for how many items a lane reserves history at once.
	mostReserved = 8
)

var errNoneLeft = errors.New("the foreach has no item left for the lane")

// lane is an invocation that serves one lane of a foreach.
type lane struct {
	*invocation
	task.Lane
	each  *workflow.Step
	scope ledger.Scope
	// finished holds the lane's items that this call has seen end.
	finished []int
	// loop and lanes are as they were last read.
	loop  forEachRun
	lanes *ledger.Lanes
}

// run takes items until none is left, or one needs the machine.
func (l *lane) run() (task.Reply, error) {
	for {
		index, err := l.next()
		if errors.Is(err, errNoneLeft) {
			return task.Reply{}, nil
		} else if err != nil {
			return task.Reply{}, err
		}
		item := l.loop.Record().Item(l.loop.Slots(l.loop.Record(), []int{index})[0])
		onward, err := l.runItem(item)
		if err != nil {
			return task.Reply{}, err
		}
		if onward != 0 {
			return l.handOver(index, item, onward)
		}
		l.finished = append(l.finished, index)
	}
}

// runItem takes an item as far as it can go without the machine.
func (l *lane) runItem(item ledger.Scope) (task.Onward, error) {
	l.loop.ReadScope(item)
	outcome := l.loop.Follow(l.each.Body(), item)
	switch {
	case l.loop.Err() != nil:
		return 0, l.loop.Err()
	case outcome.Status == ledger.Failed && !l.each.OutlastsItems():
		return 0, cmp.Or(l.loop.blame(outcome.Error), l.stopped())
	case outcome.Status != ledger.Running:
		return 0, nil
	}
	from := task.TaskOf(outcome.At)
	groups := task.StretchFrom(from)
	_, onward, err := l.runAhead(l.loop.View, groups, item)
	if signal, isSignal := errors.AsType[*task.Signal](err); isSignal && signal.Name == task.Failed && l.each.OutlastsItems() {
		return 0, nil
	}
	if onward != 0 || err != nil {
		return onward, err
	}
	rest := task.Groups(l.each.Body())
	if rest = rest[slices.IndexFunc(rest, func(group task.Group) bool { return group.Step == from })+len(groups):]; len(rest) > 0 {
		return task.OwnState(rest[0].Step), nil
	}
	return 0, nil
}

func (l *lane) stopped() error { return stop(l.loop.Record().Path + " has stopped") }

// read reads the foreach and its lanes anew, and stops the lane if it is no longer wanted.
func (l *lane) read() error {
	l.lanes = &ledger.Lanes{Run: l.walk.ID, Each: l.scope.Of(l.each)}
	s, err := l.open(l.each, l.scope, l.lanes)
	if l.loop = (forEachRun{loopRun{s}}); s.Err() != nil || err != nil {
		return cmp.Or(s.Err(), err)
	}
	if err := s.guard(); err != nil {
		return err
	}
	record, age := s.Record(), cmp.Or(l.lanes.Execution-l.walk.Execution, l.lanes.Pass-l.Pass)
	if verdict := s.Verdict(); verdict == progress.Done {
		return errNoneLeft
	} else if verdict != progress.Resume || !record.Status.Open() || record.Cause != nil || age > 0 {
		return l.stopped()
	}
	if age < 0 {
		*l.lanes = ledger.Lanes{
			Stored: l.lanes.Stored, Run: l.lanes.Run, Each: l.lanes.Each, Execution: l.walk.Execution, Pass: l.Pass,
			Next: l.Dealt, Held: make([][]int, l.each.AtOnce()),
		}
	}
	return nil
}

// next gives the lane's unfinished item, and takes a new one if it has none. A second delivery of
// its Task thus works on the same item, and does not pass the foreach's `concurrency`.
func (l *lane) next() (index int, err error) {
	for collisions := 0; ; collisions++ {
		began := l.h.Clock.Now()
		if err = l.read(); err == nil {
			index, err = l.take(min(1+collisions, max(l.h.MostItemsTaken, 1)))
		}
		if !errors.Is(err, table.ErrConflict) || l.ctx.Err() != nil {
			return index, err
		}
		// Lanes that collide come back one after another, by as much as a try takes on this store.
		turn := (l.Number + len(l.finished) + collisions) % (2 << min(collisions, 4))
		if err := l.h.Clock.Sleep(l.ctx, min(l.h.Clock.Now().Sub(began), 20*time.Millisecond)*time.Duration(turn)); err != nil {
			return 0, err
		}
	}
}

func (l *lane) take(most int) (index int, err error) {
	lanes, loop := l.lanes, l.loop.Record().Loop
	held := lanes.Held[l.Number]
	if len(held) == 0 {
		held = []int{l.First}
	}
	if at := slices.IndexFunc(held, func(index int) bool { return !slices.Contains(l.finished, index) }); at >= 0 {
		return held[at], nil
	}
	left := append(slices.Clip(lanes.Returned), loop.Batch.From(lanes.Next, topUpBelow+most)...)
	if len(left) == 0 && loop.Next < loop.Total {
		return 0, cmp.Or(l.topUp(), errAgain)
	} else if len(left) == 0 {
		return 0, errNoneLeft
	}
	taken := left[:min(most, len(left))]
	lanes.Held[l.Number], lanes.Returned = taken, lanes.Returned[min(len(taken), len(lanes.Returned)):]
	lanes.Next = max(lanes.Next, taken[len(taken)-1]+1)
	if err := l.loop.SaveUnsynced(lanes); err != nil {
		return 0, err
	}
	// One lane passes this mark, so one tops up, and the others go on meanwhile.
	if l.finished = nil; len(left) >= topUpBelow && len(left)-len(taken) < topUpBelow && loop.Next < loop.Total {
		if err = l.topUp(); err == nil {
			err = l.read()
		}
	}
	return taken[0], err
}

// topUp counts the items that have ended, and adds the next ones to the batch.
func (l *lane) topUp() error {
	if err := tally.Batch(l.ctx, l.loop.Place, l.h.Metrics); err != nil {
		return err
	}
	if l.loop.Record().Cause != nil {
		return l.stopped()
	}
	if err := l.loop.extend(); err != nil {
		return err
	}
	return l.loop.SaveUnsynced(l.loop.Record())
}

// handOver gives an item to the machine. The lane keeps no other, since this one may take long.
func (l *lane) handOver(index int, item ledger.Scope, onward task.Onward) (task.Reply, error) {
	for held := l.lanes.Held[l.Number]; len(held) > 1; held = l.lanes.Held[l.Number] {
		at := slices.Index(held, index)
		if at < 0 {
			break
		}
		l.lanes.Held[l.Number], l.lanes.Returned = []int{index}, append(l.lanes.Returned, held[at+1:]...)
		err := l.h.Ledger.SaveUnsynced(l.ctx, l.lanes)
		if errors.Is(err, table.ErrConflict) {
			err = l.read()
		}
		if err != nil {
			return task.Reply{}, err
		}
	}
	if l.Handed == l.Reserved {
		granted, err := l.loop.reserve(min(l.Handed, mostReserved), 1, 0)
		if l.Reserved += granted; err != nil {
			return task.Reply{}, err
		}
	}
	l.Handed++
	return task.Reply{Enter: int(onward), Run: &l.walk, Items: item.Slots(), Lane: &l.Lane}, nil
}
