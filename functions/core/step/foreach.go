package step

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
)

// forEachRun is a stepRun whose step is a foreach.
type forEachRun struct{ loopRun }

// largestBatch is how many items are added to a batch at a time. It bounds what a count, and a stop, must read.
const largestBatch = 500

// advance counts the items that have ended and opens lanes for the others, until no item is left.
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
	// What is left in the batch was cut short, and goes first.
	if len(loop.Batch.From(0, topUpBelow)) < topUpBelow {
		if err := f.extend(); err != nil {
			return reply, err
		}
	}
	indexes := loop.Batch.From(0, largestBatch)
	if len(indexes) == 0 {
		return reply, f.succeed(f.Ledger.OutputOf(record))
	}
	atOnce := min(len(indexes), f.Step.AtOnce())
	if f.inLanes {
		indexes = indexes[:atOnce]
	}
	granted, err := f.reserve(len(indexes), atOnce, task.BatchEvents)
	if err != nil {
		return reply, err
	}
	reply.Enter, indexes = 1, indexes[:granted]
	loop.Walk, loop.Pass = engine.Name(f.walk, ""), loop.Pass+1
	for number, slot := range f.Slots(record, indexes) {
		if f.inLanes {
			reply.Lanes = append(reply.Lanes, task.Lane{Number: number, Pass: loop.Pass, First: indexes[number], Dealt: indexes[granted-1] + 1, Reserved: 1})
		} else {
			reply.Batch = append(reply.Batch, record.Item(slot).Slots())
		}
	}
	return reply, f.save(verdict)
}

// extend adds the next unfinished items to the batch.
func (f forEachRun) extend() error {
	loop := f.Record().Loop
	indexes, err := f.unfinished()
	if err != nil {
		return err
	}
	loop.Next = loop.Total
	for _, index := range indexes {
		loop.Batch.Add(index)
		loop.Next = index + 1
	}
	return nil
}
