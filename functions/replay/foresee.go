package replay

import (
	"reflect"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/functions/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
)

// suppose has the survey's expressions see the input that the replay would give the run.
func (s *survey) suppose(input []byte) {
	run := *s.view.Run
	run.Input = ledger.Value{JSON: input}
	s.view.Run, s.view.Execution.Terms.NewInput = &run, true
}

// supposeCalled is suppose for the survey of a call's child.
func (s *survey) supposeCalled(inner *survey, call progress.Place) {
	input, changes := s.foresee(call)
	if inner.inputUnknown = changes && input == nil; changes {
		text, err := jsonvalue.Marshal(input)
		s.view.Check(err)
		inner.suppose(text)
	}
}

// requestChanges reports whether a step's input would, or well might, differ from the recorded one.
func (s *survey) requestChanges(place progress.Place) bool {
	if place.KeepsInput() && place.Changes()[""].Edit == nil {
		return false
	}
	var before *expression.Value
	if step := s.recorded.Step(place.Step.ID); step != nil {
		before = step.Settings
	}
	// Fields that are evaluated for each attempt are not on record, so only their text can be compared.
	if len(place.Record().Deferred) > 0 && !reflect.DeepEqual(before.Source(), place.Step.Settings.Source()) {
		return true
	}
	_, changes := s.foresee(place)
	return changes
}

// keyMoves reports whether the definition has changed how a write, whose effect may stand, is
// known: by its business key, or by the header that carries its key. Nothing would know it again.
func (s *survey) keyMoves(place progress.Place, effect ledger.Effect) bool {
	record := place.Record()
	if !record.IsWrite() || !effect.Doubt && !effect.Applied {
		return false
	}
	sentIn := record.Execution
	if n := len(record.Attempts); n > 0 {
		sentIn = record.Attempts[n-1].Execution
	}
	if sentIn > len(place.Run.Executions) {
		return false // Another replay has begun since the run was read, so this one will not.
	}
	plan, err := place.Ledger.Plan(s.ctx, place.Run.Executions[sentIn-1].Version)
	if s.view.Check(err); err != nil {
		return false
	}
	sent := plan.Step(place.Step.ID)
	if sent == nil || sent.Action == nil {
		return false
	}
	was, is := sent.Action.Idempotency, place.Step.Action.Idempotency
	sendsNothing := effect.Applied && effect.Claim != ""
	return !reflect.DeepEqual(was.Key.Source(), is.Key.Source()) || !sendsNothing && !strings.EqualFold(was.Header, is.Header)
}

// foresee gives the input that a step would have when it begins again, and whether that is a
// change. The input is nil if it cannot be known yet, which counts as a change.
func (s *survey) foresee(place progress.Place) (input any, changes bool) {
	recorded, err := place.Ledger.Tree(s.ctx, place.Record().Input)
	s.view.Check(err)
	switch {
	case place.KeepsInput():
		input = recorded
	case s.restsOnWhatIsToCome(place):
		return nil, true
	case place.Step.Settings == nil:
		input = map[string]any{}
	default:
		input, err = s.evaluate(place, recorded)
	}
	if edit := place.Changes()[""].Edit; err == nil && edit != nil {
		input, _, err = progress.Edit(input, nil, edit)
	}
	if err != nil {
		return nil, true
	}
	return input, !progress.SameJSON(input, recorded)
}

func (s *survey) restsOnWhatIsToCome(place progress.Place) bool {
	refs, loops := place.Step.Settings.Refs(), place.Step.Loops()
	if s.rerunRead(place, refs) != nil || refs.Uses("input") && s.inputUnknown {
		return true
	}
	if len(loops) == 0 {
		return false
	}
	// An item that is known by its value cannot change, but it can move.
	each := place.To(loops[len(loops)-1])
	exposed := refs.Uses("index") || refs.Uses("item") && each.Step.Foreach.Key != nil
	return exposed && s.relisted
}

func (s *survey) evaluate(place progress.Place, recorded any) (any, error) {
	settings := place.Step.Settings
	env, err := s.service.Settle.Variables.Env(s.ctx, variables.At(place), settings.Refs())
	if err != nil {
		return nil, err
	}
	return settings.Render(func(field *expression.Field) (any, error) {
		if slices.ContainsFunc(place.Record().Deferred, func(d ledger.Deferred) bool { return slices.Equal(d.Path, field.Path) }) {
			return progress.ValueAt(recorded, field.Path), nil
		}
		return field.Template.Eval(env, expression.Options{Style: variables.StyleOf(place.Step.Kind, field)})
	})
}
