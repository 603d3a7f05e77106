package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/metrics"
)

const lettersPartition = "letters"

// Source says why a dead letter was filed, and so what closes it.
type Source string

// The sources. A replay that removes the cause closes a letter of the first two, and of the others if it
// has an Origin.
const (
	FromItem    Source = "item"
	FromHandler Source = "handler"
	FromDoubt   Source = "doubt"
	FromNode    Source = "node"
)

// ClosedByReplay is the ClosedBy of a letter that nobody had to dismiss.
const ClosedByReplay = "replay"

// Letter is a dead letter. A closed one stays on record, so that walking a run again does not
// bring it back.
type Letter struct {
	Stored
	Run  string `json:"run"`
	Name string `json:"name"`
	// Round is the execution that filed it last. A later one may file it again, and so may a later
	// HandlerRound, which is the execution of the error handler's own run.
	Round        int `json:"round"`
	HandlerRound int `json:"handler_round,omitempty"`
	// Origin is the step in doubt, or the `dead_letter` step on a failure path, if a replay can mend the letter's cause.
	Origin   *Address       `json:"origin,omitempty"`
	Workflow string         `json:"workflow"`
	Source   Source         `json:"source"`
	Step     string         `json:"step,omitempty"`
	Reason   string         `json:"reason"`
	Data     Value          `json:"data,omitzero"`
	Error    *failure.Error `json:"error,omitempty"`
	FiledAt  time.Time      `json:"filed_at"`
	ClosedAt time.Time      `json:"closed_at,omitzero"`
	ClosedBy string         `json:"closed_by,omitempty"`
}

// LetterOf names the run's one letter about a subject.
func LetterOf(run string, subject ...string) *Letter {
	return &Letter{Run: run, Name: Derive(subject...)}
}

// NodeLetter names the letter of the `dead_letter` step with the key.
func NodeLetter(run, stepKey string) *Letter { return LetterOf(run, "node", stepKey) }

// ID is the letter's id in the API.
func (d *Letter) ID() string { return d.Run + "-" + d.Name }

// Open reports whether the letter waits for someone.
func (d *Letter) Open() bool { return d.Exists() && d.ClosedAt.IsZero() }

// Dismissed reports whether someone has closed the letter.
func (d *Letter) Dismissed() bool { return !d.ClosedAt.IsZero() && d.ClosedBy != ClosedByReplay }

// Cursor is the letter's place in the list of Letters.
func (d *Letter) Cursor() string { return timeKey(d.FiledAt) + "/" + d.ID() }

func (d *Letter) key() table.Key {
	return table.Key{Partition: runPartition(d.Run), Sort: letterPrefix(d.Source == FromHandler) + d.Name}
}

func (d *Letter) index(row *table.Row) {
	if d.ClosedAt.IsZero() {
		row.Entries[byStatus] = table.Key{Partition: lettersPartition, Sort: d.Cursor()}
		row.Entries[byWorkflow] = table.Key{Partition: lettersPartition + "/" + d.Run, Sort: d.Cursor()}
	}
}

// letterPrefix keeps handlers' letters apart, so that closing them does not read every item's.
func letterPrefix(ofHandler bool) string {
	if ofHandler {
		return "letter/handler/"
	}
	return "letter/other/"
}

// File stores a letter, unless its Round has filed it before, and counts it. A doubt that a replay has
// closed is filed again if it comes back, as it does with its business key.
func (l *Ledger) File(ctx context.Context, letter *Letter, count metrics.Recorder) error {
	return Retry(ctx, func() error {
		before := &Letter{Run: letter.Run, Name: letter.Name, Source: letter.Source}
		if err := l.Load(ctx, before); err != nil {
			return err
		}
		cameBack := letter.Source == FromDoubt && before.ClosedBy == ClosedByReplay
		if !cameBack && cmp.Or(before.Round-letter.Round, before.HandlerRound-letter.HandlerRound) >= 0 {
			return nil
		}
		letter.Stored, letter.FiledAt = before.Stored, l.clock.Now()
		if err := l.Save(ctx, letter); err != nil {
			return err
		}
		count.Count(metrics.DeadLetters, letter.Workflow)
		return nil
	})
}

// Letter reads a letter, open or closed. The id may be anything that a user typed.
func (l *Ledger) Letter(ctx context.Context, id string) (*Letter, error) {
	if run, name, _ := strings.Cut(id, "-"); runID.MatchString(run) && runID.MatchString(name) {
		ofHandler, other := &Letter{Run: run, Name: name, Source: FromHandler}, &Letter{Run: run, Name: name}
		if err := l.Load(ctx, ofHandler, other); err != nil {
			return nil, err
		}
		for _, letter := range []*Letter{ofHandler, other} {
			if letter.Exists() {
				return letter, nil
			}
		}
	}
	return nil, fmt.Errorf("dead letter %q: %w", id, ErrNotFound)
}

// Close closes a letter that was read as open.
func (l *Ledger) Close(ctx context.Context, letter *Letter, by string) error {
	letter.ClosedAt, letter.ClosedBy = l.clock.Now(), by
	return l.Save(ctx, letter)
}

// Dismiss closes a letter by its id. One that is closed already is no error.
func (l *Ledger) Dismiss(ctx context.Context, id, by string) error {
	return Retry(ctx, func() error {
		letter, err := l.Letter(ctx, id)
		if err != nil || !letter.Open() {
			return err
		}
		return l.Close(ctx, letter, by)
	})
}

// Letters lists open letters, of one run or of all for "", newest first. It goes on before a Cursor.
func (l *Ledger) Letters(ctx context.Context, run, before string, limit int) ([]*Letter, error) {
	index, within := byStatus, table.Range{Partition: lettersPartition, Before: before, Descending: true, Limit: limit}
	if run != "" {
		if !runID.MatchString(run) {
			return nil, nil
		}
		index, within.Partition = byWorkflow, lettersPartition+"/"+run
	}
	rows, err := l.store.QueryIndex(ctx, index, within)
	return decodeAll[Letter](ctx, l, rows, err)
}

// HandlerLetters reads, consistently, the open letters that the run's handlers left.
func (l *Ledger) HandlerLetters(ctx context.Context, run string) ([]*Letter, error) {
	prefix := letterPrefix(true)
	rows, err := l.queryAll(ctx, table.Range{Partition: runPartition(run), After: prefix, Before: prefix + last})
	letters, err := decodeAll[Letter](ctx, l, rows, err)
	return slices.DeleteFunc(letters, func(letter *Letter) bool { return !letter.Open() }), err
}

// HasOpenLetter reads, consistently, whether any letter of the run waits for someone.
func (l *Ledger) HasOpenLetter(ctx context.Context, run string) (bool, error) {
	for letter, err := range eachWithin[Letter](ctx, l, run, "letter/") {
		if err != nil || letter.Open() {
			return err == nil, err
		}
	}
	return false, nil
}
