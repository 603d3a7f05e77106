package scenarios

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

func (w *world) find(filter ledger.RunFilter) (workflows []string) {
	w.t.Helper()
	runs, _, err := w.Ledger.Runs(w.t.Context(), filter, "", 100)
	w.must(err)
	for _, run := range runs {
		workflows = append(workflows, run.Workflow)
	}
	slices.Sort(workflows)
	return workflows
}

func TestLabelsAreInheritedAndFindRuns(t *testing.T) {
	w := open(t, `
labels: {order: "${{ input.order }}", n: "${{ input.n }}", none: "${{ input.none }}", broken: "${{ input.a.b }}", long: "${{ repeat('ü', 300) }}"}
on_error: alert
steps: [{id: sub, call: {workflow: child}}]`,
		"child", `{labels: {n: own}, steps: [{id: no, fail: "Out of Stock"}]}`, "alert", `steps: [{id: a, set: 1}]`)
	run := w.run("failed", `{"order": "A:1", "n": 7, "who": "J\u00fcrgen", "pad": "`+strings.Repeat("x", 5000)+`"}`)
	w.pass(time.Second)
	w.same(run.Labels, `{"order": "A:1", "n": "7", "long": "`+strings.Repeat("ü", 256)+`"}`)
	for want, filter := range map[string]ledger.RunFilter{
		`["alert", "child", "main"]`: {Label: "order:A:1"},
		`["alert", "main"]`:          {Label: "n:7"},
		`["child"]`:                  {Label: "n:own"},
		`["child", "main"]`:          {Label: "order:A:1", Statuses: []ledger.Status{ledger.Failed}},
		`["main"]`:                   {Text: "JÜRGEN", Workflow: "main"},
		`["child" ]`:                 {Text: "out of stock", Label: "n:own"},
		`["main" ]`:                  {Text: strings.ToLower(run.ID[3:]), Statuses: []ledger.Status{ledger.Failed}},
		`null`:                       {Label: "order:a:1"},
		`null `:                      {Text: "executions"},
	} {
		w.same(w.find(filter), want)
	}
}

func (w *world) incidents() (told []string) {
	w.t.Helper()
	all, err := w.Incidents.List(w.t.Context())
	w.must(err)
	for _, incident := range all {
		told = append(told, fmt.Sprint(incident.Runs, " ", incident.Workflow, " ", incident.Step, " ", incident.Category))
	}
	slices.Sort(told)
	return told
}

// replayMany runs a bulk replay to its end.
func (w *world) replayMany(terms ledger.BulkTerms) view.Bulk {
	w.t.Helper()
	many := &bulk.Service{Ledger: w.Ledger, Clock: w.Clock, Replayer: bulk.Singly(w.Replay), Log: slog.New(slog.DiscardHandler)}
	many.Kick = func(ctx context.Context, id string) error {
		w.Clock.AfterFunc(0, func() { w.must(many.Work(ctx, id)) })
		return nil
	}
	terms.PerSecond, terms.By = 1, "ada"
	started, err := many.Start(w.t.Context(), terms)
	w.must(err)
	w.pass(time.Minute)
	ended, err := many.Progress(w.t.Context(), string(started.ID))
	w.must(err)
	return ended
}

