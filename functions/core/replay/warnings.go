package replay

import (
	"context"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// rerunRead returns a step that the expressions read and that the replay runs again, or nil.
func (p *planner) rerunRead(place progress.Place, refs expression.Refs) *progress.Place {
	for _, ref := range refs.Steps {
		if read := place.To(p.view.Plan.Step(ref.ID)); read.Record().Changed == p.view.Execution.Number {
			return &read
		}
	}
	return nil
}

func (p *planner) warnOfReads(reused progress.Place) {
	step, what := reused.Step, p.prefix+reused.Path()
	refs := step.Settings.Refs()
	switch {
	case step.Kind == workflow.ForEach: // Its actions read that step through `item`.
		what = "The list of " + what
	case step.Kind.IsAction():
		refs = refs.With(step.If.Refs()).With(step.Action.Idempotency.Key.Refs())
	case step.Kind == workflow.Call || step.Kind == workflow.Set: // A `set` of a reused item passes it on to actions.
		refs = refs.With(step.If.Refs())
	default:
		return
	}
	if read := p.rerunRead(reused, refs); read != nil {
		p.preview.warn("%s is reused, but it read %s, which will run again.", what, p.prefix+read.Path())
	} else if refs.Uses("previous") && reused.PreviousChanged(reused.Record().Execution) {
		p.preview.warn("%s is reused, but it read the round before, which may change.", what)
	}
}

// warnOfPath names the writes that a step's failure path made, which stand although the step runs again.
func (p *planner) warnOfPath(owner progress.Place) {
	edge := owner.Edge()
	if edge == nil || p.aside {
		return
	}
	p.searchPath(edge.Steps, owner.Scope, search{&p.preview.Warnings, func(write progress.Place, path string) {
		switch undoes := write.Step.Action.Undoes; {
		case undoes == "":
			p.preview.warn("%s is a write on the failure path of %s, and undoes nothing. Its effect stays when %[2]s runs again.", path, p.prefix+owner.Path())
		case write.Record().InDoubt() && write.Changes()[""].Resolve == nil && p.asked[path].Resolve == nil:
			p.preview.warn("%s is in doubt, so it may have undone %s. The replay goes on as if it had not, unless you resolve it.", path, undoes)
		}
	}})
}

func (p *planner) searchPath(steps []*workflow.Step, scope ledger.Scope, writes search) {
	for _, step := range workflow.Beside(steps) {
		if step.Kind.IsLoop() {
			p.searchPath(step.Body(), scope, writes)
		} else {
			p.standing(p.view, step, scope, writes)
		}
	}
}

// warnOfNoOutput tells of a later step that reads the output of one which was resolved without any.
func (p *planner) warnOfNoOutput(resolved progress.Place, output ledger.Value) {
	if tree, err := p.view.Ledger.Tree(p.ctx, output); err != nil || tree != nil || len(p.preview.Warnings) >= listed {
		p.view.Check(err)
		return
	}
	reads := func(refs expression.Refs) bool {
		return slices.ContainsFunc(refs.Steps, func(ref expression.StepRef) bool { return ref.ID == resolved.Step.ID && ref.ReadsOutput() })
	}
	plan, reader := p.view.Plan, "the workflow's output"
	if at := slices.IndexFunc(plan.All(), func(step *workflow.Step) bool { return reads(step.Refs()) }); at >= 0 {
		reader = plan.All()[at].ID
	} else if !reads(plan.Output.Refs()) {
		return
	}
	p.preview.warn("%s is resolved as applied with no output, but %s reads its output and would get null. Give one with resolve.", p.prefix+resolved.Path(), reader)
}

// warnOfCallers names the writes that a called run's callers made on a failure path, having given it up, and sets GivenUp.
func (s *Service) warnOfCallers(ctx context.Context, run *ledger.Run, preview *Preview) error {
	var writes []string // The search must not end because the warnings are full.
	for run.Trigger.Kind == ledger.ByCall {
		call, caller := run.Trigger.Call, &ledger.Run{ID: run.Trigger.Run}
		if err := s.Ledger.Load(ctx, caller); err != nil || !caller.Exists() {
			return err
		}
		view, err := progress.Open(ctx, s.Ledger, caller)
		if err != nil {
			return err
		}
		p := &planner{service: s, ctx: ctx, view: view}
		for step := call.In(view.Plan); step != nil; step = step.Parent() {
			if owner := view.At(step, call.Scope); owner.Edge() != nil {
				p.searchPath(owner.Edge().Steps, owner.Scope, search{&writes, func(_ progress.Place, path string) {
					writes, preview.GivenUp = append(writes, path), true
					preview.warn("Run %s went on without this run, and made the write %s on the failure path of %s. That effect stays beside this replay's.",
						caller.ID, path, owner.Path())
				}})
			}
		}
		if run = caller; view.Err() != nil {
			return view.Err()
		}
	}
	return nil
}
