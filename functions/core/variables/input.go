package variables

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// keyToCome holds the place of a field that mentions step.key, until the first attempt.
const keyToCome = "[key]"

func isSensitive(step *workflow.Step) bool { return step.Action != nil && step.Action.Sensitive }

// NamesSecret reports whether the expressions read a secret or a sensitive output.
func NamesSecret(plan *workflow.Plan, refs expression.Refs) bool {
	return len(refs.Secrets) > 0 || slices.ContainsFunc(refs.Steps, func(ref expression.StepRef) bool {
		return isSensitive(plan.Step(ref.ID)) && ref.ReadsOutput()
	})
}

// Input evaluates a step's settings as they are recorded, and lists the fields of an action that
// must wait for each attempt. Fields for which skip, if given, is true come out as null.
func (s Source) Input(ctx context.Context, place progress.Place, skip func(*expression.Field) bool) (input any, deferred []ledger.Deferred, err error) {
	step := place.Step
	env, err := s.Env(ctx, At(place), step.Settings.Refs())
	if err != nil {
		return nil, nil, err
	}
	input, err = step.Settings.Render(func(field *expression.Field) (any, error) {
		refs, isAction := field.Template.Refs(), step.Kind.IsAction()
		switch {
		case NamesSecret(place.Plan, refs):
		case isAction && refs.Uses("step") && !isCredential(step.Kind, field.Path):
			deferred = append(deferred, ledger.Deferred{Path: field.Path})
			return keyToCome, nil
		case isAction && refs.Uses("step"):
		case skip != nil && skip(field):
			return nil, nil
		default:
			result, err := field.Template.Eval(env, OptionsFor(place.Ledger.Settings, step.Kind, field))
			if !isAction || !errors.Is(err, expression.ErrSecret) {
				return result, err
			}
		}
		deferred = append(deferred, ledger.Deferred{Path: field.Path, Secret: true})
		return secret.Mask, nil
	})
	if err == nil {
		input, err = SealCredentials(ctx, place.Ledger.Sealer, step.Kind, input)
	}
	return input, deferred, err
}

// Revealing gives the Reveal of expressions that may compute with secrets. The redactor learns those that they see.
func Revealing(ctx context.Context, sealer secret.Sealer, mask *secret.Redactor) func(expression.Env) (expression.Env, error) {
	return func(env expression.Env) (expression.Env, error) {
		revealed, err := sealer.Reveal(ctx, map[string]any(env), mask)
		opened, _ := revealed.(map[string]any)
		return opened, err
	}
}