func TestEachIncidentIsReplayedExactly(t *testing.T) {
	w := open(t, `
steps:
  - {id: own, if: "${{ input.at == 'step' }}", GET(own)}
  - id: each
    foreach: {items: "${{ input.items ?? [] }}", policy: continue, steps: [{id: sub, call: {workflow: child}}]}
output: ${{ input.at == 'output' && input.a.b }}`, "child", `steps: [{id: send, GET(send)}]`)
	w.script("own", 404)
	w.script("send", 404)
	first := w.run("failed", `{"at": "step"}`)
	w.run("failed", `{"at": "step"}`)
	w.run("failed", `{"at": "output"}`)
	caller := w.run("succeeded", `{"items": [1, 2, 3]}`)
	w.same(w.incidents(), `["1 main  expression", "2 main own not_found", "3 child send not_found"]`)

	w.script("own", 200)
	w.script("send", 200)
	w.same(w.replayMany(ledger.BulkTerms{Workflow: "main", NoStep: true}).Outcomes.Failed, "1")
	called := w.replayMany(ledger.BulkTerms{Workflow: "child", Step: "send", Category: "not_found"})
	w.same(list(called.Total, called.Outcomes.Succeeded, len(w.get(caller.ID).Executions), w.counts("own", "send"), w.letters()), `[3, 3, 2, [2, 6], []]`)

	_, err := w.Incidents.DismissRun(t.Context(), first.ID, "ada")
	w.must(err)
	own := w.replayMany(ledger.BulkTerms{Workflow: "main", Step: "own"})
	w.same(list(own.Total, own.LeftOut[0].Reason, w.get(first.ID).Status, w.incidents()), `[1, "dismissed", "failed", ["1 main  expression"]]`)

	w.script("own", 404)
	w.replay(first.ID, "failed", fromFailure)
	w.same(w.incidents(), `["1 main  expression", "1 main own not_found"]`)
	dismissed, _, err := w.Incidents.Dismiss(t.Context(), ledger.Cause{Workflow: "main", Category: "expression"}, w.Clock.Now(), "ada")
	w.must(err)
	w.same(list(dismissed, w.incidents()), `[1, ["1 main own not_found"]]`)
}

func TestACalledRunThatItsCallerWentOnWithoutIsNotReplayedInBulk(t *testing.T) {
	w := open(t, `steps: [{id: sub, call: {workflow: child}, on_failure: {steps: [{id: other, POST(other)}]}}]`, "child", `steps: [{id: pay, POST(pay)}]`)
	w.script("pay", 402, 200)
	w.run("succeeded", "{}")
	done := w.replayMany(ledger.BulkTerms{Workflow: "child"})
	w.same(list(done.Total, done.LeftOut[0].Reason, w.counts("pay")), `[0, "caller_moved_on", [1]]`)
}

func TestCancellingManyStartsNoQueuedRunAndFailsNoCaller(t *testing.T) {
	w := open(t, `{labels: {all: yes}, concurrency: {}, steps: [{id: a, GET(a)}, {id: sub, call: {workflow: child}}]}`, "child", `steps: [{id: ask, gate: {}}]`)
	for range 3 {
		w.start("{}")
	}
	w.pass(time.Second)
	for _, preview := range []bool{true, false} {
		done, err := w.Settle.CancelMany(t.Context(), ledger.RunFilter{Label: "all:yes"}, "ada", preview)
		w.must(err)
		w.same(len(done.Runs), "4")
	}
	w.pass(time.Minute)
	w.same(list(w.find(ledger.RunFilter{Statuses: []ledger.Status{ledger.Cancelled}}), w.counts("a")), `[["child", "main", "main", "main"], [1]]`)
}

// callsFor fails the called runs of the orders A and C with a 400, and that of B with a 404. It gives the
// caller's id, and the called runs' by order.
func callsFor(t *testing.T, orders, onFailure string) (w *world, caller string, called map[string]string) {
	w = open(t, `
steps:
  - id: each
    foreach:
      items: ${{ input }}
      policy: continue
      concurrency: 1
      steps: [{id: sub, call: {workflow: mid, input: "${{ item }}"}, `+onFailure+`}, {id: ship, POST(ship, body: "${{ item }}")}]`,
		"mid", `steps: [{id: sub, call: {workflow: child, input: "${{ input }}"}}]`,
		"child", `{labels: {order: "${{ input }}"}, steps: [{id: pay, POST(pay, body: "${{ input }}")}]}`)
	w.script("pay", func(r request) any { return map[bool]int{true: 404, false: 400}[strings.Contains(r.body, "B")] })
	caller, called = w.run("succeeded", orders).ID, map[string]string{}
	for _, run := range w.runsOf("child") {
		called[run.Labels["order"]] = run.ID
	}
	w.script("pay", slow{time.Second, 200})
	clear(w.seen)
	return w, caller, called
}

