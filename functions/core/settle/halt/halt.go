// Package halt closes the steps that are left open when a run or a container stops.
package halt

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/progress/tally"
	"github.com/reprise/reprise/functions/core/waiting"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/workflow"
)

// Halter closes steps. The stop must be on record first, so that nothing new can begin.
type Halter struct {
	Clock   clock.Clock
	Metrics metrics.Recorder
	// CancelCall cancels a called run, unless its caller has taken it past the given execution.
	CancelCall func(ctx context.Context, call ledger.Call) (Report, error)
}

// Report is what halting found.
type Report struct {
	// BusySince is the start of the youngest attempt that is still in flight; zero if none is.
	// Until then containers stay open, and halting must be repeated.
	BusySince time.Time
	// Doubts are the writes in doubt that no edge has absorbed.
	Doubts []*failure.Error
}

// Busy reports whether an attempt is still in flight.
func (r Report) Busy() bool { return !r.BusySince.IsZero() }

func (r *Report) busy(since time.Time) {
	if since.After(r.BusySince) {
		r.BusySince = since
	}
}

// Halt closes what is open among the places, which come inner before outer.
func (h Halter) Halt(ctx context.Context, places []progress.Place) (Report, error) {
	var report Report
	for _, place := range places {
		record := place.Record()
		if record.Status.Open() && record.Execution <= place.Execution.Number {
			if err := h.close(ctx, place, &report); err != nil {
				return report, err
			}
		}
		for _, doubt := range doubts(place) {
			if !slices.ContainsFunc(report.Doubts, func(known *failure.Error) bool { return known.Step == doubt.Step }) {
				report.Doubts = append(report.Doubts, doubt)
			}
		}
		if place.Err() != nil {
			return report, place.Err()
		}
	}
	return report, nil
}

func (h Halter) close(ctx context.Context, place progress.Place, report *Report) error {
	record, now := place.Record(), h.Clock.Now()
	writes := []ledger.Record{record}
	switch {
	case place.Ledger.Holds(record.Lease):
		report.busy(record.Attempts[len(record.Attempts)-1].StartedAt)
		return nil
	case record.Lease != nil:
		_ = record.Crash(place.Step, now) // The attempt holds it.
	case record.Kind == workflow.Call && record.Entered:
		child, err := h.CancelCall(ctx, *record.Call)
		if report.busy(child.BusySince); err != nil || child.Busy() {
			return err
		}
		for _, doubt := range child.Doubts {
			inCall := *doubt
			inCall.Step = record.Path + "/" + doubt.Step
			record.Doubts = append(record.Doubts, &inCall)
		}
	case record.Kind.IsContainer() && report.Busy():
		return nil
	case record.Kind.IsLoop() && record.Entered:
		if err := h.Items(ctx, place); err != nil {
			return err
		}
	}
	writes = append(writes, waiting.End(place)...)
	if record.Effect.BusinessKey != "" {
		businessKey := &ledger.BusinessKey{ID: record.Effect.BusinessKey}
		if place.Read(nil, businessKey); businessKey.Holder == record.HolderName() && businessKey.Lease != nil {
			businessKey.Lease = nil
			writes = append(writes, businessKey)
		}
	}
	if record.Effect.IsHeld() {
		record.Fail(place.Step, progress.Hold(record, "the step was stopped while it was not known whether its request had been applied"), now)
	} else {
		record.End(ledger.Cancelled, now)
	}
	return place.Save(writes...)
}

// Items ends a stopped foreach's last batch, once nothing in it is open, and gives the foreach its
// output. The caller saves the record.
func (h Halter) Items(ctx context.Context, each progress.Place) error {
	record := each.Record()
	record.Doubts = nil
	for _, inner := range each.Inside() {
		record.Doubts = append(record.Doubts, doubts(inner)...)
	}
	if err := tally.Batch(ctx, each, h.Metrics); err != nil {
		return err
	}
	record.Loop.Batch, record.Output = nil, each.Ledger.OutputOf(record)
	return nil
}

func doubts(place progress.Place) []*failure.Error {
	record := place.Record()
	switch {
	case record.Handling.Absorbed || record.Status.Open() || record.Execution > place.Execution.Number:
		return nil
	case max(record.Execution, record.Handling.ResumedIn) < place.Execution.Number && !stillOwed(place):
		return nil
	case record.Kind == workflow.Call && record.Error != nil && record.Error.InDoubt:
		return []*failure.Error{record.Error}
	case !record.InDoubt() || record.Status == ledger.Skipped:
		return record.Doubts
	case record.Error != nil:
		return []*failure.Error{record.Error}
	}
	doubt := failure.Error{Category: failure.UnknownOutcome, Message: "an earlier attempt may have been applied"}
	if n := len(record.Attempts); n > 0 && record.Attempts[n-1].Error != nil {
		doubt = *record.Attempts[n-1].Error
	}
	doubt.Step, doubt.InDoubt = record.Path, true
	return []*failure.Error{&doubt}
}

// stillOwed reports whether a step that this execution did not come to is one that it would have:
// its doubt is then as much this execution's as that of a step that it began.
func stillOwed(place progress.Place) bool {
	for step := place.Step; step.Parent() != nil; step = step.Parent() {
		if step.Branch() != nil && place.To(step.Parent()).Record().Handling.Absorbed {
			return false
		}
	}
	return place.OnTheWay()
}
