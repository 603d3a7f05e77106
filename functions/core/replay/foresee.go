package replay

import (
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// suppose has the planner's expressions see the input that the replay would give the run.
func (p *planner) suppose(input value.Encoded) {
	run := *p.view.Run
	run.Input = ledger.Value{JSON: input.JSON, Tagged: input.Tagged}
	// A file that is not stored yet cannot be read.
	p.view.Run, p.view.Execution.Terms.NewInput, p.inputUnknown = &run, true, len(input.Files) > 0
}

// supposeCalled gives the planner of a called run the input that the call would have.
func (p *planner) supposeCalled(inner *planner, call progress.Place) {
	foreseen := p.foresee(call)
	if inner.inputUnknown = !foreseen.known; inner.inputUnknown {
		inner.view.Execution.Terms.NewInput = true
		return
	}
	input, err := value.Encode(foreseen.input)
	p.view.Check(err)
	// The call's own record does not tell, since the called run may never have got that input.
	differs, err := p.view.Ledger.Differs(p.ctx, inner.view.Run.Input, input)
	if p.view.Check(err); differs {
		inner.suppose(input)
	}
}

// foreseen is the input that a step would have when it begins again.
type foreseen struct {
	// input has null for the fields that rest on what is yet to run.
	input    any
	deferred []ledger.Deferred
	// known is set if all that defines the request is there, and methodKnown if the setting that the mode follows is.
	known, methodKnown bool
	// changes is set if it differs from the recorded input, or well might.
	changes bool
}

func (p *planner) foresee(place progress.Place) foreseen {
	record, step := place.Record(), place.Step
	recorded, err := place.Ledger.Tree(p.ctx, record.Input)
	p.view.Check(err)
	f := foreseen{known: true, methodKnown: true}
	f.input, f.deferred, err = p.unedited(place, func(field *expression.Field) bool {
		toCome := p.restsOnWhatIsToCome(place, field.Template.Refs())
		f.known = f.known && (!toCome || !place.DefinesRequest(step.Kind, field.Path))
		f.methodKnown = f.methodKnown && (!toCome || step.Action == nil || !slices.Equal(field.Path, []string{step.ModeSetting()}))
		return toCome
	})
	if change := place.Changes()[""]; err == nil && change.Edit != nil {
		f.input, f.deferred, err = place.Edit(f.input, f.deferred, change)
	}
	if err != nil {
		return foreseen{changes: true}
	}
	f.changes = !f.known || !value.Same(f.input, recorded)
	return f
}

// unedited is the input that a step begins again with, before any edit. Fields that are skipped come out as null.
func (p *planner) unedited(place progress.Place, skip func(*expression.Field) bool) (any, []ledger.Deferred, error) {
	switch record := place.Record(); {
	case place.KeepsInput():
		input, err := place.Ledger.Tree(p.ctx, record.Input)
		return input, record.Deferred, err
	case place.Step.Settings == nil:
		return map[string]any{}, record.Deferred, nil
	}
	return p.service.Settle.Variables.Input(p.ctx, place, skip)
}

// intent is the request that an action would make, as far as that can be known.
func (p *planner) intent(place progress.Place) progress.Intent {
	f, step := p.foresee(place), place.Step
	next := progress.Intent{Mode: step.Action.Idempotency.Mode}
	if f.methodKnown || jsonvalue.At(f.input, step.ModeSetting()) != nil {
		next.Mode = step.ModeFor(f.input)
	} else if next.Mode == workflow.ModeByMethod {
		next.Mode = place.Record().Effect.Mode
	}
	if f.known {
		next.Request = place.RequestDigest(step.Kind, f.input, f.deferred)
	}
	if key := step.Action.Idempotency.Key; key != nil && !place.KeepsBusinessKey() && !p.restsOnWhatIsToCome(place, key.Refs()) {
		if businessKey, err := p.service.Settle.Variables.BusinessKey(p.ctx, place); err == nil {
			next.BusinessKey = businessKey
		}
	}
	return next
}

func (p *planner) restsOnWhatIsToCome(place progress.Place, refs expression.Refs) bool {
	if p.rerunRead(place, refs) != nil || refs.Uses("input") && p.inputUnknown {
		return true
	}
	// The records of the round before may have been freed, with the marks of what runs again there.
	if round := workflow.Innermost(place.Step.Loops(), workflow.Repeat); refs.Uses("previous") && place.Scope[len(round.Loops())].Slot > 0 {
		return true
	}
	// An item that is known by its value cannot change, but it can move.
	each := workflow.Innermost(place.Step.Loops(), workflow.ForEach)
	return each != nil && p.relisted && (refs.Uses("index") || refs.Uses("item") && each.Foreach.Key != nil)
}
