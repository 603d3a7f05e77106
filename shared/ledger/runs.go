package ledger

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	if !run.Exists() {
		return nil, fmt.Errorf("run %q: %w", id, ErrNotFound)
	}
	return run, nil
}

// RunFilter selects runs. Zero fields select all.
type RunFilter struct {
	Workflow string
	Status   Status
	// Since is inclusive and Until exclusive; both go by the run's start.
	Since, Until time.Time
	// Before is the Cursor of the last run of the page before.
	Before string
	Limit  int
}

// Runs lists runs, newest first. Fewer than Limit come back only when there are no more.
func (l *Ledger) Runs(ctx context.Context, filter RunFilter) ([]*Run, error) {
	within := table.Range{Before: filter.Before, Descending: true, Limit: filter.Limit}
	if !filter.Since.IsZero() {
		within.After = timeKey(filter.Since)
	}
	if until := timeKey(filter.Until); !filter.Until.IsZero() && (within.Before == "" || until < within.Before) {
		within.Before = until
	}
	if within.Before != "" && within.Before <= within.After {
		return nil, nil
	}
	index, statuses := byStatus, RunStatuses()
	if filter.Workflow != "" {
		index = byWorkflow
	}
	if filter.Status != "" {
		statuses = []Status{filter.Status}
	}
	// Open statuses are read first, so a run that ends meanwhile is seen twice rather than never.
	var rows []table.Row
	for _, status := range statuses {
		within.Partition = statusPartition(filter.Workflow, status)
		found, err := l.store.QueryIndex(ctx, index, within)
		if err != nil {
			return nil, err
		}
		rows = append(found, rows...)
	}
	slices.SortStableFunc(rows, func(a, b table.Row) int { return strings.Compare(b.Entries[index].Sort, a.Entries[index].Sort) })
	rows = slices.CompactFunc(rows, func(a, b table.Row) bool { return a.Key == b.Key })
	return decodeAll[Run](ctx, l, rows[:min(len(rows), filter.Limit)], nil)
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
