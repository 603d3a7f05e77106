package history_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

func TestStepsComeInOrderAtEveryPageSize(t *testing.T) {
	outer := foreach("outer", set("z"), foreach("inner", set("y"), set("x")), set("a"))
	outer.OnFailure = []*workflow.Edge{{Steps: []*workflow.Step{set("alert")}}}
	r := newRig(t, set("start"), outer, set("end"))
	want := strings.Fields(`start outer outer[0].z outer[0].inner outer[0].inner[0].y outer[0].inner[0].x outer[0].inner[1].y
		outer[0].a outer[2].z outer[2].inner outer[2].inner[1].y outer[10].z alert end dropped`)
	for _, path := range want {
		switch {
		case path == "outer":
			r.record(path, items(11))
		case strings.HasSuffix(path, "inner"):
			r.record(path, items(2))
		case strings.HasSuffix(path, ".y"):
			r.record(path, failed)
		default:
			r.record(path)
		}
	}
	for _, c := range []struct {
		filter history.StepFilter
		want   []string
	}{
		{history.StepFilter{}, want},
		{history.StepFilter{Statuses: []string{"failed"}}, []string{want[4], want[6], want[10]}},
		{history.StepFilter{Extent: history.Extent{Top: true}}, strings.Fields("start outer alert end dropped")},
		{history.StepFilter{Extent: history.Extent{Foreach: "outer"}}, want[2:12]},
		{history.StepFilter{Extent: history.Extent{Foreach: "outer[0].inner"}}, want[4:7]},
		{history.StepFilter{Extent: history.Extent{Foreach: "outer[0]"}}, want[2:8]},
		{history.StepFilter{Extent: history.Extent{Foreach: "outer[0]", Top: true}}, []string{want[2], want[3], want[7]}},
		{history.StepFilter{Extent: history.Extent{Foreach: "outer", Top: true}}, []string{want[2], want[3], want[7], want[8], want[9], want[11]}},
	} {
		for limit := 1; limit <= len(want); limit++ {
			if got, pages := r.paths(c.filter, limit); !slices.Equal(got, c.want) || pages != (len(c.want)+limit-1)/limit {
				t.Fatalf("%+v by %d: got %v in %d pages, want %v", c.filter, limit, got, pages, c.want)
			}
		}
	}
}

