package variables

import (
	"context"
	"slices"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// within is the site's scope up to its innermost loop of the kind; empty if it is in none.
func (site Site) within(kind workflow.Kind) ledger.Scope {
	scope := site.Scope
	for len(scope) > 0 && site.Plan.Step(scope[len(scope)-1].Each).Kind != kind {
		scope = scope[:len(scope)-1]
	}
	return scope
}

// entry is the item that the scope ends in. It is the zero Entry after a read has failed.
func (site Site) entry(scope ledger.Scope) ledger.Entry {
	if each := site.Record(scope.Loop()); site.Err() == nil {
		if list := site.List(each); site.Err() == nil {
			return list.BySlot[scope[len(scope)-1].Slot]
		}
	}
	return ledger.Entry{}
}

func (site Site) item(ctx context.Context) (any, error) {
	scope := site.within(workflow.ForEach)
	if len(scope) == 0 {
		return nil, nil
	}
	return site.Ledger.Tree(ctx, site.entry(scope).Item(site.Run.ID))
}

// index is that of the innermost item or round.
func (site Site) index() int {
	switch depth := len(site.Scope); {
	case depth == 0:
		return 0
	case len(site.within(workflow.Repeat)) == depth:
		return site.Scope[depth-1].Slot
	}
	return site.entry(site.Scope).Index
}

// previous gives the steps of the round before, or nil in the first. Sensitive outputs stay sealed.
func (site Site) previous(ctx context.Context, refs []expression.StepRef) (any, error) {
	round := site.within(workflow.Repeat)
	repeat, index := round.Loop(), round[len(round)-1].Slot
	if index == 0 {
		return nil, nil
	}
	if slices.ContainsFunc(refs, func(ref expression.StepRef) bool { return ref.ID == "" }) {
		refs = nil
		for _, step := range workflow.Beside(site.Plan.Step(repeat.ID).Body()) {
			refs = append(refs, expression.StepRef{ID: step.ID})
		}
	}
	site.Scope, site.Reveal = repeat.Item(index-1), nil
	return site.steps(ctx, refs)
}
