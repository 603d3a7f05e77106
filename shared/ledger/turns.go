package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

const turnsPartition = "turns"

// Turns is the state of the runs of one workflow that share a `concurrency` key.
type Turns struct {
	Stored
	Line     string `json:"line"`
	Workflow string `json:"workflow"`
	// Holders are named and not counted, so a place is free as soon as its holder has ended, whoever dies when.
	Holders []Holder `json:"holders,omitempty"`
	// Queued counts the tickets, and Issued is the number of the last one.
	Queued int `json:"queued,omitempty"`
	Issued int `json:"issued,omitempty"`
}

// Holder is an execution that has a place, or wants one.
type Holder struct {
	Run       string `json:"run"`
	Execution int    `json:"execution"`
}

// Is reports whether the holder is the run's current execution, and has not ended.
func (h Holder) Is(run *Run) bool {
	return run.Exists() && run.Last().Number == h.Execution && run.Status().Open()
}

func turnsOf(line string) string { return turnsPartition + "/" + line }

func (t *Turns) key() table.Key { return table.Key{Partition: turnsOf(t.Line), Sort: "places"} }

func (t *Turns) index(row *table.Row) {
	if t.Queued > 0 {
		row.Entries[byTime] = table.Key{Partition: turnsPartition, Sort: t.Line}
		row.Entries[byWorkflow] = table.Key{Partition: turnsOf(t.Workflow), Sort: t.Line}
	}
}

// Ticket is a queued execution's place in its line.
type Ticket struct {
	Stored
	Line   string `json:"line"`
	Number int    `json:"number"`
	Holder
	// Limit is that of its definition; 0 if it is queued only because its workflow is paused.
	Limit int `json:"limit,omitempty"`
}

func (t *Ticket) key() table.Key {
	return table.Key{Partition: turnsOf(t.Line), Sort: fmt.Sprintf("ticket/%012d", t.Number)}
}

// FirstTicket reads the oldest ticket of a line; nil if there is none.
func (l *Ledger) FirstTicket(ctx context.Context, line string) (*Ticket, error) {
	rows, err := l.store.Query(ctx, table.Range{Partition: turnsOf(line), After: "ticket/", Limit: 1})
	tickets, err := decodeAll[Ticket](ctx, l, rows, err)
	if len(tickets) == 0 {
		return nil, err
	}
	return tickets[0], nil
}

// QueuedLines lists the lines in which runs are queued, of one workflow or of all for "". It goes on after a Line.
func (l *Ledger) QueuedLines(ctx context.Context, workflow, after string, limit int) ([]*Turns, error) {
	index, within := byTime, table.Range{Partition: turnsPartition, After: after, Limit: limit}
	if workflow != "" {
		index, within.Partition = byWorkflow, turnsOf(workflow)
	}
	rows, err := l.store.QueryIndex(ctx, index, within)
	return decodeAll[Turns](ctx, l, rows, err)
}

// Pause exists while a workflow is paused.
type Pause struct {
	Stored
	Workflow string    `json:"workflow"`
	By       string    `json:"by,omitempty"`
	Since    time.Time `json:"since"`
}

func (p *Pause) key() table.Key { return table.Key{Partition: "paused/" + p.Workflow, Sort: "pause"} }

// TicketsBefore counts the tickets of a line that are older than the given one, up to limit.
func (l *Ledger) TicketsBefore(ctx context.Context, ticket *Ticket, limit int) (int, error) {
	turns := &Turns{Line: ticket.Line}
	if err := l.Load(ctx, turns); err != nil {
		return 0, err
	}
	first, err := l.FirstTicket(ctx, ticket.Line)
	if first == nil {
		return 0, err
	}
	if first.Number+turns.Queued > turns.Issued { // Nobody has left the line out of turn, so the numbers tell.
		return min(max(ticket.Number-first.Number, 0), limit), nil
	}
	rows, err := l.store.Query(ctx, table.Range{Partition: turnsOf(ticket.Line), After: "ticket/", Before: ticket.key().Sort, Limit: limit})
	return len(rows), err
}
