package ledger

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	duePartition   = "due"
	endedPartition = "ended"
)

var runID = regexp.MustCompile(`^[0-9A-Z]{26}$`)

func statusPartition(workflow string, status Status) string {
	return "runs/" + workflow + "/" + string(status)
}

// Run reads a run. The id may be anything that a user typed.
func (l *Ledger) Run(ctx context.Context, id string) (*Run, error) {
	run := &Run{ID: id}
	if runID.MatchString(id) {
		if err := l.Load(ctx, run); err != nil {
			return nil, err
		}
	}
	if !run.Exists() || run.Erasure != "" {
		return nil, fmt.Errorf("run %q: %w", id, ErrNotFound)
	}
	return run, nil
}

// DueRuns lists the open and owed runs that are due by the given time, or all of them for the
// zero time. It goes on after a DueCursor.
func (l *Ledger) DueRuns(ctx context.Context, by time.Time, after string, limit int) ([]*Run, error) {
	return l.runsByTime(ctx, duePartition, by, after, limit)
}

// EndedRuns lists the runs whose retention began by the given time. It goes on after a DueCursor.
func (l *Ledger) EndedRuns(ctx context.Context, by time.Time, after string, limit int) ([]*Run, error) {
	return l.runsByTime(ctx, endedPartition, by, after, limit)
}

func (l *Ledger) runsByTime(ctx context.Context, partition string, by time.Time, after string, limit int) ([]*Run, error) {
	within := table.Range{Partition: partition, After: after, Limit: limit}
	if !by.IsZero() {
		within.Before = timeKey(by) + last
	}
	rows, err := l.store.QueryIndex(ctx, byTime, within)
	return decodeAll[Run](ctx, l, rows, err)
}
