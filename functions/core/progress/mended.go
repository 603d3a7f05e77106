package progress

import (
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// CloseMendedLetters closes the dead letters that the step's failure paths have filed, also in the
// runs that they called, if this replay has made the step succeed.
func (p Place) CloseMendedLetters() error {
	if p.Execution.Number == 1 || len(p.Step.OnFailure) == 0 {
		return nil
	}
	if record := p.Record(); record.Status == ledger.Succeeded && record.Execution == p.Execution.Number {
		for _, edge := range p.Step.OnFailure {
			p.closeLettersOf(edge.Steps, p.Scope)
		}
	}
	return p.Err()
}

func (v *View) closeLettersOf(steps []*workflow.Step, scope ledger.Scope) {
	for _, step := range workflow.Beside(steps) {
		switch place := v.At(step, scope); step.Kind {
		case workflow.DeadLetter:
			letter := ledger.NodeLetter(v.Run.ID, place.Record().Effect.Key)
			if v.Read(nil, letter); v.Err() == nil && letter.Open() {
				v.Check(v.Ledger.Dismiss(v.ctx, letter.ID(), ledger.ClosedByReplay))
			}
		case workflow.ForEach, workflow.Repeat:
			for each, slot := place.Record(), 0; each.Loop != nil && slot < each.Loop.Slots; slot++ {
				v.closeLettersOf(step.Body(), each.Item(slot))
			}
		case workflow.Call:
			if place.Record().Call == nil {
				continue
			}
			if called := place.Called(); called != nil {
				called.closeLettersOf(called.Plan.Steps, nil)
				v.Check(called.Err())
			}
		default:
		}
	}
}
