package replay

import (
	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/shared/workflow"
)

// rerunRead returns a step that the settings read and that the replay runs again, or nil.
func (s *survey) rerunRead(place progress.Place) *progress.Place {
	for _, ref := range place.Step.Settings.Refs().Steps {
		if read := place.To(s.view.Plan.Step(ref.ID)); read.Record().Changed == s.view.Execution.Number {
			return &read
		}
	}
	return nil
}

func (s *survey) warnOfReads(reused progress.Place) {
	if !reused.Step.Kind.IsAction() && reused.Step.Kind != workflow.Call {
		return
	}
	if read := s.rerunRead(reused); read != nil {
		s.preview.warn("%s is reused, but it read %s, which will run again.", s.prefix+reused.Path(), s.prefix+read.Path())
	}
}

// warnOfPath names the writes that a step's failure path made, which stand although the step runs again.
func (s *survey) warnOfPath(owner progress.Place) {
	edge := owner.Edge()
	if edge == nil || s.aside {
		return
	}
	for _, step := range workflow.Beside(edge.Steps) {
		place := owner.To(step)
		record := place.Record()
		stands := record.IsWrite() && record.Undone == nil && (record.Effect.Applied || record.Effect.Doubt)
		if stands && step.Action != nil && step.Action.Undoes == "" {
			s.preview.warn("%s is a write on the failure path of %s, and undoes nothing. Its effect stays when %s runs again.",
				s.prefix+place.Path(), s.prefix+owner.Path(), s.prefix+owner.Path())
		}
	}
}
