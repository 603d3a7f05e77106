package history_test

import (
	"context"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

var epoch = time.Date(2027, 1, 8, 0, 0, 0, 0, time.UTC)

// countingStore counts the rows that queries return.
type countingStore struct {
	table.Store
	rows int
	// onBlob, if set, is called before each read of a blob.
	onBlob func()
}

func (s *countingStore) GetBlob(ctx context.Context, name string) ([]byte, error) {
	if s.onBlob != nil {
		s.onBlob()
	}
	return s.Store.GetBlob(ctx, name)
}

func (s *countingStore) Query(ctx context.Context, within table.Range) ([]table.Row, error) {
	rows, err := s.Store.Query(ctx, within)
	s.rows += len(rows)
	return rows, err
}

// rig holds a run whose records the test writes itself.
type rig struct {
	*testing.T
	history.Reader
	store *countingStore
	run   *ledger.Run
}

func newRig(t *testing.T, steps ...*workflow.Step) *rig {
	now, store := clock.NewVirtual(epoch), &countingStore{Store: inmemory.New()}
	r := &rig{T: t, store: store, Reader: history.Reader{Ledger: ledger.New(store, now, ""), Clock: now, Prefix: "/console/v1"}}
	plan := &workflow.Plan{Name: "main", Steps: steps}
	r.must(plan.Seal())
	r.must(r.Ledger.Register(t.Context(), workflow.Deployed{Plan: plan}, epoch))
	r.run = &ledger.Run{ID: ledger.Derive("run"), Workflow: "main", Trigger: ledger.Trigger{Kind: ledger.ByAPI},
		Executions: []ledger.Execution{{Number: 1, Version: plan.Version(), Status: ledger.Running, StartedAt: epoch}}}
	r.save(r.run)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) save(records ...ledger.Record) {
	r.Helper()
	r.must(r.Ledger.Save(r.Context(), records...))
}

// record stores a step that succeeded, unless change says otherwise. Its address holds slots.
func (r *rig) record(address string, change ...func(*ledger.Step)) *ledger.Step {
	r.Helper()
	at, _ := ledger.ParseAddress(address)
	step := &ledger.Step{Run: r.run.ID, Address: at, Path: address, Status: ledger.Succeeded}
	for _, apply := range change {
		apply(step)
	}
	r.save(step)
	return step
}

func set(id string) *workflow.Step { return &workflow.Step{ID: id, Kind: workflow.Set} }

func foreach(id string, body ...*workflow.Step) *workflow.Step {
	return &workflow.Step{ID: id, Kind: workflow.ForEach, Foreach: &workflow.Foreach{}, Branches: []*workflow.Branch{{Steps: body}}}
}

func items(total int) func(*ledger.Step) {
	return func(s *ledger.Step) {
		s.Loop = &ledger.Loop{Listing: 1, Slots: total, Counts: ledger.Counts{Total: total}}
	}
}

func failed(s *ledger.Step) { s.Status = ledger.Failed }

// all follows a list's cursors to its end.
func all[T any](r *rig, limit int, read func(history.Paging) (view.Page[T], error)) (found []T, pages int) {
	r.Helper()
	for paging := (history.Paging{Limit: limit}); ; {
		page, err := read(paging)
		r.must(err)
		if page.Items == nil || len(page.Items) > limit {
			r.Fatalf("a page of at most %d holds %v", limit, page.Items)
		}
		if found, pages, paging.Cursor = append(found, page.Items...), pages+1, string(page.Next); page.Next == "" {
			return found, pages
		}
	}
}

func (r *rig) paths(filter history.StepFilter, limit int) (paths []string, pages int) {
	r.Helper()
	steps, pages := all(r, limit, func(p history.Paging) (view.Page[view.Step], error) { return r.Steps(r.Context(), r.run, filter, p) })
	for _, step := range steps {
		paths = append(paths, step.Path)
	}
	return paths, pages
}
