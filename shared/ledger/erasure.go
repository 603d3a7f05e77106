package ledger

import (
	"context"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

const erasingPartition = "erasing"

// Erasure is how far a run has been erased.
type Erasure string

// The stages. While a run is Erasing, the sweep sees to the rest.
const (
	Erasing Erasure = "erasing"
	Erased  Erasure = "erased"
	// Expired is for a run past its retention, of which nothing stays.
	Expired Erasure = "expired"
)

// Strip leaves of a run what keeps a repeated start from making another, and what names the runs
// that go with it. Its retention counts from the given time.
func (r *Run) Strip(stage Erasure, from time.Time) {
	executions := make([]Execution, len(r.Executions))
	for i, e := range r.Executions {
		executions[i] = Execution{Number: e.Number, Version: e.Version, Status: e.Status, StartedAt: e.StartedAt, EndedAt: e.EndedAt, Handler: e.Handler}
	}
	*r = Run{
		Stored: r.Stored, ID: r.ID, Workflow: r.Workflow, Life: r.Life, Trigger: Trigger{Kind: r.Trigger.Kind},
		Executions: executions, Erasure: stage, Due: from,
	}
}

// ErasingRuns lists the runs whose erasure is not finished.
func (l *Ledger) ErasingRuns(ctx context.Context, limit int) ([]*Run, error) {
	return l.runsByTime(ctx, erasingPartition, time.Time{}, "", limit)
}

// EraseRecords removes all that a stripped run has stored: first what lies outside it, since only
// its own rows know of that.
func (l *Ledger) EraseRecords(ctx context.Context, run string) error {
	for step, err := range l.EachStep(ctx, run) {
		if err != nil {
			return err
		}
		for _, used := range append(step.LeftKeys, step.Effect.UsedKey()) {
			if err := l.eraseKeptOutput(ctx, used); err != nil {
				return err
			}
		}
	}
	for emitted, err := range eachWithin[Emitted](ctx, l, run, emittedPrefix) {
		if err == nil {
			err = l.eraseEvent(ctx, &Event{Line: emitted.Line, At: emitted.At})
		}
		if err != nil {
			return err
		}
	}
	return l.clear(ctx, run)
}

// eraseKeptOutput leaves the business key in force, with a null output.
func (l *Ledger) eraseKeptOutput(ctx context.Context, used UsedKey) error {
	if used.BusinessKey == "" {
		return nil
	}
	err := Retry(ctx, func() error {
		shared := &BusinessKey{ID: used.BusinessKey}
		if err := l.Load(ctx, shared); err != nil || shared.Key() != used.Key || shared.Output.IsZero() {
			return err
		}
		shared.Output = Value{}
		return l.Save(ctx, shared)
	})
	if err != nil {
		return err
	}
	return l.store.DeleteBlobs(ctx, used.folder()+"/")
}

func (l *Ledger) eraseEvent(ctx context.Context, event *Event) error {
	return Retry(ctx, func() error {
		event := &Event{Line: event.Line, At: event.At}
		if err := l.Load(ctx, event); err != nil || !event.Exists() {
			return err
		}
		return l.deleteEvent(ctx, event)
	})
}

// Purge has the store's files forget all that has been deleted.
func (l *Ledger) Purge(ctx context.Context) error {
	if store, keepsDeleted := l.store.(table.Purger); keepsDeleted {
		return store.Purge(ctx)
	}
	return nil
}
