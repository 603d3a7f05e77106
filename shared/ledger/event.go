package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

const (
	unwokenPartition   = "unwoken"
	oldEventsPartition = "old-events"
)

// Emission asks for an event.
type Emission struct {
	Name, Key string
	Data      value.Encoded
	// Once, if set, makes the event happen once: within the Run if one is named, else for as long as events are kept.
	Run, Once string
}

// Event is one event of a name and key, which together give its Line.
type Event struct {
	Stored
	Line string `json:"line"`
	// At is unique in the line, and later than that of each event stored before it.
	At   time.Time `json:"at"`
	Data Value     `json:"data,omitzero"`
	// Folder is set if Data has blobs.
	Folder string `json:"folder,omitempty"`
}

func eventsOf(line string) string { return "events/" + line }

func (e *Event) key() table.Key {
	return table.Key{Partition: eventsOf(e.Line), Sort: "event/" + timeKey(e.At)}
}

func (e *Event) index(row *table.Row) {
	if until := e.At.Add(limits.EventKept); e.Folder == "" {
		row.Expires = until
	} else { // The store's own expiry would leave the blobs behind.
		row.Entries[byTime] = table.Key{Partition: oldEventsPartition, Sort: timeKey(until) + "/" + e.Line}
	}
}

// KeepForEvent stores an event's data. The name tells it from the other events of its line.
func (l *Ledger) KeepForEvent(ctx context.Context, event *Event, name string, data value.Encoded) (err error) {
	folder := eventsOf(event.Line) + "/" + Derive(name)
	if event.Data, err = l.keep(ctx, folder, data, inlineInStep); event.Data.Blob != "" || event.Data.Folder != "" {
		event.Folder = folder
	}
	return err
}

// FirstEvent reads the oldest event of a line that is still kept, from the given time on; nil if there is none.
func (l *Ledger) FirstEvent(ctx context.Context, line string, from time.Time) (*Event, error) {
	if oldest := l.clock.Now().Add(-limits.EventKept); from.Before(oldest) {
		from = oldest
	}
	justBefore := &Event{Line: line, At: from.Add(-time.Nanosecond)}
	rows, err := l.store.Query(ctx, table.Range{Partition: eventsOf(line), After: justBefore.key().Sort, Before: "event/" + last, Limit: 1})
	events, err := decodeAll[Event](ctx, l, rows, err)
	if len(events) == 0 {
		return nil, err
	}
	return events[0], nil
}

// deleteEvent removes the blobs first, since only the record knows of them.
func (l *Ledger) deleteEvent(ctx context.Context, event *Event) error {
	if event.Folder != "" {
		if err := l.store.DeleteBlobs(ctx, event.Folder+"/"); err != nil {
			return err
		}
	}
	return l.Save(ctx, Removed(event))
}

// tidyEvents removes up to limit events that have blobs and are no longer kept.
func (l *Ledger) tidyEvents(ctx context.Context, limit int) error {
	rows, err := l.store.QueryIndex(ctx, byTime, table.Range{Partition: oldEventsPartition, Before: timeKey(l.clock.Now()), Limit: limit})
	old, err := decodeAll[Event](ctx, l, rows, err)
	for _, event := range old {
		err = cmp.Or(err, l.deleteEvent(ctx, event))
	}
	return err
}

// LastEvent is written with each event of its line. That orders them as they are stored, whatever
// the writers' clocks say, so a run that has taken one cannot miss an earlier one.
type LastEvent struct {
	Stored
	Line string    `json:"line"`
	At   time.Time `json:"at"`
	// Unwoken is set until all that wait in the line have been woken. Until then the sweep sees to it.
	Unwoken bool `json:"unwoken,omitempty"`
}

func (e *LastEvent) key() table.Key { return table.Key{Partition: eventsOf(e.Line), Sort: "last"} }

func (e *LastEvent) index(row *table.Row) {
	if e.Unwoken {
		row.Entries[byTime] = table.Key{Partition: unwokenPartition, Sort: e.Line}
	} else {
		row.Expires = e.At.Add(limits.EventKept)
	}
}

// Unwoken lists the lines whose waiters may not have heard of their last event. It goes on after a Line.
func (l *Ledger) Unwoken(ctx context.Context, after string, limit int) ([]*LastEvent, error) {
	rows, err := l.store.QueryIndex(ctx, byTime, table.Range{Partition: unwokenPartition, After: after, Limit: limit})
	return decodeAll[LastEvent](ctx, l, rows, err)
}

// Emitted marks an Emission with a Once as done, and names its event.
type Emitted struct {
	Stored
	Run  string    `json:"run,omitempty"`
	Name string    `json:"name"`
	Line string    `json:"line"`
	At   time.Time `json:"at"`
}

const emittedPrefix = "emitted/"

func (e *Emitted) key() table.Key {
	if e.Run == "" {
		return table.Key{Partition: emittedPrefix + e.Name, Sort: "emitted"}
	}
	return table.Key{Partition: runPartition(e.Run), Sort: emittedPrefix + e.Name}
}

func (e *Emitted) index(row *table.Row) {
	if e.Run == "" {
		row.Expires = e.At.Add(limits.EventKept)
	}
}

// Taken holds the events of a line that a run has taken, as spans of time in which it has left none.
// Awaits that look back equally far extend one span.
type Taken struct {
	Stored
	Run  string `json:"run"`
	Line string `json:"line"`
	// Spans are in order, and each is from its first time up to, not including, its second.
	Spans [][2]time.Time `json:"spans"`
}

// Skip gives the first time from the given one on that lies in no span.
func (t *Taken) Skip(from time.Time) time.Time {
	for _, span := range t.Spans {
		if !from.Before(span[0]) && from.Before(span[1]) {
			from = span[1]
		}
	}
	return from
}

// Add notes that the event was the oldest one left from the given time on.
func (t *Taken) Add(from time.Time, event *Event) {
	end := t.Skip(event.At.Add(time.Nanosecond))
	t.Spans = slices.DeleteFunc(t.Spans, func(span [2]time.Time) bool { return !span[0].Before(from) && !span[1].After(end) })
	t.Spans = append(t.Spans, [2]time.Time{from, end})
	slices.SortFunc(t.Spans, func(a, b [2]time.Time) int { return a[0].Compare(b[0]) })
}

func (t *Taken) key() table.Key {
	return table.Key{Partition: runPartition(t.Run), Sort: "taken/" + t.Line}
}
