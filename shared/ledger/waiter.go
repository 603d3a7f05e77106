package ledger

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

// WaitKind is what a step can wait for.
type WaitKind string

// The kinds of wait.
const (
	ForGate    WaitKind = "gate"
	ForService WaitKind = "service"
	ForEvent   WaitKind = "event"
)

// WaitingFor says what a step waits for, and in which line its Waiter stands.
type WaitingFor struct {
	Kind WaitKind `json:"kind"`
	Name string   `json:"name"`
	Line string   `json:"line"`
}

// LineOf names the line of the steps that wait for one thing.
func LineOf(kind WaitKind, subject ...string) string { return string(kind) + "/" + Derive(subject...) }

// Waiter is a waiting step's entry in its line, where whoever ends the wait finds it.
type Waiter struct {
	Stored
	Line string `json:"line"`
	Run  string `json:"run"`
	Address
	// Began is when the step began, which gives the order of the line. Since is when it began to wait.
	Began time.Time `json:"began"`
	Since time.Time `json:"since"`
	// Tokens are the last few that the step's machine has slept on. The newest on record may be a spent
	// one, from a Task that was delivered twice.
	Tokens []string `json:"tokens,omitempty"`
	// WokenAt is set before the token is answered, so that a machine which is only now going to sleep sees it.
	WokenAt time.Time `json:"woken_at,omitzero"`

	// The rest is for a step that waits for a service. CanProbe is set if no doubt would hold it.
	CanProbe  bool       `json:"can_probe,omitempty"`
	Admission *Admission `json:"admission,omitempty"`
	// Over is set once the step has left the line. Its machine may still sleep, if a probe or a second
	// delivery of its Task took it out.
	Over bool `json:"over,omitempty"`
}

// Waiter names the entry of a step whose WaitingFor is set.
func (s *Step) Waiter() *Waiter {
	return &Waiter{Line: s.WaitingFor.Line, Run: s.Run, Address: s.Address, Began: s.StartedAt}
}

// SleepOn adds a token.
func (w *Waiter) SleepOn(token string) {
	const kept = 3
	if !slices.Contains(w.Tokens, token) {
		w.Tokens = append(slices.Clone(w.Tokens[max(len(w.Tokens)+1-kept, 0):]), token)
	}
}

// Cursor is the waiter's place in its line.
func (w *Waiter) Cursor() string { return timeKey(w.Began) + "/" + w.Run + "/" + Derive(w.String()) }

func (w *Waiter) key() table.Key { return table.Key{Partition: "waiters/" + w.Line, Sort: w.Cursor()} }

// Line yields the waiters of a line, oldest first, going on after a Cursor. It reads consistently.
func (l *Ledger) Line(ctx context.Context, line, after string) iter.Seq2[*Waiter, error] {
	return func(yield func(*Waiter, error) bool) {
		// Most readers want only the first few.
		for within := (table.Range{Partition: "waiters/" + line, After: after, Limit: 16}); ; within.Limit = min(4*within.Limit, 1000) {
			rows, err := l.store.Query(ctx, within)
			waiters, err := decodeAll[Waiter](ctx, l, rows, err)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, waiter := range waiters {
				if within.After = waiter.Cursor(); !yield(waiter, nil) {
					return
				}
			}
			if len(rows) < within.Limit {
				return
			}
		}
	}
}
