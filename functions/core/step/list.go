package step

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
)

// list evaluates a foreach's items. An item that an earlier execution knew keeps its slot, and so
// its records and keys, wherever it now stands in the list.
func (f forEachRun) list() error {
	value, err := f.eval(f.Step.Settings, expression.Plain)
	if err != nil {
		return err
	}
	items, isList := value.([]any)
	if !isList {
		return failure.New(failure.Expression, "`items` must be a list, but %v is %s", f.Step.Settings.Source(), describe(value))
	}
	if len(items) > limits.ForeachItems {
		return failure.New(failure.TooLarge, "the list has %d items, over the limit of %d for a foreach", len(items), limits.ForeachItems)
	}
	if err := f.keepInput(items); err != nil {
		return err
	}
	entries, err := f.identify(items)
	if err != nil {
		return err
	}
	record := f.Record()
	if record.Loop != nil {
		known, byKey, err := f.knownEntries()
		if err != nil {
			return err
		}
		entries = reseat(known, entries)
		if !byKey && !f.Execution.Terms.AllowRepeats {
			if err := f.refuseLookAlikes(known, entries, len(items)); err != nil {
				return err
			}
		}
	}
	if err := f.refuseMoved(entries, len(items)); err != nil {
		return err
	}
	loop := &ledger.Loop{Listing: f.Execution.Number, KeyedBy: f.keyedBy(), Slots: len(entries), Counts: ledger.Counts{Total: len(items)}}
	for slot, entry := range entries {
		loop.Reordered = loop.Reordered || entry.Index != slot
	}
	if loop.List, err = f.keep("the list", entries, limits.GatheredBytes); err != nil {
		return err
	}
	if err := f.fileItemsLeftOut(entries, len(items)); err != nil {
		return err
	}
	record.Loop, record.Entered = loop, true
	f.List(record) // Decoded once here, rather than by every item of the first batch.
	return nil
}

// fileItemsLeftOut files the writes in doubt of the items that have left the list. Under `continue`,
// such an item has a dead letter already.
func (f forEachRun) fileItemsLeftOut(entries []ledger.Entry, total int) error {
	if f.Step.Foreach.Continue || !f.Run.HadDoubt() {
		return nil
	}
	return f.eachThatLeft(entries, total, func(slot int) error { return f.fileLeftOut(f.Step.Body(), f.Record().Item(slot)) })
}

// eachThatLeft is eachItem for the items that have left the list.
func (f forEachRun) eachThatLeft(entries []ledger.Entry, total int, visit func(slot int) error) error {
	var left []int
	for slot, entry := range entries {
		if entry.Index >= total {
			left = append(left, slot)
		}
	}
	return f.eachItem(left, visit)
}

// eachItem visits the items in the slots, with their records read, until one gives an error.
func (f forEachRun) eachItem(all []int, visit func(slot int) error) error {
	defer f.ForgetItems(f.Address())
	for slots := range slices.Chunk(all, ledger.PageSize) {
		f.ForgetItems(f.Address())
		f.ReadItems(f.Address(), slots)
		for _, slot := range slots {
			if err := visit(slot); err != nil {
				return err
			}
		}
	}
	return nil
}

// refuseLookAlikes fails a foreach whose items are known only by their values, if one that has
// had an effect has left the list while another has come. They may be one item, with a field changed.
func (f forEachRun) refuseLookAlikes(old, entries []ledger.Entry, total int) error {
	each, came := f.Record(), false
	for slot, entry := range entries {
		came = came || entry.Index < total && (slot >= len(old) || old[slot].Index >= each.Loop.Total)
	}
	if !came {
		return nil
	}
	return f.eachThatLeft(entries, total, func(slot int) error {
		if !f.AnyEffect(f.Step.Body(), each.Item(slot), hasEffect) {
			return nil
		}
		return &failure.Error{Category: failure.UnknownOutcome, InDoubt: true, Message: fmt.Sprintf(
			"item %d, which made a write or used an event, has left the list while another has come, and they may be the same. "+
				"Give the foreach a `key` that names its items and replay on the latest definition, or replay with `allow_repeats`", old[slot].Index)}
	})
}

