// Package tally counts the items of a foreach's batch, from their steps' records.
package tally

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/workflow"
)

// MaxPages is the most pages that are saved at once. They go in one transaction with the foreach's
// record, so that its counts are always exact.
const MaxPages = 20

// Batch enters the finished items of the foreach's batch, and leaves the others in it. Under
// fail_fast, a failed item becomes the foreach's Cause.
func Batch(ctx context.Context, each progress.Place, count metrics.Recorder) error {
	record := each.Record()
	indexes := record.Loop.Batch.All()
	slots := each.Slots(record, indexes)
	each.ReadItems(record.Address, slots)

	// leaves holds the items that leave the batch once their page is saved.
	leaves := map[int]bool{}
	var mended []ledger.Scope
	endings := map[int][]ledger.Ending{}
	for i, index := range indexes {
		item := record.Item(slots[i])
		ending := end(each, item, index)
		switch {
		case ending.Mark == ledger.ItemUnfinished:
			continue
		case ending.Mark != ledger.ItemFailed:
			leaves[index], mended = true, append(mended, item)
		case each.Step.OutlastsItems():
			leaves[index] = true
			if err := FileItem(ctx, each, item, ending.Error, count); err != nil {
				return err
			}
		default:
			// It stays in the batch, where the foreach's end looks for writes in doubt.
			record.Cause = cmp.Or(record.Cause, ending.Error)
		}
		endings[index/ledger.PageSize] = append(endings[index/ledger.PageSize], ending)
	}
	if len(endings) == 0 {
		return each.Err()
	}
	if err := closeLetters(ctx, each, mended, count); err != nil {
		return err
	}
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(endings)), MaxPages) {
		pages, err := each.Ledger.Pages(ctx, record, numbers...)
		if err != nil {
			return err
		}
		writes := []ledger.Record{record}
		for _, page := range pages {
			if err := each.Ledger.Enter(ctx, record.Loop, page, endings[page.Number]); err != nil {
				return err
			}
			writes = append(writes, page)
		}
		record.Loop.Batch = nil
		for _, index := range indexes {
			if !leaves[index] || index/ledger.PageSize > numbers[len(numbers)-1] {
				record.Loop.Batch.Add(index)
			}
		}
		if err := each.Save(writes...); err != nil {
			return err
		}
	}
	return nil
}

func end(each progress.Place, item ledger.Scope, index int) ledger.Ending {
	body := each.Step.Body()
	ending := ledger.Ending{Index: index, Mark: ledger.ItemUnfinished}
	switch outcome := each.Follow(body, item); outcome.Status {
	case ledger.Failed:
		ending.Mark, ending.Error = ledger.ItemFailed, outcome.Error
	case ledger.Succeeded:
		ending.Mark, ending.Output = ledger.ItemSucceeded, outcome.Output
		if slices.ContainsFunc(workflow.Beside(body), mayLeaveWork) && each.Following().Follow(body, item).Status != ledger.Succeeded {
			ending.Mark = ledger.ItemIncomplete
		}
	default:
	}
	return ending
}

func mayLeaveWork(step *workflow.Step) bool {
	return step.Kind.IsLoop() || step.Kind == workflow.Call || step.Action != nil && step.Action.Undoes != ""
}

// FileItem files, once for each execution, the dead letter of an item that failed under `continue`.
func FileItem(ctx context.Context, each progress.Place, item ledger.Scope, cause *failure.Error, count metrics.Recorder) error {
	list := each.List(each.Record())
	if each.Err() != nil {
		return each.Err()
	}
	data, err := each.Ledger.Copy(ctx, each.Run.ID, list.BySlot[item[len(item)-1].Slot].Item(each.Run.ID))
	if err != nil {
		return err
	}
	letter := each.ItemLetter(item)
	letter.Round, letter.Workflow, letter.Source = each.Execution.Number, each.Plan.Name, ledger.FromItem
	letter.Step, letter.Reason, letter.Data, letter.Error = cause.Step, cause.Message, data, cause
	return each.Ledger.File(ctx, letter, count)
}

// closeLetters closes the dead letters of items that have succeeded. A write in doubt that such an
// item has gone past gets a letter of its own first.
func closeLetters(ctx context.Context, each progress.Place, items []ledger.Scope, count metrics.Recorder) error {
	if each.Execution.Number == 1 {
		return nil
	}
	letters, records := make([]*ledger.Letter, len(items)), make([]ledger.Record, len(items))
	for i, item := range items {
		letters[i] = each.ItemLetter(item)
		records[i] = letters[i]
	}
	if each.Read(nil, records...); each.Err() != nil {
		return each.Err()
	}
	for i, letter := range letters {
		if !letter.Open() {
			continue
		}
		if err := fileDoubts(each, items[i], count); err != nil {
			return err
		}
		if err := each.Ledger.Close(ctx, letter, ledger.ClosedByReplay); err != nil {
			return err
		}
	}
	return nil
}

func fileDoubts(each progress.Place, item ledger.Scope, count metrics.Recorder) error {
	for then := range each.Definitions() {
		if loop := each.Record().In(then.Plan); loop != nil && loop.Kind.IsLoop() {
			if err := then.FileDoubts(loop.Body(), item, progress.LeftOut, nil, count); err != nil {
				return err
			}
		}
	}
	return each.Err()
}
