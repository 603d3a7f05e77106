package ledger

import (
	"context"

	"github.com/reprise/reprise/shared/ledger/table"
)

const remainsPartition = "remains"

// Remains marks a run whose record is gone while its steps and blobs may not be.
type Remains struct {
	Stored
	Run string `json:"run"`
}

func (r *Remains) key() table.Key { return table.Key{Partition: "remains/" + r.Run, Sort: "remains"} }

func (r *Remains) index(row *table.Row) {
	row.Entries[byTime] = table.Key{Partition: remainsPartition, Sort: r.Run}
}

// DeleteRun removes a run, unless it has been written since it was read. The run's record goes
// first: a run with only some of its steps would repeat its writes on a replay.
func (l *Ledger) DeleteRun(ctx context.Context, run *Run) error {
	remains := &Remains{Run: run.ID}
	if err := l.Save(ctx, Removed(run), remains); err != nil {
		return err
	}
	return l.clear(ctx, remains)
}

// clear removes what is left of a deleted run.
func (l *Ledger) clear(ctx context.Context, remains *Remains) error {
	if err := l.store.DeletePartition(ctx, runPartition(remains.Run), ""); err != nil {
		return err
	}
	if err := l.store.DeleteBlobs(ctx, runPartition(remains.Run)+"/"); err != nil {
		return err
	}
	return l.Save(ctx, Removed(remains))
}

// Tidy finishes deletions that were cut short, and removes lapsed business keys and events that hold blobs.
// It does up to limit of each.
func (l *Ledger) Tidy(ctx context.Context, limit int) error {
	rows, err := l.store.QueryIndex(ctx, byTime, table.Range{Partition: remainsPartition, Limit: limit})
	unfinished, err := decodeAll[Remains](ctx, l, rows, err)
	if err != nil {
		return err
	}
	for _, remains := range unfinished {
		if err := l.clear(ctx, remains); err != nil {
			return err
		}
	}
	rows, err = l.store.QueryIndex(ctx, byTime, table.Range{Partition: lapsingPartition, Before: timeKey(l.clock.Now()), Limit: limit})
	lapsed, err := decodeAll[BusinessKey](ctx, l, rows, err)
	if err != nil {
		return err
	}
	for _, businessKey := range lapsed {
		if err := l.Save(ctx, Removed(businessKey)); err != nil {
			return err
		}
		if err := l.store.DeleteBlobs(ctx, businessKey.folder()+"/"); err != nil {
			return err
		}
	}
	return l.tidyEvents(ctx, limit)
}
