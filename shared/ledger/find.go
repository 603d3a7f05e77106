package ledger

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

// RunFilter selects runs. Zero fields select all.
type RunFilter struct {
	Workflow string
	Statuses []Status
	// Since is inclusive and Until exclusive; both go by the run's start.
	Since, Until time.Time
	// Label is NAME:VALUE.
	Label string
	// Text is looked for in ids, labels, inputs and errors, without regard to case.
	Text string
}

// siftedAtOnce is how many runs one call looks through for a Text, or among those of a Label.
const siftedAtOnce = 1000

// Runs lists up to limit runs, newest first, from before a Cursor. It gives the cursor to go on
// from, or "" at the end. With a Label or a Text, a page may be short or empty before that.
func (l *Ledger) Runs(ctx context.Context, filter RunFilter, before string, limit int) (runs []*Run, next string, err error) {
	within := table.Range{Before: before, Descending: true, Limit: limit + 1}
	if !filter.Since.IsZero() {
		within.After = timeKey(filter.Since)
	}
	if until := timeKey(filter.Until); !filter.Until.IsZero() && (within.Before == "" || until < within.Before) {
		within.Before = until
	}
	if within.Before != "" && within.Before <= within.After {
		return nil, "", nil
	}
	if filter.Text != "" || filter.Label != "" && (filter.Workflow != "" || len(filter.Statuses) > 0) {
		within.Limit = siftedAtOnce + 1
	}
	search := newSearch(filter.Text)
	if filter.Text != "" && filter.Label == "" {
		within.Wanted = search.mayFind
	}
	read := l.byStatuses
	if filter.Label != "" {
		read = l.byLabel
	}
	listed, err := read(ctx, filter, within)
	if err != nil {
		return nil, "", err
	}
	for i, entry := range listed {
		if i == within.Limit-1 || len(runs) == limit || search.spent() {
			return runs, listed[i-1].cursor, nil
		}
		if entry.row.Version == "" || !search.mayFind(entry.row.Data) {
			continue
		}
		run := &Run{}
		if err := l.decode(ctx, *entry.row, run); err != nil {
			return nil, "", err
		}
		if !filter.admits(run) {
			continue
		}
		if found, err := search.finds(ctx, l, run); err != nil {
			return nil, "", err
		} else if found {
			runs = append(runs, run)
		}
	}
	return runs, "", nil
}

// Matches reports whether Runs would list the run.
func (l *Ledger) Matches(ctx context.Context, filter RunFilter, run *Run) (bool, error) {
	name, value, _ := strings.Cut(filter.Label, ":")
	own, labelled := run.Labels[name]
	switch started := timeKey(run.StartedAt()); {
	case !filter.admits(run), filter.Label != "" && (!labelled || own != value):
		return false, nil
	case !filter.Since.IsZero() && started < timeKey(filter.Since), !filter.Until.IsZero() && started >= timeKey(filter.Until):
		return false, nil
	}
	return newSearch(filter.Text).finds(ctx, l, run)
}

func (f RunFilter) admits(run *Run) bool {
	return run.Erasure == "" && (f.Workflow == "" || f.Workflow == run.Workflow) && (len(f.Statuses) == 0 || slices.Contains(f.Statuses, run.Status()))
}

// listedRun is a run's row, not yet decoded, at its place in a list.
type listedRun struct {
	cursor string
	row    *table.Row
}

// byStatuses merges the lists of the filter's statuses.
func (l *Ledger) byStatuses(ctx context.Context, filter RunFilter, within table.Range) (listed []listedRun, err error) {
	index := byStatus
	if filter.Workflow != "" {
		index = byWorkflow
	}
	// Open statuses are read first, so a run that ends meanwhile is seen twice rather than never.
	for _, status := range RunStatuses() {
		if len(filter.Statuses) > 0 && !slices.Contains(filter.Statuses, status) {
			continue
		}
		within.Partition = statusPartition(filter.Workflow, status)
		rows, err := l.store.QueryIndex(ctx, index, within)
		if err != nil {
			return nil, err
		}
		found := make([]listedRun, len(rows), len(rows)+len(listed))
		for i := range rows {
			found[i].row = &rows[i]
			found[i].cursor, _, _ = strings.Cut(rows[i].Entries[index].Sort, markSeparator)
		}
		if len(found) == within.Limit { // Nothing older can be on the page.
			within.After = found[len(found)-1].cursor
		}
		listed = append(found, listed...)
	}
	slices.SortStableFunc(listed, func(a, b listedRun) int { return strings.Compare(b.cursor, a.cursor) })
	return slices.CompactFunc(listed, func(a, b listedRun) bool { return a.cursor == b.cursor }), nil
}

func (l *Ledger) byLabel(ctx context.Context, filter RunFilter, within table.Range) ([]listedRun, error) {
	within.Partition = labelPartition(filter.Label)
	labels, err := l.store.QueryIndex(ctx, byWorkflow, within)
	if err != nil || len(labels) == 0 {
		return nil, err
	}
	keys := make([]table.Key, len(labels))
	for i, label := range labels {
		keys[i] = table.Key{Partition: label.Key.Partition, Sort: runSort}
	}
	rows, err := l.store.Get(ctx, keys...)
	listed := make([]listedRun, len(rows))
	for i := range rows {
		listed[i] = listedRun{labels[i].Entries[byWorkflow].Sort, &rows[i]}
	}
	return listed, err
}
