package progress_test

import (
	"strings"
	"testing"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// nextReplay is the view of a replay that has not begun.
func nextReplay(r *ct.Rig, id string, terms ledger.Terms) *progress.View {
	view := r.View(id).Following()
	if terms.From == "" {
		terms.From = ledger.FromFailure
	}
	view.Execution.Terms = terms
	return view
}

func verdicts(view *progress.View) string {
	names := map[progress.Verdict]string{
		progress.Done: "done", progress.Failed: "failed", progress.Resume: "resume", progress.Start: "start", progress.Reenter: "reenter",
	}
	var all []string
	for _, step := range workflow.Beside(view.Plan.Steps) {
		all = append(all, step.ID+":"+names[view.At(step, nil).Verdict()])
	}
	return strings.Join(all, " ")
}

func TestVerdictsWithinAnExecution(t *testing.T) {
	r := ct.New(t, ct.Get("a"), ct.Get("b", ct.If("${{ false }}")), ct.Get("c"), ct.Get("d"), ct.Get("e"))
	r.Service.Script = ct.Script{"c": {ct.Refused}, "d": {ct.TimedOut}}
	id := r.Start("")
	for _, step := range []string{"a", "b", "c", "d"} {
		r.Task(id, step)
	}
	ct.Equal(t, "verdicts", verdicts(r.View(id)), "a:done b:done c:failed d:resume e:start")
}

func TestVerdictsOfAReplay(t *testing.T) {
	onFailure := func(then workflow.Then, path ...*workflow.Step) ct.Option {
		return ct.OnFailure(workflow.Edge{Steps: path, Then: then})
	}
	for name, c := range map[string]struct {
		steps         ct.Steps
		refused, from string
		want          string
	}{
		"from the failure": {ct.Steps{ct.Get("a"), ct.Put("b"), ct.Put("c")}, "b", "", "a:done b:start c:start"},
		"from the start":   {ct.Steps{ct.Get("a"), ct.Put("b")}, "", "start", "a:start b:start"},
		"from a step":      {ct.Steps{ct.Get("a"), ct.Put("b"), ct.Get("c")}, "", "b", "a:done b:start c:start"},
		"a set and a skipped step stand": {
			ct.Steps{ct.Node("a", workflow.Set, "x"), ct.Get("b", ct.If("${{ false }}")), ct.Get("c")}, "c", "", "a:done b:done c:start"},
		"an absorbed failure stands": {
			ct.Steps{ct.Put("a", onFailure("", ct.Put("p"))), ct.Put("b")}, "a b", "", "a:failed p:done b:start"},
		"a failure that went outward runs again": {
			ct.Steps{ct.Put("a", onFailure(workflow.ThenFail, ct.Put("p")))}, "a", "", "a:start p:done"},
		"a failure path resumes": {
			ct.Steps{ct.Put("a", onFailure("", ct.Put("p"), ct.Put("q")))}, "a q", "", "a:failed p:done q:start"},
		"but not at a fail": {
			ct.Steps{ct.Put("a", onFailure("", ct.Node("p", workflow.Fail, "no")))}, "a", "", "a:start p:start"},
		"a write on a failure path outlasts a rewind, and a read does not": {
			ct.Steps{ct.Put("a", onFailure("", ct.Put("p"), ct.Get("q")))}, "a", "start", "a:start p:done q:start"},
		"what was undone runs again": {
			ct.Steps{ct.Put("a"), ct.Put("b", onFailure(workflow.ThenFail, ct.Put("p", ct.Undoes("a"))))}, "b", "", "a:start b:start p:done"},
		"what an absorbing edge undid stays undone": {
			ct.Steps{ct.Put("a"), ct.Put("b", onFailure("", ct.Put("p", ct.Undoes("a")))), ct.Put("c")}, "b c", "", "a:done b:failed p:done c:start"},
		"a switch keeps its case": {
			ct.Steps{ct.Switch("s", "${{ true }}", ct.Put("a"), ct.Put("b"))}, "a", "", "s:reenter a:start b:start"},
		"a parallel keeps its finished branch": {
			ct.Steps{ct.Parallel("p", ct.Steps{ct.Put("a"), ct.Put("b")})}, "b", "", "p:reenter a:done b:start"},
		"a foreach that succeeded with a failed item": {
			ct.Steps{ct.ForEach("each", workflow.Foreach{Continue: true}, ct.Steps{ct.Put("a")})}, "each[1].a", "", "each:reenter"},
		"a foreach that succeeded whole": {
			ct.Steps{ct.ForEach("each", workflow.Foreach{}, ct.Steps{ct.Put("a")}), ct.Put("b")}, "b", "", "each:done b:start"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, c.steps...)
			for _, path := range strings.Fields(c.refused) {
				r.Service.Script[path] = append(r.Service.Script[path], ct.Refused)
			}
			id := r.Play(`{"items": [1, 2]}`)
			ct.Equal(t, "verdicts", verdicts(nextReplay(r, id, ledger.Terms{From: c.from})), c.want)
		})
	}
}

