package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"
)

// Loop is the progress of a foreach, or of a repeat, whose items are its rounds so far. Items' results are in Pages, so it does not grow with the list.
type Loop struct {
	// List holds the entries, by slot; Listing is the execution that evaluated it.
	List    Value `json:"list"`
	Listing int   `json:"listing"`
	// KeyedBy is a digest of the `key` expression that named the entries, if one did.
	KeyedBy string `json:"keyed_by,omitempty"`
	// Slots is above Total once items have left the list. Reordered is set if any slot is not its index.
	Slots     int  `json:"slots"`
	Reordered bool `json:"reordered,omitempty"`
	Counts
	// Incomplete counts the succeeded items that hold something to replay.
	Incomplete int `json:"incomplete,omitempty"`
	// Grown is how much longer the results are than if every item were cancelled.
	Grown int `json:"grown,omitempty"`

	// Batch holds the indexes that may have begun and are not yet counted, and Next
	// is the first index that this execution has not looked at.
	Batch Indexes `json:"batch,omitempty"`
	Next  int     `json:"next,omitempty"`
	// Walk names the machine execution that took the last batch.
	Walk string `json:"walk,omitempty"`
	// Pass counts the times that a foreach has opened lanes.
	Pass int `json:"pass,omitempty"`
	// Rounds is set for a repeat, which has no List.
	Rounds *Rounds `json:"rounds,omitempty"`
	// Outdated is set while a replay has finished rounds to go through again.
	Outdated *Outdated `json:"outdated,omitempty"`
	// Placed holds the Placed of a repeat that a replay has begun afresh.
	Placed Value `json:"placed,omitzero"`
}

// Outdated names the rounds, From one on, whose `previous` may have changed In an execution.
type Outdated struct {
	From int `json:"from"`
	In   int `json:"in"`
}

// Covers reports whether the round is among them. It is false for nil.
func (o *Outdated) Covers(round int) bool { return o != nil && round >= o.From }

// Placed tells, by PlacedName, where each item of a foreach in a repeat last had an effect.
type Placed map[string]Seat

// Seat is an item's round, and its slot there.
type Seat struct {
	Round int `json:"r"`
	Slot  int `json:"s"`
}

// PlacedName names an Entry of a foreach.
func PlacedName(each, entry string) string { return each + " " + entry }

// Placed reads a repeat's Placed. It is shared: do not change it.
func (l *Ledger) Placed(ctx context.Context, loop *Loop) (Placed, error) {
	return decodeValue(ctx, l, "placed", loop.Placed, func(data []byte) (Placed, error) {
		placed := Placed{}
		return placed, json.Unmarshal(data, &placed)
	})
}

// Rounds is what only the Loop of a repeat has.
type Rounds struct {
	// Limit is the Total at which this execution gives up.
	Limit int `json:"limit"`
	// Judged is set once this execution has evaluated `until` for the last round, and Done if that held.
	Judged bool `json:"judged,omitempty"`
	Done   bool `json:"done,omitempty"`
	// NextAt is when the next round may begin.
	NextAt time.Time `json:"next_at,omitzero"`
	// LastBytes is the length of the last round's output, once that is on its page.
	LastBytes int `json:"last_bytes,omitempty"`
}

// Counts are the numbers in a foreach's output.
type Counts struct {
	Total     int `json:"total"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
}

// Unfinished counts the items that are reported as cancelled once the foreach has ended.
func (c Counts) Unfinished() int { return c.Total - c.Succeeded - c.Failed }

// Value gives the counts as expressions see them.
func (c Counts) Value() map[string]any {
	return map[string]any{"total": c.Total, "succeeded": c.Succeeded, "failed": c.Failed, "cancelled": c.Unfinished()}
}

// Indexes is an ascending list, kept as [first, end) spans because every step of an item reads it.
type Indexes [][2]int

// Add appends an index above all the others.
func (x *Indexes) Add(index int) {
	if n := len(*x); n > 0 && (*x)[n-1][1] == index {
		(*x)[n-1][1]++
		return
	}
	*x = append(*x, [2]int{index, index + 1})
}

// All lists the indexes.
func (x Indexes) All() []int { return x.From(0, math.MaxInt) }

// From lists up to so many of the indexes, from the given one on.
func (x Indexes) From(first, most int) (some []int) {
	for _, span := range x {
		for index := max(span[0], first); index < span[1] && len(some) < most; index++ {
			some = append(some, index)
		}
	}
	return some
}

// Entry is an item of a foreach's list. One that has left the list has an Index of Total or more.
type Entry struct {
	Index int             `json:"i"`
	ID    string          `json:"id"`
	Value json.RawMessage `json:"v"`
	// Tagged is as in Value.
	Tagged bool `json:"t,omitempty"`
}

// Item is the entry's value, in a loop of the run.
func (e Entry) Item(run string) Value {
	return Value{JSON: e.Value, Tagged: e.Tagged, Folder: runPartition(run)}
}

// List is a Loop's list, decoded. It is shared: do not change it.
type List struct {
	BySlot []Entry
	// SlotOf gives the slot of each index.
	SlotOf []int
}

// List reads a loop's list.
func (l *Ledger) List(ctx context.Context, loop *Loop) (*List, error) {
	return decodeValue(ctx, l, "list", loop.List, func(data []byte) (*List, error) {
		list := &List{}
		if err := json.Unmarshal(data, &list.BySlot); err != nil {
			return nil, fmt.Errorf("decode a foreach's list: %w", err)
		}
		list.SlotOf = make([]int, len(list.BySlot))
		for slot, entry := range list.BySlot {
			list.SlotOf[entry.Index] = slot
		}
		return list, nil
	})
}
