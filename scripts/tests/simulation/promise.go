package simulation

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// promise is a preview, tied to records rather than to paths, which a new list may change.
type promise struct {
	// made orders the preview's start among the ledger's writes.
	made       int
	reuse, run []*seenStep
	// known is how many records there were, and executions how many each run had.
	known      int
	executions map[string]int
	// sameChoices is set if conditions and lists are sure to come out as they did before, and
	// the preview is short enough to list every step.
	sameChoices bool
}

func (w *world) promiseOf(run string, made int, request replay.Request, preview *replay.Preview) *promise {
	p := &promise{made: made, known: len(w.stepList), executions: map[string]int{}, sameChoices: request.Input == nil && !w.project.long}
	for _, run := range w.runList {
		p.executions[run.ID] = len(run.Executions)
	}
	if slices.ContainsFunc(w.root(run).Executions, func(e ledger.Execution) bool { return e.Terms.NewInput }) {
		p.sameChoices = false
	}
	for _, path := range preview.Reuse {
		p.reuse = append(p.reuse, w.find(run, path))
	}
	for _, path := range preview.Run {
		p.run = append(p.run, w.find(run, path))
	}
	return p
}

// find returns the record at a path of a preview, or nil.
func (w *world) find(run, path string) *seenStep {
	own, inChild, isDeeper := strings.Cut(path, "/")
	record := w.view(run).Find(own)
	switch {
	case record == nil:
		return nil
	case isDeeper:
		return w.find(record.Call.Run, inChild)
	}
	return w.step(run, record.Address)
}

// view reads a run with no faults and in no time.
func (w *world) view(id string) *progress.View {
	run := w.runs[id].Run
	return progress.New(context.Background(), ledger.New(w.store, w.clock, ""), w.plans[run.Last().Version], run, run.Last())
}

// sawReplay holds a replay to its preview, unless the records changed between the two.
func (w *world) sawReplay(p *process, run *seenRun) {
	terms, root := run.Last().Terms, w.root(run.ID)
	from := terms.From
	if from != ledger.FromStart && from != ledger.FromFailure {
		from = "a step"
	}
	w.count("replay from " + from)
	for name, used := range map[string]bool{
		"the latest definition": terms.Latest, "a new input": terms.NewInput, "allow_repeats": terms.AllowRepeats,
		"resolve or edit": !terms.Amendments.IsZero(), "a Redrive": strings.Contains(run.Last().By, "Redrive"),
	} {
		if used {
			w.count("replay with " + name)
		}
	}
	if run != root && p.task != nil && p.task.Run.ID == root.ID {
		return // The caller's replay has come to its call.
	}
	if root.promise = nil; run == root && p.promise != nil && root.changed <= p.promise.made {
		root.promise = p.promise
		w.count("replay held to its preview")
	}
}

func (w *world) checkPromisedRequest(step *seenStep) {
	p := w.root(step.Run).promise
	if p == nil || step.Execution <= p.executions[step.Run] || !slices.Contains(p.reuse, step) {
		return
	}
	// An undo follows its target, also onto a branch or a failure path that no preview could foresee.
	plan := w.planOf(step.Step)
	if undoes := step.In(plan).Action.Undoes; undoes != "" {
		if target := w.step(step.Run, step.Scope.Of(plan.Step(undoes))); target.ran == step.Execution && !slices.Contains(p.run, target) {
			return
		}
	}
	w.violate(PreviewHolds, "%s of %s was to be reused, and sent a request", step.Path, short(step.Run))
}

// checkPromisedStart objects to a write that a replay comes to and may not send, since the preview
// should have asked for a resolution or for allow_repeats. Only time, which lets a key lapse, another
// run with the same business key, and a request that rests on other steps can excuse that.
func (w *world) checkPromisedStart(before, after *ledger.Step) {
	p := w.root(after.Run).promise
	if p == nil || after.Execution <= max(before.Execution, p.executions[after.Run]) || after.Status != ledger.Unknown || after.Effect.BusinessKey != "" {
		return
	}
	step := after.In(w.planOf(after))
	settings := step.Action.Idempotency
	foreseeable := len(step.Settings.Refs().Steps) == 0 && len(after.Scope) == 0 && w.callerOf(after.Run) == nil &&
		w.clock.Now().Before(before.Effect.Since.Add(settings.Window))
	// A resolution frees a held write, and so does a new mode, unless its request then turns out to have changed.
	staysHeld := before.Status == ledger.Unknown && before.Changes[""].Resolve == nil && (settings.Mode != workflow.ModeKey || before.Effect.Mode == workflow.ModeKey)
	if foreseeable || settings.Mode == workflow.ModeNone || staysHeld {
		w.violate(PreviewHolds, "%s of %s was held back, and the preview did not say so", after.Path, short(after.Run))
	}
}

// checkPromisedEnd compares the preview with a replay that went as a preview supposes: no step
// failed, and none was skipped.
func (w *world) checkPromisedEnd(run *seenRun) {
	p := run.promise
	if p == nil || !p.sameChoices || run.Status() != ledger.Succeeded {
		return
	}
	began := func(step *seenStep) bool { return w.root(step.Run) == run && step.Execution > p.executions[step.Run] }
	if slices.ContainsFunc(w.stepList, func(step *seenStep) bool { return began(step) && step.Status != ledger.Succeeded }) {
		return
	}
	w.count("replay compared with its preview step by step")
	for _, step := range w.stepList[:p.known] {
		listed := slices.Contains(p.run, step)
		sent := len(step.requests) > 0 && step.requests[len(step.requests)-1].Execution > p.executions[step.Run]
		switch {
		case listed && !began(step) && w.onTheWay(step):
			w.violate(PreviewHolds, "%s of %s was to run, and did not", step.Path, short(step.Run))
		case !listed && began(step) && sent && !w.inNewCase(step, p) && !w.wasGoing(step.Run, run):
			w.violate(PreviewHolds, "%s of %s was not to run, and sent a request", step.Path, short(step.Run))
		}
	}
}

// inNewCase reports whether a switch around the step has chosen anew, which no preview can foresee.
func (w *world) inNewCase(record *seenStep, p *promise) bool {
	for step := record.In(w.planOf(record.Step)); step.Parent() != nil; step = step.Parent() {
		if w.step(record.Run, record.Scope.Of(step.Parent())).turned > p.executions[record.Run] {
			return true
		}
	}
	call := w.callerOf(record.Run)
	return call != nil && w.inNewCase(call, p)
}

// wasGoing reports whether a called run was under way when its root was replayed. No preview plans such a run.
func (w *world) wasGoing(id string, root *seenRun) bool {
	known := root.promise.executions
	return known[id] > 0 && w.runs[id].Executions[known[id]-1].EndedAt.After(root.Executions[known[root.ID]].StartedAt)
}