func TestWhatOnlyEvaluatesGoesStaleOnceAnEarlierStepHasRunAgain(t *testing.T) {
	each := ct.ForEach("each", workflow.Foreach{Continue: true}, ct.Steps{ct.Put("a")})
	r := ct.New(t, each, ct.Get("kept"), ct.Get("skipped", ct.If("${{ false }}")), ct.Node("sum", workflow.Set, "x"))
	r.Service.Script = ct.Script{"each[0].a": {ct.Refused}}
	id := r.Play(`{"items": [1]}`)
	_, err := r.Replay.Start(t.Context(), id, replay.Request{})
	r.Must(err)
	r.Task(id, "each")
	ct.Equal(t, "verdicts", verdicts(r.View(id)), "each:resume kept:done skipped:start sum:start")
}

func TestAFailedStepKeepsItsInput(t *testing.T) {
	r := ct.New(t, ct.Put("a"))
	r.Service.Script = ct.Script{"a": {ct.Refused}}
	id := r.Play("")
	for name, c := range map[string]struct {
		terms ledger.Terms
		keeps bool
	}{
		"from the failure": {ledger.Terms{}, true}, "with a new input": {ledger.Terms{NewInput: true}, false},
		"on the latest definition": {ledger.Terms{Latest: true}, false}, "from the start": {ledger.Terms{From: ledger.FromStart}, false},
	} {
		view := nextReplay(r, id, c.terms)
		ct.Equal(t, name, view.At(view.Plan.Step("a"), nil).KeepsInput(), c.keeps)
	}
}

func TestFollow(t *testing.T) {
	standIn := ct.Value("stand-in")
	for name, c := range map[string]struct {
		edge       workflow.Edge
		status     ledger.Status
		at, output string
	}{
		"no edge matches": {workflow.Edge{When: []string{"auth"}}, ledger.Failed, "a", "null"},
		"continue":        {workflow.Edge{}, ledger.Succeeded, "", `{"from":"b"}`},
		"a jump":          {workflow.Edge{Then: workflow.ThenJump, Target: "c", Output: standIn}, ledger.Succeeded, "", `"stand-in"`},
		"end":             {workflow.Edge{Then: workflow.ThenEnd, Output: standIn}, ledger.Succeeded, "", `"stand-in"`},
		"fail":            {workflow.Edge{Then: workflow.ThenFail}, ledger.Failed, "a", "null"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Get("a", ct.OnFailure(c.edge)), ct.Get("b"), ct.Get("c", ct.If("${{ false }}")))
			r.Service.Script = ct.Script{"a": {ct.Refused}}
			id := r.Start("")
			ct.Equal(t, "before the walk", r.View(id).Outcome().Status, ledger.Running)
			r.Walk(id)
			view := r.View(id)
			outcome := view.Follow(view.Plan.Steps, nil)
			ct.Equal(t, "status", outcome.Status, c.status)
			ct.Equal(t, "stopped at", outcome.At, view.Plan.Step(c.at))
			ct.Equal(t, "output", r.Show(outcome.Output), c.output)
			ct.Equal(t, "a replay has work left", view.Following().Outcome().Status == ledger.Running, c.status == ledger.Failed)
			ct.Equal(t, "ended", outcome.Ended, c.edge.Then == workflow.ThenEnd)
		})
	}
}
