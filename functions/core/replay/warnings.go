package replay

import (
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// rerunRead returns a step among the mentions that the replay runs again, or nil.
func (s *survey) rerunRead(place progress.Place, refs expression.Refs) *progress.Place {
	for _, ref := range refs.Steps {
		if read := place.To(s.view.Plan.Step(ref.ID)); read.Record().Changed == s.view.Execution.Number {
			return &read
		}
	}
	return nil
}

func (s *survey) warnOfReads(reused progress.Place) {
	step, what := reused.Step, s.prefix+reused.Path()
	refs := step.Settings.Refs()
	switch {
	case step.Kind == workflow.Each: // Its actions read that step through `item`.
		what = "The list of " + what
	case step.Kind.IsAction():
		refs = refs.With(step.If.Refs()).With(step.Action.Idempotency.Key.Refs())
	case step.Kind == workflow.Call || step.Kind == workflow.Set: // A `set` of a reused item passes it on to actions.
		refs = refs.With(step.If.Refs())
	default:
		return
	}
	if read := s.rerunRead(reused, refs); read != nil {
		s.preview.warn("%s is reused, but it read %s, which will run again.", what, s.prefix+read.Path())
	}
}

// warnOfPath names the writes that a step's failure path made, which stand although the step runs again.
func (s *survey) warnOfPath(owner progress.Place) {
	edge := owner.Edge()
	if edge == nil || s.aside {
		return
	}
	s.searchPath(edge.Steps, owner.Scope, search{&s.preview.Warnings, func(write progress.Place, path string) {
		switch undoes := write.Step.Action.Undoes; {
		case undoes == "":
			s.preview.warn("%s is a write on the failure path of %s, and undoes nothing. Its effect stays when %[2]s runs again.", path, s.prefix+owner.Path())
		case write.Record().InDoubt() && write.Changes()[""].Resolve == nil && s.asked[path].Resolve == nil:
			s.preview.warn("%s is in doubt, so it may have undone %s. The replay goes on as if it had not, unless you resolve it.", path, undoes)
		}
	}})
}

func (s *survey) searchPath(steps []*workflow.Step, scope ledger.Scope, writes search) {
	for _, step := range workflow.Beside(steps) {
		if step.Kind == workflow.Each {
			s.searchPath(step.Branches[0].Steps, scope, writes)
		} else {
			s.standing(s.view, step, scope, writes)
		}
	}
}

// warnOfNoOutput tells of a later step that reads the output of one which was resolved without any.
func (s *survey) warnOfNoOutput(resolved progress.Place, output ledger.Value) {
	if tree, err := s.view.Ledger.Tree(s.ctx, output); err != nil || tree != nil || len(s.preview.Warnings) >= listed {
		s.view.Check(err)
		return
	}
	reads := func(refs expression.Refs) bool {
		return slices.ContainsFunc(refs.Steps, func(ref expression.StepRef) bool { return ref.ID == resolved.Step.ID && ref.ReadsOutput() })
	}
	plan, reader := s.view.Plan, "the workflow's output"
	if at := slices.IndexFunc(plan.All(), func(step *workflow.Step) bool { return reads(step.Refs()) }); at >= 0 {
		reader = plan.All()[at].ID
	} else if !reads(plan.Output.Refs()) {
		return
	}
	s.preview.warn("%s is resolved as applied with no output, but %s reads its output and would get null. Give one with resolve.", s.prefix+resolved.Path(), reader)
}
