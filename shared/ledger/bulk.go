package ledger

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	bulksPartition = "replays"
	// bulkKept is how long a bulk replay is kept from its start: longer than 100,000 runs take
	// at the lowest rate.
	bulkKept = 180 * 24 * time.Hour
)

// Bulk is the record of a replay of many runs. The runs are in its BulkLists, so it stays small.
type Bulk struct {
	Stored
	ID    string    `json:"id"`
	Terms BulkTerms `json:"terms"`
	// Status is Running, Succeeded once every run has had its turn, Cancelled, or Failed if it has halted.
	Status    Status    `json:"status"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`

	// Counting is set while there are failed runs to look at, from the Run.Cursor in Before on.
	Counting bool   `json:"counting,omitempty"`
	Before   string `json:"before,omitempty"`
	Total    int    `json:"total"`
	Lists    int    `json:"lists"`

	// ListsDone and Taken say how far the replays are. They go from the last list, and from its end.
	ListsDone int `json:"lists_done,omitempty"`
	Taken     int `json:"taken,omitempty"`
	Replayed  int `json:"replayed,omitempty"`
	Skipped   int `json:"skipped,omitempty"`
	// Causes counts the runs by their incidents, and LeftOut those that are not among them, by the reason.
	Causes  []BulkCause    `json:"causes,omitempty"`
	LeftOut map[string]int `json:"left_out,omitempty"`
	// Alone counts the called runs in Total that are replayed without their callers.
	Alone int `json:"alone,omitempty"`
	// Outcomes counts the replays by their Outcome, and Watched numbers the lists in which some have not ended.
	Outcomes map[Status]int `json:"outcomes,omitempty"`
	Watched  []int          `json:"watched,omitempty"`
	// FailedAgain counts the replays that have failed since one last ended otherwise.
	FailedAgain int `json:"failed_again,omitempty"`
	// NextAt is the soonest time for the next replay.
	NextAt time.Time `json:"next_at"`
	Lease  *Lease    `json:"lease,omitempty"`
}

// BulkCause is how many of a bulk replay's runs had one cause.
type BulkCause struct {
	Cause
	Runs int `json:"runs"`
}

// BulkTerms is what a bulk replay was asked to do. Zero filters select all failed runs.
type BulkTerms struct {
	Workflow string    `json:"workflow,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Until    time.Time `json:"until,omitzero"`
	Step     string    `json:"step,omitempty"`
	// NoStep selects the runs that failed outside their steps.
	NoStep   bool   `json:"no_step,omitempty"`
	Category string `json:"category,omitempty"`
	// Label and Text may name a person, so they are dropped once the runs are counted.
	Label        string  `json:"label,omitempty"`
	Text         string  `json:"text,omitempty"`
	Latest       bool    `json:"latest,omitempty"`
	AllowRepeats bool    `json:"allow_repeats,omitempty"`
	PerSecond    float64 `json:"per_second"`
	By           string  `json:"by,omitempty"`
}

func bulkPartition(id string) string { return "replays/" + id }

func (b *Bulk) key() table.Key { return table.Key{Partition: bulkPartition(b.ID), Sort: "replay"} }

func (b *Bulk) index(row *table.Row) {
	row.Expires = b.StartedAt.Add(bulkKept)
	row.Entries[byStatus] = table.Key{Partition: bulksPartition, Sort: b.Cursor()}
	if b.Status.Open() {
		row.Entries[byTime] = table.Key{Partition: bulksPartition, Sort: b.ID}
	}
}

// Cursor is the bulk replay's place in the list of Bulks.
func (b *Bulk) Cursor() string { return timeKey(b.StartedAt) + "/" + b.ID }

// List names one of the bulk replay's lists.
func (b *Bulk) List(number int) *BulkList {
	return &BulkList{Bulk: b.ID, Number: number, Expires: b.StartedAt.Add(bulkKept)}
}

// BulkList holds some of a bulk replay's runs, newest first.
type BulkList struct {
	Stored
	Bulk    string       `json:"bulk"`
	Number  int          `json:"number"`
	Runs    []BulkTarget `json:"runs"`
	Expires time.Time    `json:"expires"`
}

// BulkTarget is a failed execution. Only while it is its run's last does a bulk replay touch the run.
type BulkTarget struct {
	Run       string `json:"r"`
	Execution int    `json:"e"`
	// Through is the topmost caller of a called run. That is replayed, and replays the run in turn.
	Through *BulkTarget `json:"t,omitempty"`
	// Outcome is how its replay stood when last seen. It is empty unless one was started.
	Outcome Status `json:"o,omitempty"`
}

func (b *BulkList) key() table.Key {
	return table.Key{Partition: bulkPartition(b.Bulk), Sort: fmt.Sprintf("list/%07d", b.Number)}
}

func (b *BulkList) index(row *table.Row) { row.Expires = b.Expires }

// Bulk reads a bulk replay. The id may be anything that a user typed.
func (l *Ledger) Bulk(ctx context.Context, id string) (*Bulk, error) {
	bulk := &Bulk{ID: id}
	if runID.MatchString(id) {
		if err := l.Load(ctx, bulk); err != nil {
			return nil, err
		}
	}
	if !bulk.Exists() {
		return nil, fmt.Errorf("bulk replay %q: %w", id, ErrNotFound)
	}
	return bulk, nil
}

// OpenBulks lists the bulk replays that are running, going on after an id.
func (l *Ledger) OpenBulks(ctx context.Context, after string, limit int) ([]*Bulk, error) {
	rows, err := l.store.QueryIndex(ctx, byTime, table.Range{Partition: bulksPartition, After: after, Limit: limit})
	return decodeAll[Bulk](ctx, l, rows, err)
}

// Bulks lists bulk replays, newest first, going on before a Cursor.
func (l *Ledger) Bulks(ctx context.Context, before string, limit int) ([]*Bulk, error) {
	rows, err := l.store.QueryIndex(ctx, byStatus, table.Range{Partition: bulksPartition, Before: before, Descending: true, Limit: limit})
	return decodeAll[Bulk](ctx, l, rows, err)
}

// Replayed is the execution that is replayed for the target.
func (t BulkTarget) Replayed() BulkTarget { return *cmp.Or(t.Through, &t) }
