package step

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
)

// forEachRun is a stepRun whose step is a foreach.
type forEachRun struct{ loopRun }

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
	case progress.Resume:
		err = f.count()
	default:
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
	return reply, f.save(verdict)
}