func (w *world) dismissRun(id string) {
	w.t.Helper()
	_, err := w.Incidents.DismissRun(w.t.Context(), id, "ada")
	w.must(err)
}

func TestABulkReplaySendsOnlyTheCalledRunsThatItSelects(t *testing.T) {
	incident := ledger.BulkTerms{Workflow: "child", Step: "pay", Category: "bad_request"}
	for name, c := range map[string]struct {
		orders, onFailure, dismiss string
		terms                      ledger.BulkTerms
		// want is the total, how many go alone, the reasons for leaving out, and the numbers of payments and shipments.
		want string
	}{
		"all are selected":     {`["A", "C"]`, "", "", incident, `[2, 0, null, [2, 2]]`},
		"another incident":     {`["A", "B"]`, "", "", incident, `[1, 1, null, [1, 0]]`},
		"another label":        {`["A", "C"]`, "", "", ledger.BulkTerms{Workflow: "child", Label: "order:A"}, `[1, 1, null, [1, 0]]`},
		"one is dismissed":     {`["A", "B", "C"]`, "", "C", incident, `[1, 1, ["dismissed"], [1, 0]]`},
		"its caller dismissed": {`["A"]`, "", "mid", incident, `[0, 0, ["dismissed"], [0, 0]]`},
		"dismissed below":      {`["A", "C"]`, "", "C", ledger.BulkTerms{Workflow: "mid"}, `[1, 1, ["dismissed"], [1, 0]]`},
		"after a write":        {`["A", "B"]`, `on_failure: {steps: [{id: free, POST(free)}], then: fail}`, "", incident, `[0, 0, ["caller_moved_on"], [0, 0]]`},
		"absorbed":             {`["A", "B"]`, `on_failure: {when: [bad_request], output: 0}`, "", incident, `[0, 0, ["caller_moved_on"], [0, 0]]`},
	} {
		t.Run(name, func(t *testing.T) {
			w, _, ids := callsFor(t, c.orders, c.onFailure)
			if ids["mid"] = w.runsOf("mid")[0].ID; c.dismiss != "" {
				w.dismissRun(ids[c.dismiss])
			}
			done := w.replayMany(c.terms)
			var reasons []string
			for _, left := range done.LeftOut {
				reasons = append(reasons, left.Reason)
			}
			w.same(list(done.Total, done.Alone, reasons, w.counts("pay", "ship")), c.want)
			w.same(done.Outcomes.Succeeded, fmt.Sprint(done.Total))
		})
	}
}

func TestADismissedCallerIsNotReplayedForItsCalledRun(t *testing.T) {
	w := open(t, `steps: [{id: sub, call: {workflow: child}}]`, "child", `steps: [{id: pay, POST(pay)}]`)
	w.script("pay", 400, 200)
	w.dismissRun(w.run("failed", "{}").ID)
	done := w.replayMany(ledger.BulkTerms{Workflow: "child"})
	w.same(list(done.Total, done.LeftOut[0].Reason, w.counts("pay")), `[0, "dismissed", [1]]`)
}

func TestACalledRunThatIsDismissedDuringABulkReplayIsNotSent(t *testing.T) {
	w, caller, ids := callsFor(t, `["A", "C"]`, "")
	w.Clock.AfterFunc(time.Second/2, func() { w.dismissRun(ids["C"]) })
	w.replayMany(ledger.BulkTerms{Workflow: "child"})
	w.same(list(w.counts("pay", "ship"), w.get(ids["C"]).DismissedBy, w.get(caller).Status), `[[1, 1], "ada", "succeeded"]`)
}

func TestASearchFoldsCase(t *testing.T) {
	w := open(t, `steps: [{id: a, set: 1}]`)
	w.run("succeeded", `"Main ΟΔΟΣ Two, νόμος"`)
	for _, text := range []string{"οδος", "mAIN οδοσ tWO", "ΝΌΜΟΣ"} {
		w.same(w.find(ledger.RunFilter{Text: text}), `["main"]`)
	}
}
