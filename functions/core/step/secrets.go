package step

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// shortestMade is the least length of a text made from a secret that is masked in echoes.
const shortestMade = 4

// evalSecretly evaluates a field that may hold secrets, and masks whatever it makes of them.
func (a *actionRun) evalSecretly(field *expression.Field, kind workflow.Kind, env expression.Env) (any, error) {
	options := variables.OptionsFor(a.Ledger.Settings, kind, field)
	options.Seed = a.record.Effect.Key + "/" + strings.Join(field.Path, "/") // So that uuid() is the same in each attempt.
	opens := options.Reveal == nil
	if opens {
		options.Reveal = variables.Revealing(a.ctx, a.sealer, &a.redactor)
	}
	options.Observe = func(refs expression.Refs, result any, revealed bool) {
		text, _ := result.(string)
		if variables.NamesSecret(a.Plan, refs) {
			a.redactor.AddParts(result, shortestMade)
		} else if revealed && opens && a.redactor.Text(text) == text { // Otherwise the secret in it is masked already.
			a.redactor.AddParts(result, secret.ShortestCredential)
		}
	}
	result, err := field.Template.Eval(env, options)
	if fault := variables.Fault(err, ""); fault != nil && variables.NamesSecret(a.Plan, field.Template.Refs()) {
		fault.Message = untold(field)
		return nil, fault
	}
	if text, isText := result.(string); isText && !opens {
		return a.redactor.Text(text), err // People read this field, even if it names the secret itself.
	}
	return result, err
}

// untold names only the place of a failure, since the cause could quote any part of a secret.
func untold(field *expression.Field) string {
	return fmt.Sprintf("%s gives no value that can be sent; the cause is left out, since it may hold a secret", field.Template.Source())
}

// unsealed gives settings as a node takes them: with real values, and with files in memory, so
// that no read of the store can fail once the attempt is on record.
func (a *actionRun) unsealed(settings any) (_ any, err error) {
	name := a.Ledger.Settings[a.Step.Kind].Stored()
	var stored any
	if name != "" {
		stored, settings = jsonvalue.At(settings, name), jsonvalue.With(settings, []string{name}, nil)
	}
	if settings, err = a.sealer.Open(a.ctx, settings, &a.redactor); err == nil {
		settings, err = value.Loaded(a.ctx, settings)
	}
	if err != nil || name == "" {
		return settings, err
	}
	stored, err = a.sealer.SealWithin(a.ctx, stored, &a.redactor)
	return jsonvalue.With(settings, []string{name}, stored), err
}

// sealOutput gives a node's output in its stored form: sealed where it holds a secret, or whole if the step is sensitive.
func (a *actionRun) sealOutput(output any) (value.Encoded, error) {
	if !a.Step.Action.Sensitive {
		sealed, err := a.sealer.SealWithin(a.ctx, output, &a.redactor)
		if err != nil {
			return value.Encoded{}, err
		}
		return variables.Encode("the output", sealed, limits.OutputBytes)
	}
	output = value.Unmarked(output)
	if _, err := variables.Encode("the output", output, limits.OutputBytes); err != nil {
		return value.Encoded{}, err
	}
	sealed, err := a.sealer.SealWhole(a.ctx, output, &a.redactor)
	if err != nil {
		return value.Encoded{}, err
	}
	return value.Encode(sealed)
}

// store keeps what sealOutput gave.
func (a *actionRun) store(output value.Encoded) (ledger.Value, error) {
	kept, err := a.Ledger.KeepEncoded(a.ctx, a.Run.ID, output)
	kept.Sealed = a.Step.Action.Sensitive
	return kept, err
}

// keepResolved keeps the output that someone gave, sealed as the step's own would be.
func (a *actionRun) keepResolved(resolution *ledger.Resolution) (ledger.Value, error) {
	tree, err := a.Ledger.Tree(a.ctx, resolution.Value())
	if err != nil {
		return ledger.Value{}, err
	}
	a.sealer = a.Ledger.Sealer
	_, _ = a.h.secrets(a.ctx, a.Plan.Secrets(), nil, &a.redactor) // None is needed, so none can be missing.
	output, err := a.sealOutput(tree)
	if err != nil {
		return ledger.Value{}, err
	}
	return a.store(output)
}