// hasEffect reports whether a write may stand, or the step has taken an event or may have sent one.
func hasEffect(record *ledger.Step) bool {
	return record.MayStand() || record.Had != nil || record.Kind == workflow.Emit && len(record.Attempts) > 0
}

func (f forEachRun) keyedBy() string {
	if key := f.Step.Foreach.Key; key != nil {
		return ledger.Derive(fmt.Sprint(key.Source()))
	}
	return ""
}

// knownEntries is the list of an earlier execution. If the definition has changed the foreach's
// `key` since, it names the entries anew: they would all pass for new items, and get new keys.
// It reports whether they are named by a `key`.
func (f forEachRun) knownEntries() (known []ledger.Entry, byKey bool, err error) {
	list := f.List(f.Record())
	if f.Record().Loop.KeyedBy == f.keyedBy() {
		return list.BySlot, f.Step.Foreach.Key != nil, nil
	}
	items := make([]any, len(list.BySlot))
	for _, entry := range list.BySlot {
		if items[entry.Index], err = f.Ledger.Tree(f.ctx, entry.Item(f.Run.ID)); err != nil {
			return nil, false, err
		}
	}
	renamed, err := f.identify(items)
	if variables.Fault(err, "") != nil {
		return list.BySlot, false, nil // The new key is for items of another shape.
	} else if err != nil {
		return nil, false, err
	}
	known = make([]ledger.Entry, len(renamed))
	for index, entry := range renamed {
		known[list.SlotOf[index]] = entry
	}
	return known, f.Step.Foreach.Key != nil, nil
}

// identify names each item by the foreach's key, or else by its value, and equal ones by their order.
func (f forEachRun) identify(items []any) ([]ledger.Entry, error) {
	key := f.Step.Foreach.Key
	env, err := f.h.Variables.Env(f.ctx, variables.At(f.Place), key.Refs())
	if err != nil {
		return nil, err
	}
	entries, turns := make([]ledger.Entry, len(items)), map[string]int{}
	for index, item := range items {
		encoded, err := variables.Encode("item "+strconv.Itoa(index), item, limits.OutputBytes)
		if err != nil {
			return nil, err
		}
		name := string(encoded.JSON)
		if key != nil {
			env["item"], env["index"] = item, index
			if name, err = keyText(key, env, "the `key` of item "+strconv.Itoa(index)); err != nil {
				return nil, err
			}
		}
		const idLength = 16
		id := ledger.Derive(name)[:idLength]
		if turns[id]++; turns[id] > 1 {
			id += "." + strconv.Itoa(turns[id])
		}
		entries[index] = ledger.Entry{Index: index, ID: id, Value: encoded.JSON, Tagged: encoded.Tagged}
	}
	return entries, nil
}

func keyText(key *expression.Value, env expression.Env, what string) (string, error) {
	value, err := key.Eval(env, expression.Options{})
	if err != nil {
		return "", err
	}
	if variables.IsBlank(value) {
		return "", failure.New(failure.Expression, "%s, %v, is null or empty", what, key.Source())
	}
	return variables.KeyText(what, value)
}

// reseat puts the entries of a new list in the slots that they had in the old one. New items get
// new slots; those that have left keep theirs, with indexes past the end.
func reseat(old, entries []ledger.Entry) []ledger.Entry {
	seated, slotOf := make([]ledger.Entry, len(old)), make(map[string]int, len(old))
	for slot, entry := range old {
		entry.Index = -1
		seated[slot], slotOf[entry.ID] = entry, slot
	}
	for _, entry := range entries {
		if slot, known := slotOf[entry.ID]; known {
			seated[slot] = entry
		} else {
			seated = append(seated, entry)
		}
	}
	next := len(entries)
	for slot := range seated {
		if seated[slot].Index < 0 {
			seated[slot].Index, next = next, next+1
		}
	}
	return seated
}