func TestPathsFollowAReorderedList(t *testing.T) {
	r := newRig(t, foreach("each", set("one")))
	r.record("each", items(3), func(s *ledger.Step) {
		s.Loop.Reordered, s.Loop.List = true, ledger.Value{JSON: json.RawMessage(`[{"i":2},{"i":0},{"i":1}]`)}
	})
	r.record("each[0].one", failed)
	r.record("each[1].one")
	if got, _ := r.paths(history.StepFilter{}, 1); !slices.Equal(got, []string{"each", "each[0].one", "each[2].one"}) {
		t.Errorf("got %v", got)
	}
	if step, err := r.Step(t.Context(), r.run, "each[2].one"); err != nil || step.Status != "failed" {
		t.Errorf("got %+v, %v", step, err)
	}
	for _, path := range []string{"each[1].one", "each[3].one", "each[0]", "one", "é"} {
		if _, err := r.Step(t.Context(), r.run, path); !errors.Is(err, ledger.ErrNotFound) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestFindingOneFailureAmongManyItems(t *testing.T) {
	testtools.Slow(t, "its list is long")
	const total, bad = 15_000, 14_321
	r := newRig(t, foreach("each", set("send")))
	each := r.record("each", items(total), func(s *ledger.Step) { s.Status = ledger.Running })
	for i := range total {
		r.record(fmt.Sprintf("each[%d].send", i), func(s *ledger.Step) {
			if s.Note(epoch.Add(time.Duration(i)), "info", "sent"); i == bad {
				failed(s)
			}
		})
	}
	find := func(wantPages, mostRows int) {
		t.Helper()
		r.store.rows = 0
		got, pages := r.paths(history.StepFilter{Statuses: []string{"failed"}}, 100)
		if !slices.Equal(got, []string{"each[14321].send"}) || pages != wantPages || r.store.rows > mostRows {
			t.Errorf("got %v in %d pages, from %d rows", got, pages, r.store.rows)
		}
	}
	find(2, total+2)

	// Once the foreach has ended, its marks say which items to look at.
	for number := range total / ledger.PageSize {
		marks := []byte(strings.Repeat(string(ledger.ItemSucceeded), ledger.PageSize))
		if number == bad/ledger.PageSize {
			marks[bad%ledger.PageSize] = byte(ledger.ItemFailed)
		}
		r.save(&ledger.Page{Run: r.run.ID, Each: each.Address, Number: number, Listing: 1, Marks: string(marks)})
	}
	each.Status = ledger.Succeeded
	r.save(each)
	find(1, 2)

	lines, pages := all(r, total, func(p history.Paging) (view.Page[view.LogLine], error) {
		return r.Log(t.Context(), r.run, history.Extent{}, p)
	})
	if inOrder := slices.IsSortedFunc(lines, func(a, b view.LogLine) int { return a.Time.Compare(b.Time.Time) }); len(lines) != total+1 || !inOrder {
		t.Errorf("%d lines in %d pages, in order: %t", len(lines), pages, inOrder)
	}
}

func TestTheLogIsInTimeOrderAtEveryPageSize(t *testing.T) {
	r := newRig(t, set("a"), set("b"))
	at := func(seconds int) time.Time { return epoch.Add(time.Duration(seconds) * time.Second) }
	r.record("a", func(s *ledger.Step) {
		s.Attempts = []ledger.Attempt{
			{Number: 1, StartedAt: at(0), EndedAt: at(1), RetryAt: at(3), Error: failure.New(failure.Network, "refused")},
			{Number: 2, StartedAt: at(3), EndedAt: at(4)},
		}
	})
	r.record("b", func(s *ledger.Step) {
		s.Note(at(2), "info", "one")
		s.Note(at(2), "info", "two")
	})
	last := r.run.Last()
	last.Status, last.EndedAt, last.CancelledBy = ledger.Cancelled, at(4), "ada"
	want := []string{" run started (api)", "a attempt 1 failed: network: refused; retry in 2s", "b one", "b two", "a attempt 2 succeeded in 1s", " run cancelled by ada"}
	for limit := 1; limit <= len(want); limit++ {
		lines, _ := all(r, limit, func(p history.Paging) (view.Page[view.LogLine], error) {
			return r.Log(t.Context(), r.run, history.Extent{}, p)
		})
		if !slices.EqualFunc(lines, want, func(line view.LogLine, want string) bool { return string(line.Step)+" "+line.Message == want }) {
			t.Fatalf("by %d: got %v", limit, lines)
		}
	}
}

func TestACursorOfAnotherListIsRefused(t *testing.T) {
	r := newRig(t, set("a"), set("b"))
	r.record("a")
	r.record("b")
	page, err := r.Steps(t.Context(), r.run, history.StepFilter{}, history.Paging{Limit: 1})
	r.must(err)
	for _, cursor := range []string{string(page.Next), "nonsense", "e30", "%"} {
		if _, err := r.Runs(t.Context(), ledger.RunFilter{}, history.Paging{Limit: 1, Cursor: cursor}); !errors.Is(err, history.ErrCursor) {
			t.Errorf("%q: got %v", cursor, err)
		}
	}
}

func TestEveryPageGetsFurtherInNestedLoops(t *testing.T) {
	const outer, inner = 3, 700
	r := newRig(t, foreach("a", foreach("b", foreach("c", set("one")))))
	r.record("a", items(outer))
	for i := range outer {
		r.record(fmt.Sprintf("a[%d].b", i), items(inner))
		for j := range inner {
			r.record(fmt.Sprintf("a[%d].b[%d].c", i, j), items(1))
			r.record(fmt.Sprintf("a[%d].b[%d].c[0].one", i, j), failed)
		}
	}
	got, pages := r.paths(history.StepFilter{Statuses: []string{"failed"}}, 1000)
	if len(slices.Compact(got)) != outer*inner || got[len(got)-1] != "a[2].b[699].c[0].one" || pages < 4 {
		t.Errorf("%d steps in %d pages", len(got), pages)
	}
}

func TestAStepShowsItsEffect(t *testing.T) {
	careful := func(e ledger.Effect) ledger.Effect { e.Mode, e.Key = workflow.ModeCareful, "k"; return e }
	resolved := func(applied bool) map[string]ledger.Change {
		return map[string]ledger.Change{"": {Resolve: &ledger.Resolution{Applied: applied}}}
	}
	doubt, held := careful(ledger.Effect{Doubt: true}), careful(ledger.Effect{Doubt: true, Held: true})
	for name, c := range map[string]struct {
		status  ledger.Status
		effect  ledger.Effect
		changes map[string]ledger.Change
		lease   time.Duration
		want    view.Effect
	}{
		"a read":              {status: ledger.Succeeded, effect: ledger.Effect{Mode: workflow.ModeSafe}, want: view.Effect{State: "none"}},
		"refused":             {status: ledger.Failed, effect: careful(ledger.Effect{}), want: view.Effect{State: "not_applied"}},
		"a 503":               {status: ledger.Failed, effect: doubt, want: view.Effect{State: "in_doubt", Resolvable: true}},
		"held":                {status: ledger.Unknown, effect: held, want: view.Effect{State: "held", Resolvable: true}},
		"held and cancelled":  {status: ledger.Cancelled, effect: held, want: view.Effect{State: "held", Resolvable: true}},
		"resolved, cancelled": {status: ledger.Cancelled, effect: held, changes: resolved(true), want: view.Effect{State: "applied", Resolved: true, Resolvable: true}},
		"resolved as unsent":  {status: ledger.Unknown, effect: held, changes: resolved(false), want: view.Effect{State: "not_applied", Resolved: true, Resolvable: true}},
		"succeeded by word":   {status: ledger.Succeeded, effect: careful(ledger.Effect{Applied: true, Resolved: true}), want: view.Effect{State: "applied", Resolved: true, Resolvable: true}},
		"succeeded":           {status: ledger.Succeeded, effect: careful(ledger.Effect{Applied: true}), want: view.Effect{State: "applied"}},
		"skipped since":       {status: ledger.Skipped, effect: careful(ledger.Effect{Applied: true}), want: view.Effect{State: "applied", Resolvable: true}},
		"parked":              {status: ledger.Waiting, effect: careful(ledger.Effect{}), want: view.Effect{State: "not_applied"}},
		"being sent":          {status: ledger.Running, effect: careful(ledger.Effect{}), lease: time.Minute, want: view.Effect{State: "in_flight", Resolvable: true}},
		"its process died":    {status: ledger.Running, effect: careful(ledger.Effect{}), lease: -time.Minute, want: view.Effect{State: "in_doubt", Resolvable: true}},
	} {
		r := newRig(t, set("pay"))
		r.record("pay", func(s *ledger.Step) {
			if s.Status, s.Effect, s.Changes = c.status, c.effect, c.changes; c.lease != 0 {
				s.Lease = r.Ledger.Lease(epoch.Add(c.lease))
			}
			if c.status == ledger.Waiting {
				s.WaitingFor = &ledger.WaitingFor{Kind: ledger.ForService, Name: "bank"}
			}
		})
		step, err := r.Step(t.Context(), r.run, "pay")
		r.must(err)
		if c.want.Mode = string(c.effect.Mode); *step.Effect != c.want || string(step.Key) != c.effect.Key {
			t.Errorf("%s: got %+v under the key %q, want %+v", name, *step.Effect, step.Key, c.want)
		}
	}
}

func TestEachFailedItemIsListedOnce(t *testing.T) {
	send := set("send")
	send.OnFailure = []*workflow.Edge{{Steps: []*workflow.Step{set("fallback")}}}
	r := newRig(t, foreach("each", send))
	r.record("each", items(3), failed)
	r.record("each[0].send", failed, func(s *ledger.Step) { s.Handling.Absorbed = true })
	r.record("each[1].send", failed)
	r.record("each[1].fallback", failed)
	r.record("each[2].send")
	if got, _ := r.paths(history.StepFilter{FailedItems: true}, 1); !slices.Equal(got, []string{"each[1].send"}) {
		t.Errorf("got %v", got)
	}
}
