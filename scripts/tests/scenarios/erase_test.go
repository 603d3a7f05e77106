package scenarios

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
)

// tellingStore knows what it holds, and can be made to fail.
type tellingStore struct {
	*inmemory.Store
	rows  map[table.Key]bool
	blobs map[string]bool
	// left counts down the changes that still work; below 0, all do.
	left int
}

func newTellingStore() *tellingStore {
	return &tellingStore{Store: inmemory.New(), rows: map[table.Key]bool{}, blobs: map[string]bool{}, left: -1}
}

func (s *tellingStore) change(do func() error) error {
	if s.left == 0 {
		return table.ErrUnavailable
	}
	s.left--
	return do()
}

func (s *tellingStore) Write(ctx context.Context, writes ...table.Write) error {
	for _, write := range writes {
		s.rows[write.Row.Key] = true
	}
	return s.change(func() error { return s.Store.Write(ctx, writes...) })
}

func (s *tellingStore) PutBlob(ctx context.Context, name string, data []byte) error {
	s.blobs[name] = true
	return s.Store.PutBlob(ctx, name, data)
}

func (s *tellingStore) DeletePartition(ctx context.Context, partition, spared string) error {
	return s.change(func() error { return s.Store.DeletePartition(ctx, partition, spared) })
}

func (s *tellingStore) DeleteBlobs(ctx context.Context, prefix string) error {
	return s.change(func() error { return s.Store.DeleteBlobs(ctx, prefix) })
}

// holding names the rows and blobs that have the text.
func (s *tellingStore) holding(text string) (places []string) {
	rows, _ := s.Get(context.Background(), slices.Collect(maps.Keys(s.rows))...)
	for _, row := range rows {
		if strings.Contains(fmt.Sprintf("%s %v", row.Data, row.Entries), text) {
			places = append(places, fmt.Sprint(row.Key))
		}
	}
	for name := range s.blobs {
		if data, _ := s.GetBlob(context.Background(), name); bytes.Contains(data, []byte(text)) {
			places = append(places, name)
		}
	}
	return places
}

func TestAnErasureLeavesNothingWhereverItIsCutShort(t *testing.T) {
	for left, done := 1, false; !done; left++ {
		store := newTellingStore()
		w := openWith(t, sandbox.Config{Store: store}, `
labels: {who: "${{ input.name }}"}
on_error: alert
steps:
  - {id: pay, idempotency: {key: "${{ input.order }}"}, POST(pay)}
  - {id: tell, emit: {event: paid, key: "${{ input.order }}", data: "${{ steps.pay.output }}"}}
  - id: each
    foreach: {items: ["${{ input.name }}"], policy: continue, steps: [{id: sub, call: {workflow: child, input: "${{ item }}"}}]}
  - {id: stop, fail: "no luck, ${{ input.name }}"}`,
			"child", `steps: [{id: note, log: "${{ input }}"}, {id: no, fail: "${{ input }}"}]`,
			"alert", `steps: [{id: file, dead_letter: {reason: "${{ input.error.message }}"}}]`)
		w.script("pay", body(strings.Repeat("Ada Private ", 1000)))
		run := w.run("failed", `{"order": 1, "name": "Ada Private"}`)
		w.pass(time.Second)
		w.replay(run.ID, "failed", allowed(replay.Request{From: "start", Input: []byte(`{"order": 2, "name": "Ada Private"}`)}))
		w.pass(time.Second)
		if held := store.holding("Ada Private"); len(held) < 15 {
			t.Fatalf("only these hold the name: %v", held)
		}
		store.left = left
		w.must(w.Settle.Erase(t.Context(), run.ID))
		done, store.left = store.left > 0, -1
		w.pass(time.Second)
		w.same(list(store.holding("Ada Private"), w.find(ledger.RunFilter{}), w.incidents(), w.letters()), `[null, null, null, []]`)

		again, created, err := w.Runs.Start(t.Context(), runs.Request{Workflow: "main", Key: "1", Trigger: ledger.Trigger{Kind: ledger.ByAPI}})
		w.must(err)
		other := w.run("failed", `{"order": 1, "name": "Bob"}`)
		w.same(list(created, again.ID == run.ID, w.counts("pay"), w.steps(other.ID)["pay"].Output), `[false, true, [2], null]`)
	}
}

func TestAnErasureWaitsForAllThatGoesWithTheRun(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: sub, call: {workflow: child}}]}`, "child", `steps: [{id: ask, gate: {}}]`, "alert", `steps: [{id: ask, gate: {}}]`)
	id := w.start("{}")
	erase := func(id string) string { return string(refusal.CodeOf(w.Settle.Erase(t.Context(), id))) }
	w.pass(time.Second)
	w.same(erase(id), "not_ended")
	w.approve(false)
	w.pass(time.Second)
	w.same(list(erase(id), erase(w.runsOf("child")[0].ID)), `["not_ended", "has_caller"]`)
	w.approve(true)
	w.pass(time.Second)
	w.same(list(erase(id), w.find(ledger.RunFilter{})), `["", null]`)
	w.pass(time.Second)

	w.outlive(id)
	stub := &ledger.Run{ID: id}
	w.must(w.Ledger.Load(t.Context(), stub))
	w.same(stub.Exists(), "false")
}

func TestAnErasureFindsTheRunsThatEarlierDefinitionsCalled(t *testing.T) {
	store, fails := newTellingStore(), `steps: [{id: no, fail: "${{ input }}"}]`
	w := openWith(t, sandbox.Config{Store: store}, `steps: [{id: sub, call: {workflow: first, input: "${{ input }}"}}]`,
		"first", fails, "second", fails, "third", fails)
	run := w.run("failed", `"Ada Private"`)
	for _, change := range [][]string{{"first", "second"}, {"second", "third"}, {"third", "second"}} {
		w.redefine("main", change[0], change[1])
		w.replay(run.ID, "failed", onLatest)
	}
	abandoned := w.replayMany(ledger.BulkTerms{Workflow: "first"})
	w.same(list(abandoned.Total, abandoned.LeftOut[0].Reason), `[0, "caller_moved_on"]`)
	w.must(w.Settle.Erase(t.Context(), run.ID))
	w.pass(time.Second)
	w.same(list(store.holding("Ada Private"), w.find(ledger.RunFilter{})), `[null, null]`)
}

func TestAnOutageKeepsNothingOfTheRunThatMetIt(t *testing.T) {
	for want, answer := range map[string]any{
		"it answered 503 Service Unavailable": httpaction.Canned{Status: 503, Body: "no luck, AdaPrivate"},
		"the connection failed":               lost,
	} {
		store := newTellingStore()
		w := openWith(t, sandbox.Config{Store: store}, `steps: [{id: a, http: {service: pay, path: "/a/${{ input }}?who=${{ input }}"}}]`,
			"ops", tellsOps, "reprise", pay(`breaker: {failures: 1}, on_outage: ops`))
		w.script("a", answer)
		id := w.start(`"AdaPrivate"`)
		w.pass(time.Minute)
		w.cancel(id)
		w.pass(time.Second)
		w.must(w.Settle.Erase(t.Context(), id))
		w.pass(time.Second)
		status, err := w.Services.Status(t.Context(), "pay")
		w.must(err)
		w.same(list(store.holding("AdaPrivate"), w.alerts()), `[null, ["down"]]`)
		w.same(status.Error.Message, want)
	}
}
