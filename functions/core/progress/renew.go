package progress

import (
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// IsLogin reports whether the step is safe and sensitive, and has succeeded. Its output may be a
// token that has expired, so a replay renews it for the steps that read it.
func (p Place) IsLogin() bool {
	if p.Step.Action == nil || !p.Step.Action.Sensitive {
		return false
	}
	record := p.Record()
	return record.Status == ledger.Succeeded && record.Effect.Mode == workflow.ModeSafe && record.Undone == nil
}

func (v *View) renews(step *workflow.Step) bool {
	return slices.Contains(v.Execution.Terms.Renew, step.ID) && step.Action != nil
}

// holdsRenewal reports whether the step is, or holds outside any loop, a login that is renewed.
func (v *View) holdsRenewal(step *workflow.Step) bool {
	return len(v.Execution.Terms.Renew) > 0 && slices.ContainsFunc(workflow.Beside([]*workflow.Step{step}), func(inner *workflow.Step) bool {
		return v.renews(inner) && len(inner.Loops()) == 0
	})
}

// OnlyRenews reports whether the step begins again for no other reason than that a login, which
// it is or holds, is renewed. That gives the steps after it no cause to be evaluated anew.
func (p Place) OnlyRenews() bool {
	switch record := p.Record(); {
	case !record.Exists() || record.Execution >= p.Execution.Number:
		return false
	case record.Status != ledger.Succeeded: // It may be a renewal that failed.
		return record.Changed < record.Execution && !p.Forced()
	case len(p.Execution.Terms.Renew) == 0:
		return false
	}
	without, execution := *p.View, *p.Execution
	without.Execution, execution.Terms.Renew = &execution, nil
	return without.At(p.Step, p.Scope).Verdict() == Done
}
