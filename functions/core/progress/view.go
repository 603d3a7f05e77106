// Package progress says, from a run's records alone, how far an execution has got and what it
// does with each step. The handlers act on its answers and a replay's preview shows them, so the
// two cannot differ.
package progress

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// View is a run as one execution sees it. It reads each record once, when first asked, and
// serves a single call of a handler.
//
// A read that fails is kept for Err, and the answers that follow mean nothing. Save refuses
// after that, so no decision that rests on a failed read is stored.
type View struct {
	Plan      *workflow.Plan
	Run       *ledger.Run
	Execution *ledger.Execution
	*records
}

type records struct {
	Ledger *ledger.Ledger
	ctx    context.Context
	run    string
	read   map[string]*ledger.Step
	// whole holds the scopes of which every record has been read.
	whole map[string]bool
	err   error
	// required is a record that must still be as it was read when the next write lands.
	required ledger.Record
}

// New returns the view of an execution, which need not be on record yet.
func New(ctx context.Context, l *ledger.Ledger, plan *workflow.Plan, run *ledger.Run, execution *ledger.Execution) *View {
	return &View{Plan: plan, Run: run, Execution: execution, records: &records{
		Ledger: l, ctx: ctx, run: run.ID, read: map[string]*ledger.Step{}, whole: map[string]bool{},
	}}
}

// Open returns the view of a run's last execution, with the records outside foreach items read.
func Open(ctx context.Context, l *ledger.Ledger, run *ledger.Run) (*View, error) {
	plan, err := l.Plan(ctx, run.Last().Version)
	if err != nil {
		return nil, err
	}
	view := New(ctx, l, plan, run, run.Last())
	view.ReadTop()
	return view, view.Err()
}

// Following is the view that the next replay from the failure would have, on the same records.
func (v *View) Following() *View {
	next := *v
	next.Execution = &ledger.Execution{Number: v.Execution.Number + 1, Terms: ledger.Terms{From: ledger.FromFailure}}
	return &next
}

// Err is the first read that failed.
func (r *records) Err() error { return r.err }

// Check keeps, for Err, the error of a read that was made outside the view.
func (r *records) Check(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Save is ledger.Save, unless a read has failed.
func (r *records) Save(records ...ledger.Record) error { return r.save(r.Ledger.Save, records) }

// SaveUnsynced is ledger.SaveUnsynced, unless a read has failed.
func (r *records) SaveUnsynced(records ...ledger.Record) error {
	return r.save(r.Ledger.SaveUnsynced, records)
}

func (r *records) save(write func(context.Context, ...ledger.Record) error, records []ledger.Record) error {
	if r.err != nil {
		return r.err
	}
	if r.required != nil && !slices.Contains(records, r.required) && !slices.Contains(records, ledger.Unchanged(r.required)) {
		records = append(slices.Clip(records), ledger.Unchanged(r.required))
	}
	r.required = nil
	return write(r.ctx, records...)
}

// RequireUnchanged has the next write fail with a conflict if the record has changed since it was read.
func (r *records) RequireUnchanged(record ledger.Record) { r.required = record }

// Read fetches the records that it lacks, and any others given, in one round trip.
func (r *records) Read(addresses []ledger.Address, others ...ledger.Record) {
	for _, address := range addresses {
		if name := address.String(); r.read[name] == nil {
			r.read[name] = &ledger.Step{Run: r.run, Address: address}
			if !r.whole[scopeName(address.Scope)] {
				others = append(others, r.read[name])
			}
		}
	}
	if r.err == nil {
		r.err = r.Ledger.Load(r.ctx, others...)
	}
}

// Record returns a step's record, which may not exist. Changes to it are seen by later answers.
func (r *records) Record(address ledger.Address) *ledger.Step {
	name := address.String()
	if r.read[name] == nil {
		r.Read([]ledger.Address{address})
	}
	return r.read[name]
}

// ReadTop fetches and returns every record outside foreach items.
func (r *records) ReadTop() []*ledger.Step {
	return r.ReadScope(nil)
}

// ReadScope fetches and returns every record of one scope, without those of the items inside it.
func (r *records) ReadScope(scope ledger.Scope) []*ledger.Step {
	r.whole[scopeName(scope)] = true
	return r.add(r.Ledger.StepsIn(r.ctx, r.run, scope))
}

// ReadItems fetches and returns every record of a foreach's items in the slots.
func (r *records) ReadItems(each ledger.Address, slots []int) (found []*ledger.Step) {
	var spans ledger.Indexes
	for _, slot := range slices.Sorted(slices.Values(slots)) {
		if name := scopeName(each.Item(slot)); !r.whole[name] {
			r.whole[name] = true
			spans.Add(slot)
		}
	}
	for _, span := range spans {
		found = append(found, r.add(r.Ledger.StepsOfItems(r.ctx, r.run, each, span[0], span[1]))...)
	}
	return found
}

// ForgetItems frees the records inside the items of a foreach.
func (r *records) ForgetItems(each ledger.Address) {
	inside := each.String() + "["
	maps.DeleteFunc(r.read, func(name string, _ *ledger.Step) bool { return strings.HasPrefix(name, inside) })
	maps.DeleteFunc(r.whole, func(name string, _ bool) bool { return strings.HasPrefix(name, inside) })
}

func (r *records) add(steps []*ledger.Step, err error) []*ledger.Step {
	r.Check(err)
	for i, step := range steps {
		if name := step.String(); r.read[name] == nil {
			r.read[name] = step
		} else {
			steps[i] = r.read[name]
		}
	}
	return steps
}

func scopeName(scope ledger.Scope) string { return ledger.Address{Scope: scope}.String() }
