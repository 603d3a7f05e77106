package ledger

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger/table"
)

// A failed run's place in the list by status ends in a mark that names its incident. So incidents
// are counted from the index alone, and no write is made for them.
const (
	markSeparator = " "
	dismissedMark = markSeparator + "dismissed"
	entriesAtOnce = 10_000
)

// Cause is what the runs of one incident share.
type Cause struct {
	Workflow string `json:"workflow"`
	// Step is an id. It is empty if the run failed outside its steps.
	Step     string           `json:"step,omitempty"`
	Category failure.Category `json:"category"`
}

// Cause names the incident of a run that has failed.
func (r *Run) Cause() Cause {
	failed := cmp.Or(r.Last().Error, &failure.Error{})
	return Cause{Workflow: r.Workflow, Step: failed.Step[strings.LastIndex(failed.Step, ".")+1:], Category: failed.Category}
}

// InIncident reports whether the run has failed, and nobody has dismissed that.
func (r *Run) InIncident() bool {
	return r.Exists() && r.Erasure == "" && r.Status() == Failed && !r.Dismissed()
}

func (r *Run) incidentMark() string {
	if r.Dismissed() {
		return dismissedMark
	}
	cause := r.Cause()
	return strings.Join([]string{"", strconv.FormatInt(r.Last().EndedAt.UnixMilli(), 10), cause.Workflow, cause.Step, string(cause.Category)}, markSeparator)
}

// Failure is one run of an incident.
type Failure struct {
	Cause
	Run string
	At  time.Time
}

// EachFailure visits the runs of all incidents. On AWS, it may be a moment behind.
func (l *Ledger) EachFailure(ctx context.Context, visit func(Failure)) error {
	for within := (table.Range{Partition: statusPartition("", Failed), Limit: entriesAtOnce}); ; {
		entries, err := l.store.Entries(ctx, byStatus, within)
		if err != nil {
			return err
		}
		var unmarked []Record // Format 1 has no marks.
		for _, entry := range entries {
			id := strings.TrimPrefix(entry.Row.Partition, runPartition(""))
			switch parts := strings.Split(entry.Sort, markSeparator); len(parts) {
			case 1:
				unmarked = append(unmarked, &Run{ID: id})
			case 5:
				at, _ := strconv.ParseInt(parts[1], 10, 64) // incidentMark wrote it.
				visit(Failure{Cause{parts[2], parts[3], failure.Category(parts[4])}, id, time.UnixMilli(at)})
			}
		}
		if err := l.Load(ctx, unmarked...); err != nil {
			return err
		}
		for _, record := range unmarked {
			if run := record.(*Run); run.InIncident() {
				visit(Failure{run.Cause(), run.ID, run.Last().EndedAt})
			}
		}
		if len(entries) < within.Limit {
			return nil
		}
		within.After = entries[len(entries)-1].Sort
	}
}

// Dismissed reports whether someone has taken the run's failure out of its incident.
func (r *Run) Dismissed() bool { return r.Last().DismissedBy != "" }
