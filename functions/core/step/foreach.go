package step

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/progress/tally"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// forEachRun is a stepRun whose step is a foreach.
type forEachRun struct{ stepRun }

// largestBatch keeps a batch's slots, and its items' outputs, far below the payload limit.
const largestBatch = 500

// advance counts the batch that has just run and picks the next, until no item is left.
func (f forEachRun) advance(verdict progress.Verdict) (reply task.Reply, err error) {
	if err := f.enter(verdict); err != nil {
		return reply, err
	}
	record := f.Record()
	switch verdict {
	case progress.Start:
		err = f.list()
	case progress.Reenter:
		record.Loop.Batch, record.Loop.Next, record.Loop.Walk = nil, 0, ""
	default:
		err = f.count()
	}
	if err != nil {
		return reply, err
	}
	loop := record.Loop
	// What is left of a batch was cut short by a restart, and goes first.
	indexes, fresh := loop.Batch.All(), len(loop.Batch) == 0
	if fresh {
		if indexes, err = f.unfinished(); err != nil {
			return reply, err
		}
	}
	if len(indexes) == 0 {
		return reply, f.succeed(f.Ledger.OutputOf(record))
	}
	granted, err := f.reserve(len(indexes))
	if err != nil {
		return reply, err
	}
	indexes = indexes[:granted]
	if loop.Walk = engine.Name(f.walk, ""); fresh {
		for _, index := range indexes {
			loop.Batch.Add(index)
		}
		loop.Next = indexes[len(indexes)-1] + 1
	}
	reply.Enter = 1
	for _, slot := range f.Slots(record, indexes) {
		reply.Batch = append(reply.Batch, record.Item(slot).Slots())
	}
	if verdict != progress.Resume {
		return reply, f.saveOpen()
	}
	return reply, f.Save(record)
}

// count enters the batch's finished items, and fails the foreach if one of them has stopped it.
func (f forEachRun) count() error {
	record := f.Record()
	if record.Cause == nil {
		if err := tally.Batch(f.ctx, f.Place, f.h.Metrics); err != nil {
			return err
		}
	}
	if record.Cause != nil {
		return f.failContainer()
	}
	return nil
}

// unfinished finds the next items to run, without reading their steps.
func (f forEachRun) unfinished() (indexes []int, err error) {
	record := f.Record()
	loop := record.Loop
	if loop.Listing == f.Execution.Number {
		return ledger.Indexes{{loop.Next, min(loop.Next+largestBatch, loop.Total)}}.All(), nil
	}
	for next := loop.Next; next < loop.Total && len(indexes) == 0; {
		var numbers []int
		for number := next / ledger.PageSize; number*ledger.PageSize < loop.Total && len(numbers) < tally.MaxPages; number++ {
			numbers = append(numbers, number)
		}
		pages, err := f.Ledger.Pages(f.ctx, record, numbers...)
		if err != nil {
			return nil, err
		}
		for _, page := range pages {
			if indexes = append(indexes, f.LeftToRun(page, next)...); len(indexes) >= largestBatch {
				return indexes[:largestBatch], nil
			}
			next = page.Number*ledger.PageSize + len(page.Marks)
		}
	}
	return indexes, nil
}

// reserve takes room in the machine's history for up to the wanted number of items, and says for
// how many. When too little is left it signals Continue, but only once this foreach has had a
// batch in this segment: room for its first item came with the steps around it, so a run always
// gets further.
func (f forEachRun) reserve(wanted int) (granted int, err error) {
	each, first := task.ItemEvents(f.Step), f.Record().Loop.Walk != engine.Name(f.walk, "")
	atOnce := min(wanted, f.Step.Foreach.Concurrency)
	if f.Err() != nil {
		return 0, f.Err()
	}
	err = ledger.Retry(f.ctx, func() error {
		history := &ledger.History{Run: f.Run.ID}
		if err := f.Ledger.Load(f.ctx, history); err != nil {
			return err
		}
		if history.Execution > f.walk.Execution || history.Execution == f.walk.Execution && history.Segment > f.walk.Segment {
			return stop("the run has moved on to another execution")
		}
		if history.Execution != f.walk.Execution || history.Segment != f.walk.Segment {
			history.Execution, history.Segment = f.walk.Execution, f.walk.Segment
			history.Reserved = min(task.Events(f.Plan.Steps), task.EventBudget/2)
		}
		room := max(task.EventBudget-history.Reserved-task.BatchEvents, 0) / each
		if granted = min(wanted, room, max(atOnce, room/f.sharers())); granted < atOnce && !first {
			return &task.Signal{Name: task.Continue, Message: "the history of this execution is nearly full"}
		}
		if granted = max(granted, 1); first {
			history.Reserved -= task.BatchEvents + each
		}
		history.Reserved += task.BatchEvents + granted*each
		return f.Ledger.Save(f.ctx, history)
	})
	return granted, err
}

// sharers is about how many loops draw on the history at the same time as this one.
func (f forEachRun) sharers() int {
	count := 1
	for _, container := range f.containers() {
		if step := container.Step; step.Kind == workflow.ForEach {
			count = min(count*step.Foreach.Concurrency, task.EventBudget)
		} else {
			count = min(count*len(step.Branches), task.EventBudget)
		}
	}
	for _, inner := range workflow.Beside(f.Step.Branches[0].Steps) {
		if inner.Kind == workflow.ForEach {
			// Most of the room goes to the loops inside. The rest keeps a batch larger than the
			// concurrency, so that one slow item does not leave the other places idle.
			return count * 8
		}
	}
	return count
}
