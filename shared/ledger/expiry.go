package ledger

import (
	"context"

	"github.com/reprise/reprise/shared/ledger/table"
)

const remainsPartition = "remains"

// remains is how format 1 marks a run whose record is gone while its steps and blobs may not be.
type remains struct {
	Stored
	Run string `json:"run"`
}

func (r *remains) key() table.Key { return table.Key{Partition: "remains/" + r.Run, Sort: "remains"} }

// DeleteRun removes a run, unless it has been written since it was read. It strips the run's record
// first, since a run with only some of its steps would repeat its writes on a replay. That record
// goes last, and until then leads the sweep back here.
func (l *Ledger) DeleteRun(ctx context.Context, run *Run) error {
	run.Strip(Expired, run.Due)
	if err := l.Save(ctx, run); err != nil {
		return err
	}
	if err := l.clear(ctx, run.ID); err != nil {
		return err
	}
	return l.Save(ctx, Removed(run))
}

// clear removes all of a run but its own record.
func (l *Ledger) clear(ctx context.Context, run string) error {
	if err := l.store.DeletePartition(ctx, runPartition(run), runSort); err != nil {
		return err
	}
	return l.store.DeleteBlobs(ctx, runPartition(run)+"/")
}

// Tidy finishes the deletions that format 1 has marked, and removes lapsed business keys and events that hold blobs.
// It does up to limit of each.
func (l *Ledger) Tidy(ctx context.Context, limit int) error {
	rows, err := l.store.QueryIndex(ctx, byTime, table.Range{Partition: remainsPartition, Limit: limit})
	unfinished, err := decodeAll[remains](ctx, l, rows, err)
	if err != nil {
		return err
	}
	for _, mark := range unfinished {
		run := &Run{ID: mark.Run}
		if err = l.Load(ctx, run); err == nil && !run.Exists() {
			err = l.clear(ctx, mark.Run)
		}
		if err == nil {
			err = l.Save(ctx, Removed(mark))
		}
		if err != nil {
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
