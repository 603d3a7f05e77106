package replay

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// call plans the called run, which is replayed in the same way as its caller.
func (p *planner) call(place progress.Place, verdict progress.Verdict) {
	record := place.Record()
	p.view.Check(p.checkCallInput(place))
	if record.Call == nil || record.Kind != workflow.Call {
		return
	}
	child, err := p.view.Ledger.Run(p.ctx, record.Call.Run)
	if p.view.Check(err); err != nil {
		return
	}
	if !p.aside {
		p.preview.Called = append(p.preview.Called, child)
	}
	if child.Workflow != place.Step.Calls || child.Status().Open() {
		return
	}
	terms, changes := ChildTerms(place, verdict)
	inner := *p
	inner.prefix += place.Path() + "/"
	if _, err = inner.open(child, terms); err == nil {
		p.supposeCalled(&inner, place)
		_, err = inner.walk(changes)
	}
	p.view.Check(err)
}

// calledPlan is the definition that a call's child would run on.
func (p *planner) calledPlan(call progress.Place) (*workflow.Plan, error) {
	if made := call.Record().Call; made != nil && !call.Execution.Terms.Latest {
		child, err := call.Ledger.Run(p.ctx, made.Run)
		if err != nil {
			return nil, err
		}
		return call.Ledger.Plan(p.ctx, child.Last().Version)
	}
	deployed, err := p.service.Runs.Deployed(p.ctx, call.Step.Calls)
	return deployed.Plan, err
}

// ChildTerms is how a call that begins again replays its child, and with which changes.
func ChildTerms(call progress.Place, verdict progress.Verdict) (ledger.Terms, map[string]ledger.Change) {
	own := call.Execution.Terms
	terms := ledger.Terms{From: ledger.FromFailure, Latest: own.Latest, AllowRepeats: own.AllowRepeats, SpareDismissed: own.SpareDismissed}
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
