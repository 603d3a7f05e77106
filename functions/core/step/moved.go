package step

import (
	"fmt"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// keyedByRound reports whether an effect stands which the same item would make again in another round.
// A business key is the same in every round.
func keyedByRound(record *ledger.Step) bool {
	return hasEffect(record) && record.Effect.BusinessKey == ""
}

// placeItems notes, for a repeat that begins afresh, where the items of its rounds have had an effect.
// Pages shift, so such an item may now come in another round.
func (r repeatRun) placeItems(rounds int) (ledger.Value, error) {
	placed := ledger.Placed{}
	for _, each := range workflow.Beside(r.Step.Body()) {
		for round := 0; each.Kind == workflow.ForEach && round < rounds && r.Err() == nil; round++ {
			inRound := r
			inRound.Place = r.At(each, r.Record().Item(round))
			if err := forEachRun(inRound).placeIn(placed, round); err != nil {
				return ledger.Value{}, err
			}
			r.ForgetItems(r.Address())
		}
	}
	if len(placed) == 0 {
		return ledger.Value{}, r.Err()
	}
	text, err := jsonvalue.Marshal(placed)
	if err != nil {
		return ledger.Value{}, err
	}
	if len(text) > limits.GatheredBytes {
		return ledger.Value{}, failure.New(failure.TooLarge, "its rounds hold %d items, too many to know again: start a new run", len(placed))
	}
	return r.Ledger.KeepForRun(r.ctx, r.Run.ID, value.Encoded{JSON: text})
}

func (f forEachRun) placeIn(placed ledger.Placed, round int) error {
	each := f.Record()
	if each.Loop == nil || each.Loop.Rounds != nil {
		return nil
	}
	known, _, err := f.knownEntries()
	if err != nil {
		return err
	}
	return f.eachItem(ledger.Indexes{{0, len(known)}}.All(), func(slot int) error {
		if f.AnyEffect(f.Step.Body(), each.Item(slot), keyedByRound) {
			placed[ledger.PlacedName(f.Step.ID, known[slot].ID)] = ledger.Seat{Round: round, Slot: slot}
		}
		return nil
	})
}

// refuseMoved fails a foreach in a repeat if one of its items has had its effect in another round, and
// would have it again under the keys of this one.
func (f forEachRun) refuseMoved(entries []ledger.Entry, total int) error {
	loops := f.Step.Loops()
	if len(loops) == 0 || loops[len(loops)-1].Kind != workflow.Repeat || f.Execution.Terms.AllowRepeats {
		return nil
	}
	repeat, round := f.To(loops[len(loops)-1]).Record(), f.Scope[len(loops)-1].Slot
	if repeat.Loop == nil || repeat.Loop.Placed.IsZero() {
		return f.Err()
	}
	placed, err := f.Ledger.Placed(f.ctx, repeat.Loop)
	if err != nil {
		return err
	}
	seats, slots := map[int]ledger.Seat{}, []int{}
	for slot, entry := range entries {
		seat, known := placed[ledger.PlacedName(f.Step.ID, entry.ID)]
		if known && entry.Index < total && seat.Round != round && !f.isStillAt(repeat, seat) {
			seats[slot], slots = seat, append(slots, slot)
		}
	}
	return f.eachItem(slots, func(slot int) error {
		if f.AnyEffect(f.Step.Body(), f.Record().Item(slot), hasEffect) {
			return nil // It has keys in this round too.
		}
		return &failure.Error{Category: failure.UnknownOutcome, InDoubt: true, Message: fmt.Sprintf(
			"item %d has had an effect in round %d of %s, and would have it again in this round, under new keys. "+
				"Replay with `allow_repeats` if that does no harm", entries[slot].Index, seats[slot].Round, repeat.ID)}
	})
}

// isStillAt reports whether a round that has been listed anew has kept the item. One that also comes in
// another round then recurs, as in a poll, and has not moved.
func (f forEachRun) isStillAt(repeat *ledger.Step, seat ledger.Seat) bool {
	there := f.At(f.Step, repeat.Item(seat.Round)).Record()
	if there.Loop == nil || there.Loop.Listing < repeat.Loop.Listing {
		return false
	}
	list := f.List(there).BySlot
	return seat.Slot < len(list) && list[seat.Slot].Index < there.Loop.Total
}
