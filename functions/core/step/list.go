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
)

// list evaluates a foreach's items. An item that an earlier execution knew keeps its slot, and so
// its records and keys, wherever it now stands in the list.
func (s stepRun) list() error {
	value, err := s.eval(s.Step.Settings, expression.Plain)
	if err != nil {
		return err
	}
	items, isList := value.([]any)
	if !isList {
		return failure.New(failure.Expression, "`items` must be a list, but %v is %s", s.Step.Settings.Source(), describe(value))
	}
	if len(items) > limits.ForeachItems {
		return failure.New(failure.TooLarge, "the list has %d items, over the limit of %d for a foreach", len(items), limits.ForeachItems)
	}
	if err := s.keepInput(items); err != nil {
		return err
	}
	entries, err := s.identify(items)
	if err != nil {
		return err
	}
	record := s.Record()
	if record.Loop != nil {
		known, byKey, err := s.knownEntries()
		if err != nil {
			return err
		}
		entries = reseat(known, entries)
		if !byKey && !s.Execution.Terms.AllowRepeats {
			if err := s.refuseLookAlikes(known, entries, len(items)); err != nil {
				return err
			}
		}
	}
	loop := &ledger.Loop{Listing: s.Execution.Number, KeyedBy: s.keyedBy(), Slots: len(entries), Counts: ledger.Counts{Total: len(items)}}
	for slot, entry := range entries {
		loop.Reordered = loop.Reordered || entry.Index != slot
	}
	if loop.List, err = s.keep("the list", entries, limits.GatheredBytes); err != nil {
		return err
	}
	record.Loop, record.Entered = loop, true
	s.List(record) // Decoded once here, rather than by every item of the first batch.
	return nil
}

// refuseLookAlikes fails a foreach whose items are known only by their values, if one that has
// made a write has left the list while another has come. They may be one item, with a field changed.
func (s stepRun) refuseLookAlikes(old, entries []ledger.Entry, total int) error {
	each, came := s.Record(), false
	var left []int
	for slot, entry := range entries {
		if entry.Index >= total {
			left = append(left, slot)
		} else if slot >= len(old) || old[slot].Index >= each.Loop.Total {
			came = true
		}
	}
	if !came {
		return nil
	}
	defer s.ForgetItems(each.Address)
	for slots := range slices.Chunk(left, ledger.PageSize) {
		s.ForgetItems(each.Address)
		s.ReadItems(each.Address, slots)
		for _, slot := range slots {
			if s.AnyWrite(s.Step.Branches[0].Steps, each.Item(slot), (*ledger.Step).MayStand) {
				return &failure.Error{Category: failure.UnknownOutcome, InDoubt: true, Message: fmt.Sprintf(
					"item %d, which made a write, has left the list while another has come, and they may be the same. "+
						"Give the foreach a `key` that names its items and replay on the latest definition, or replay with `allow_repeats`", old[slot].Index)}
			}
		}
	}
	return nil
}

func (s stepRun) keyedBy() string {
	if key := s.Step.Foreach.Key; key != nil {
		return ledger.Derive(fmt.Sprint(key.Source()))
	}
	return ""
}

// knownEntries is the list of an earlier execution. If the definition has changed the foreach's
// `key` since, it names the entries anew: they would all pass for new items, and get new keys.
// It reports whether they are named by a `key`.
func (s stepRun) knownEntries() (known []ledger.Entry, byKey bool, err error) {
	list := s.List(s.Record())
	if s.Record().Loop.KeyedBy == s.keyedBy() {
		return list.BySlot, s.Step.Foreach.Key != nil, nil
	}
	items := make([]any, len(list.BySlot))
	for _, entry := range list.BySlot {
		if items[entry.Index], err = s.Ledger.Tree(s.ctx, entry.Item(s.Run.ID)); err != nil {
			return nil, false, err
		}
	}
	renamed, err := s.identify(items)
	if variables.Fault(err, "") != nil {
		return list.BySlot, false, nil // The new key is for items of another shape.
	} else if err != nil {
		return nil, false, err
	}
	known = make([]ledger.Entry, len(renamed))
	for index, entry := range renamed {
		known[list.SlotOf[index]] = entry
	}
	return known, s.Step.Foreach.Key != nil, nil
}

// identify names each item by the foreach's key, or else by its value, and equal ones by their order.
func (s stepRun) identify(items []any) ([]ledger.Entry, error) {
	key := s.Step.Foreach.Key
	env, err := s.h.Variables.Env(s.ctx, variables.At(s.Place), key.Refs())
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
