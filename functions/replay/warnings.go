package replay

import (
	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/shared/expression"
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
	case step.Kind.IsAction() || step.Kind == workflow.Call:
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
	s.warnOfWrites(owner, edge.Steps)
}

func (s *survey) warnOfWrites(owner progress.Place, steps []*workflow.Step) {
	for _, step := range workflow.Beside(steps) {
		if step.Kind == workflow.Each {
			s.warnOfWrites(owner, step.Branches[0].Steps)
		}
		if step.Action == nil || step.Action.Undoes != "" {
			continue
		}
		everywhere(s.view, step, owner.Scope, func(place progress.Place) {
			if record := place.Record(); record.IsWrite() && record.Undone == nil && (record.Effect.Applied || record.Effect.Doubt) {
				s.preview.warn("%s is a write on the failure path of %s, and undoes nothing. Its effect stays when %s runs again.",
					s.prefix+place.Path(), s.prefix+owner.Path(), s.prefix+owner.Path())
			}
		})
	}
}
