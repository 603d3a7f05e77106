package history

import (
	"context"
	"net/url"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// StepFilter selects steps. The zero StepFilter selects all.
type StepFilter struct {
	Extent
	Statuses []string
	// FailedItems selects one step for each item or round that failed: the one whose failure ended it.
	FailedItems bool
}

// Steps lists a run's steps in the order of its plan, and a foreach's items after it, in theirs.
func (r Reader) Steps(ctx context.Context, run *ledger.Run, filter StepFilter, paging Paging) (view.Page[view.Step], error) {
	const list = "steps"
	page, values := view.Page[view.Step]{Items: []view.Step{}}, &values{reader: r}
	start, err := decodeCursor[position](list, paging.Cursor)
	if err != nil {
		return page, err
	}
	if filter.FailedItems && len(filter.Statuses) == 0 {
		filter.Statuses = []string{view.Failed, view.Unknown}
	}
	selects := func(status string) bool { return len(filter.Statuses) == 0 || slices.Contains(filter.Statuses, status) }
	var steps *walk
	steps = &walk{
		ledger: r.Ledger, run: run, extent: filter.Extent, wanted: paging.Limit,
		troubleOnly: !selects(view.Succeeded) && !selects(view.Skipped) && !selects(view.Undone),
		visit: func(step *ledger.Step, at position) (bool, error) {
			if !selects(string(step.Shown())) || filter.FailedItems && !endedItem(step, steps.plan) {
				return true, nil
			}
			if len(page.Items) == paging.Limit || values.full() {
				return false, nil
			}
			page.Items = append(page.Items, values.step(ctx, step, at.String()))
			return true, values.err
		},
	}
	if len(filter.Statuses) > 0 {
		steps.wanted = chunkRecords
	}
	paused, err := steps.from(ctx, start)
	if paused {
		page.Next = encodeCursor(list, steps.resume)
	}
	return page, err
}

// endedItem reports whether the step failed right in a loop's body, and no edge carried on.
func endedItem(record *ledger.Step, plan *workflow.Plan) bool {
	step := record.In(plan)
	if step == nil || !record.HasFailed() || record.Handling.Absorbed {
		return false
	}
	loop := step.Parent()
	return loop != nil && loop.Kind.IsLoop() && slices.Contains(loop.Body(), step)
}

// Record reads the record of the step at a path.
func (r Reader) Record(ctx context.Context, run *ledger.Run, path string) (*ledger.Step, error) {
	step, _, err := findStep(ctx, r.Ledger, run.ID, path)
	return step, err
}

// Step shows the step at a path.
func (r Reader) Step(ctx context.Context, run *ledger.Run, path string) (view.Step, error) {
	step, err := r.Record(ctx, run, path)
	if err != nil {
		return view.Step{}, err
	}
	values := &values{reader: r}
	shown := values.step(ctx, step, path)
	return shown, values.err
}

func (v *values) step(ctx context.Context, step *ledger.Step, path string) view.Step {
	route := "/runs/" + step.Run + "/steps/" + url.PathEscape(path)
	shown := view.Step{
		Path: path, ID: step.ID, Status: string(step.Shown()), Kind: string(step.Kind),
		Input: v.show(ctx, step.Input, route+"/input"), Output: v.show(ctx, step.Output, route+"/output"),
		Error: v.failure(step.Error), Execution: max(step.Execution, step.Changed),
		StartedAt: view.At(step.StartedAt), EndedAt: view.At(step.EndedAt), Absorbed: step.Handling.Absorbed,
		Attempts: each(step.Attempts, func(a ledger.Attempt) view.Attempt {
			return view.Attempt{
				Number: a.Number, Execution: a.Execution, StartedAt: view.At(a.StartedAt), EndedAt: view.At(a.EndedAt), Error: v.failure(a.Error), Probe: a.Probe,
			}
		}),
	}
	shown.Effect, shown.Editable = v.effect(step), progress.CheckEditable(step) == nil
	mentionsKey := slices.ContainsFunc(step.Deferred, func(field ledger.Deferred) bool { return !field.Secret })
	if step.Effect.Mode.SendsKey() || mentionsKey {
		shown.Key = view.Text(step.Effect.Key)
	}
	switch {
	case step.Gate != nil && step.Status == ledger.Waiting:
		shown.WakeAt, shown.Approval = view.At(step.Gate.ExpiresAt), view.Text(step.ApprovalID())
		shown.WaitingFor = &view.WaitingFor{Kind: string(ledger.ForGate), Name: step.ID}
	case step.WaitingFor != nil:
		shown.WaitingFor = &view.WaitingFor{Kind: string(step.WaitingFor.Kind), Name: step.WaitingFor.Name}
		if step.Await != nil {
			shown.WakeAt = view.At(step.Await.ExpiresAt)
		}
	case step.Loop != nil && step.Loop.Rounds != nil && step.Status.Open():
		shown.WakeAt = view.At(step.Loop.Rounds.NextAt)
	case step.Kind == workflow.Wait:
		shown.WakeAt = view.At(step.NotBefore)
	case step.Kind.IsAction() && step.Lease == nil:
		shown.RetryAt = view.At(step.NotBefore)
	}
	if step.Call != nil {
		shown.CalledRun = view.Text(step.Call.Run)
	}
	if loop := step.Loop; loop != nil {
		shown.Counts = &view.Counts{Total: loop.Total, Succeeded: loop.Succeeded, Failed: loop.Failed}
		if !step.Status.Open() {
			shown.Counts.Cancelled = loop.Unfinished()
		} else if loop.Rounds != nil { // Its rounds are counted a page at a time.
			shown.Counts.Succeeded = max(loop.Succeeded, loop.Total-1)
		}
	}
	if step.Case != nil && step.Case.Number > 0 {
		shown.Branch = new(step.Case.Number - 1)
	}
	if step.Handling.Edge > 0 {
		shown.Edge = new(step.Handling.Edge - 1)
	}
	return shown
}

func (v *values) effect(step *ledger.Step) *view.Effect {
	if step.Effect.Mode == "" {
		return nil
	}
	state := progress.StateOf(step, v.reader.Ledger.Holds(step.Lease))
	return &view.Effect{
		Mode: string(step.Effect.Mode), State: string(state), Resolved: progress.IsResolved(step),
		Resolvable: progress.Resolvable(step),
	}
}
