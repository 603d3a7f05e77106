package ledger

import (
	"context"
	"encoding/base64"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/limits"
)

const approvalsPartition = "approvals"

// Step reads a step's record, which may not exist.
func (l *Ledger) Step(ctx context.Context, run string, at Address) (*Step, error) {
	step := &Step{Run: run, Address: at}
	return step, l.Load(ctx, step)
}

// StepsIn reads the records of one scope, by id, without those of the items inside it.
func (l *Ledger) StepsIn(ctx context.Context, run string, scope Scope) ([]*Step, error) {
	return l.stepsBetween(ctx, run, scope.prefix(), scope.prefix()+last)
}

// StepsOfItems reads the records of a foreach's items in the slots from first up to, not
// including, end: by slot, then by id, and without those of the items inside them.
func (l *Ledger) StepsOfItems(ctx context.Context, run string, each Address, first, end int) ([]*Step, error) {
	if first >= end {
		return nil, nil
	}
	return l.stepsBetween(ctx, run, each.Item(first).prefix(), each.Item(end).prefix())
}

func (l *Ledger) stepsBetween(ctx context.Context, run, after, before string) ([]*Step, error) {
	rows, err := l.queryAll(ctx, table.Range{Partition: runPartition(run), After: after, Before: before})
	return decodeAll[Step](ctx, l, rows, err)
}

func (l *Ledger) queryAll(ctx context.Context, within table.Range) ([]table.Row, error) {
	within.Limit = 1000
	var all []table.Row
	for {
		rows, err := l.store.Query(ctx, within)
		all = append(all, rows...)
		if err != nil || len(rows) < within.Limit {
			return all, err
		}
		within.After = rows[len(rows)-1].Key.Sort
	}
}

// EachStep yields every record of a run's steps, and holds only a page of them at a time.
func (l *Ledger) EachStep(ctx context.Context, run string) iter.Seq2[*Step, error] {
	return eachWithin[Step](ctx, l, run, "step/")
}

// eachWithin yields the run's records whose sort keys have the prefix. An error ends it.
func eachWithin[T any, P interface {
	*T
	Record
}](ctx context.Context, l *Ledger, run, prefix string) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		for within := (table.Range{Partition: runPartition(run), After: prefix, Before: prefix + last, Limit: 500}); ; {
			rows, err := l.store.Query(ctx, within)
			records, err := decodeAll[T, P](ctx, l, rows, err)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
			if len(rows) < within.Limit {
				return
			}
			within.After = rows[len(rows)-1].Key.Sort
		}
	}
}

// longestID keeps a typed path within the length of a key.
const longestID = 100

var pathPart = regexp.MustCompile(`^([a-z][a-z0-9_]*)(?:\[(0|[1-9]\d{0,6})\])?$`)

// ParseAddress reads what Address.String wrote. Given a path, it gives indexes in place of slots.
func ParseAddress(text string) (Address, bool) {
	var address Address
	parts := strings.Split(text, ".")
	for i, part := range parts {
		match := pathPart.FindStringSubmatch(part)
		if match == nil || len(match[1]) > longestID || (match[2] == "") != (i == len(parts)-1) || i > limits.Nesting {
			return Address{}, false
		}
		if slot, err := strconv.Atoi(match[2]); err == nil {
			address.Scope = append(address.Scope, Item{Each: match[1], Slot: slot})
		}
		address.ID = match[1]
	}
	return address, true
}

// ApprovalID names one opening of a gate, so that a late answer cannot decide a replay's.
func (s *Step) ApprovalID() string {
	return fmt.Sprintf("%s-%d-%s", s.Run, s.Execution, base64.RawURLEncoding.EncodeToString([]byte(s.String())))
}

// ApprovalCursor is an open gate's place in the list of Approvals.
func (s *Step) ApprovalCursor() string {
	return timeKey(s.StartedAt) + "/" + Derive(s.Run, s.String())
}

// Approval reads the gate that an approval's id names. Its ApprovalID differs from that id if
// the gate has been opened again since.
func (l *Ledger) Approval(ctx context.Context, id string) (*Step, error) {
	missing := fmt.Errorf("approval %q: %w", id, ErrNotFound)
	parts := strings.SplitN(id, "-", 3)
	if len(parts) != 3 || !runID.MatchString(parts[0]) {
		return nil, missing
	}
	text, err := base64.RawURLEncoding.DecodeString(parts[2])
	address, ok := ParseAddress(string(text))
	if err != nil || !ok {
		return nil, missing
	}
	step, err := l.Step(ctx, parts[0], address)
	if err == nil && step.Gate == nil {
		return nil, missing
	}
	return step, err
}

// Approvals lists open gates, oldest first, going on after an ApprovalCursor. One that has just
// expired, or whose run has just ended, may still be among them.
func (l *Ledger) Approvals(ctx context.Context, after string, limit int) ([]*Step, error) {
	rows, err := l.store.QueryIndex(ctx, byStatus, table.Range{Partition: approvalsPartition, After: after, Limit: limit})
	return decodeAll[Step](ctx, l, rows, err)
}
