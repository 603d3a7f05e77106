package step

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/progress/tally"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// loopRun is a stepRun whose step is a foreach or a repeat. The rounds of a repeat count as its items.
type loopRun struct{ stepRun }

// enter begins the loop in this execution. One that keeps its items looks at them again from the first.
func (f loopRun) enter(verdict progress.Verdict) error {
	if err := f.stepRun.enter(verdict); err != nil {
		return err
	}
	switch loop := f.Record().Loop; {
	case loop != nil && (loop.Rounds != nil) != (f.Step.Kind == workflow.Repeat):
		return failure.New(failure.Failed, "step %s was another kind of loop when this run began, and rounds cannot stand for items: give it a new id", f.Step.ID)
	case verdict == progress.Reenter:
		loop.Batch, loop.Next, loop.Walk = nil, 0, ""
	}
	return nil
}

// save saves a loop that goes on.
func (f loopRun) save(verdict progress.Verdict) error {
	if verdict != progress.Resume {
		return f.saveOpen()
	}
	return f.SaveUnsynced(f.Record())
}

// count enters the batch's finished items, and fails the loop if one of them has stopped it.
func (f loopRun) count() error {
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
func (f loopRun) unfinished() (indexes []int, err error) {
	record := f.Record()
	loop := record.Loop
	if loop.Listing == f.Execution.Number && !f.HeedsDismissals() {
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
			left, givenUp := f.LeftToRun(page, next)
			if err := f.giveUp(page, givenUp); err != nil {
				return nil, err
			}
			if indexes = append(indexes, left...); len(indexes) >= largestBatch {
				return indexes[:largestBatch], nil
			}
			next = page.Number*ledger.PageSize + len(page.Marks)
		}
	}
	return indexes, nil
}

// giveUp counts items as failed that will not run again, so that the output accounts for every item.
func (f loopRun) giveUp(page *ledger.Page, endings []ledger.Ending) error {
	if len(endings) == 0 {
		return nil
	}
	if err := f.Ledger.Enter(f.ctx, f.Record().Loop, page, endings); err != nil {
		return err
	}
	return f.Save(f.whileGuarded(f.Record(), page)...)
}

// reserve takes room in the machine's history for up to the wanted number of items and for so many
// further events, and says for how many items. With room for fewer than atOnce it signals Continue, but
// only once this loop has had a turn in this segment: room for its first item came with the steps around
// it, so a run always gets further.
func (f loopRun) reserve(wanted, atOnce, further int) (granted int, err error) {
	each, first := task.ItemEvents(f.Step), f.Record().Loop.Walk != engine.Name(f.walk, "")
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
		room := max(task.EventBudget-history.Reserved-further, 0) / each
		if granted = min(wanted, room, max(atOnce, room/f.sharers())); granted < atOnce && !first {
			return &task.Signal{Name: task.Continue, Message: "the history of this execution is nearly full"}
		}
		if granted = max(granted, 1); first {
			history.Reserved -= further + each
		}
		history.Reserved += further + granted*each
		return f.Ledger.SaveUnsynced(f.ctx, history)
	})
	return granted, err
}

// sharers is about how many loops draw on the history at the same time as this one.
func (f loopRun) sharers() int {
	count := 1
	for _, container := range f.containers() {
		count = min(count*container.Step.AtOnce(), task.EventBudget)
	}
	for _, inner := range workflow.Beside(f.Step.Body()) {
		if inner.Kind.IsLoop() {
			// Most of the room goes to the loops inside. The rest keeps a batch larger than the
			// concurrency, so that one slow item does not leave the other places idle.
			return count * 8
		}
	}
	return count
}
