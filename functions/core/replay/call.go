package replay

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// call surveys the called run, which is replayed in the same way as its caller.
func (s *survey) call(place progress.Place, verdict progress.Verdict) {
	record := place.Record()
	s.view.Check(s.checkCallInput(place))
	if record.Call == nil || record.Kind != workflow.Call {
		return
	}
	child, err := s.view.Ledger.Run(s.ctx, record.Call.Run)
	if s.view.Check(err); err != nil || child.Workflow != place.Step.Calls || child.Status().Open() {
		return
	}
	terms, changes := ChildTerms(place, verdict)
	inner := *s
	inner.prefix += place.Path() + "/"
	if _, err = inner.open(child, terms); err == nil {
		s.supposeCalled(&inner, place)
		_, err = inner.walk(changes)
	}
	s.view.Check(err)
}

// calledPlan is the definition that a call's child would run on.
func (s *survey) calledPlan(call progress.Place) (*workflow.Plan, error) {
	if made := call.Record().Call; made != nil && !call.Execution.Terms.Latest {
		child, err := call.Ledger.Run(s.ctx, made.Run)
		if err != nil {
			return nil, err
		}
		return call.Ledger.Plan(s.ctx, child.Last().Version)
	}
	deployed, err := s.service.Runs.Deployed(s.ctx, call.Step.Calls)
	return deployed.Plan, err
}

// ChildTerms is how a call that begins again replays its child, and with which changes.
func ChildTerms(call progress.Place, verdict progress.Verdict) (ledger.Terms, map[string]ledger.Change) {
	own := call.Execution.Terms
	terms := ledger.Terms{From: ledger.FromFailure, Latest: own.Latest, AllowRepeats: own.AllowRepeats}
	// On a failure path, what the child has done stays done.
	if verdict == progress.Start && call.Forced() && call.Step.PathOwner() == nil {
		terms.From = ledger.FromStart
	}
	changes := map[string]ledger.Change{}
	for path, change := range call.Changes() {
		if path != "" {
			changes[path] = change
		}
	}
	return terms, changes
}
