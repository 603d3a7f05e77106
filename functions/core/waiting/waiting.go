// Package waiting is how a step waits for a gate, a service or an event. The step goes on record
// as waiting, its machine leaves a token, looks again, and only then sleeps. Whoever ends the wait
// writes first and answers the token second. A token only wakes: the ledger decides.
package waiting

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
)

// Begin marks the step as waiting. It returns what to write with its record, the run first.
func Begin(place progress.Place) []ledger.Record {
	place.Record().Status = ledger.Waiting
	place.Run.WaitingSteps++
	return []ledger.Record{place.Run}
}

// Join is Begin for a step that stands in a line. It also returns the step's entry there.
func Join(place progress.Place, what ledger.WaitingFor, now time.Time) (*ledger.Waiter, []ledger.Record) {
	place.Record().WaitingFor = &what
	waiter := Entry(place)
	*waiter = ledger.Waiter{Stored: waiter.Stored, Line: waiter.Line, Run: waiter.Run, Address: waiter.Address, Began: waiter.Began, Since: now, Tokens: waiter.Tokens}
	return waiter, append(Begin(place), waiter)
}

// Entry reads the entry of a step that stands in a line.
func Entry(place progress.Place) *ledger.Waiter {
	waiter := place.Record().Waiter()
	place.Read(nil, waiter)
	return waiter
}

// End has a step run again, and leave its line if it stands in one. It returns what to write with
// its record; nothing if it was not waiting.
func End(place progress.Place) (writes []ledger.Record) {
	if record := place.Record(); record.WaitingFor != nil {
		if waiter := Entry(place); waiter.Exists() {
			writes = append(writes, ledger.Removed(waiter))
		}
	}
	return append(writes, stop(place)...)
}

// EndAsleep is End for a step whose machine may be asleep with no timeout. Its entry stays until that has been woken.
func EndAsleep(place progress.Place) []ledger.Record {
	if place.Record().WaitingFor == nil {
		return nil
	}
	waiter := Entry(place)
	waiter.Over = true
	return append(stop(place), waiter)
}

func stop(place progress.Place) []ledger.Record {
	record := place.Record()
	if record.Status != ledger.Waiting {
		return nil
	}
	record.Status, record.WaitingFor = ledger.Running, nil
	if place.Run.WaitingSteps == 0 { // The end of an execution has cleared the count.
		return nil
	}
	place.Run.WaitingSteps--
	return []ledger.Record{place.Run}
}

// Wake notes on a waiter that its wait is over, and then answers its token. It may be repeated.
func Wake(ctx context.Context, records *ledger.Ledger, machines engine.Engine, waiter *ledger.Waiter, now time.Time) error {
	waiter.WokenAt = now
	if err := records.SaveUnsynced(ctx, waiter); err != nil {
		return err
	}
	return Answer(ctx, machines, waiter)
}

// Answer answers a waiter's tokens.
func Answer(ctx context.Context, machines engine.Engine, waiter *ledger.Waiter) error {
	for _, token := range slices.Backward(waiter.Tokens) {
		if err := machines.Wake(ctx, token); err != nil {
			return err
		}
	}
	return nil
}
