package step

import (
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/functions/variables"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// request builds the next attempt from the recorded input. A secret that cannot be had is that
// attempt's failure, and is returned as such; an error is an expression's or the store's.
func (a *doing) request() (request action.Request, unsendable *action.Failure, err error) {
	if a.input == nil {
		if a.input, err = a.Ledger.Tree(a.ctx, a.record.Input); err != nil {
			return request, nil, err
		}
	}
	fields, refs := make([]*expression.Field, len(a.record.Deferred)), expression.Refs{}
	for i, deferred := range a.record.Deferred {
		all := a.Step.Settings.Fields()
		fields[i] = all[slices.IndexFunc(all, func(field *expression.Field) bool { return slices.Equal(field.Path, deferred.Path) })]
		refs = refs.With(fields[i].Template.Refs())
	}
	request, env, unsendable, err := a.prepare(refs, a.Step.Action.Classify)
	if unsendable != nil || err != nil {
		return request, unsendable, err
	}
	request.Settings = a.input
	shown := false
	for i, field := range fields {
		value, err := a.evalSecretly(field, a.Step.Kind, env)
		if err != nil {
			return request, nil, err
		}
		request.Settings = withValueAt(request.Settings, field.Path, value)
		if !a.record.Deferred[i].Secret {
			a.input, shown = withValueAt(a.input, field.Path, value), true
		}
	}
	if shown {
		err = a.keepInput(a.input)
	}
	return request, nil, err
}

// checkRequest is request for the step's `check`.
func (a *doing) checkRequest() (request action.Request, unsendable *action.Failure, err error) {
	settings := a.Step.Action.Idempotency
	request, env, unsendable, err := a.prepare(settings.Check.Refs(), settings.CheckClassify)
	if unsendable != nil || err != nil {
		return request, unsendable, err
	}
	request.Check, request.Mode, request.EarlierDoubt = true, workflow.ModeSafe, false
	request.Settings, err = settings.Check.Render(func(field *expression.Field) (any, error) {
		return a.evalSecretly(field, workflow.HTTP, env)
	})
	return request, nil, err
}

// prepare gives a request all but its settings, and loads the variables that those need.
func (a *doing) prepare(refs expression.Refs, rules []workflow.Rule) (action.Request, expression.Env, *action.Failure, error) {
	site, effect := variables.At(a.Place), a.record.Effect
	request := action.Request{
		Run: a.Run.ID, Workflow: a.Plan.Name, Step: a.Step, Path: a.record.Path, Attempt: len(a.record.Attempts) + 1, Cause: site.Error,
		Timeout: a.Step.Action.Timeout, Mode: effect.Mode, Key: effect.Key, KeyHeader: a.Step.Action.Idempotency.Header,
		EarlierDoubt: effect.Doubt, Redact: a.redactor.Text, RedactValue: a.redactor.Value,
	}
	for _, rule := range rules {
		refs = refs.With(rule.If.Refs())
	}
	// Asked for now, so that no success is lost for want of the key to seal it with.
	if a.Step.Action.Sensitive {
		if _, err := a.sealer(); err != nil {
			return request, nil, nil, err
		}
	}
	secrets, unsendable := a.secrets(refs.Secrets)
	if unsendable != nil {
		return request, nil, unsendable, nil
	}
	site.Unseal = a.unseal
	env, err := a.h.Variables.Env(a.ctx, site, refs)
	if err != nil {
		return request, nil, nil, err
	}
	env["secrets"] = secrets
	if len(rules) > 0 {
		request.Classify = func(response map[string]any) string { return classify(rules, env, response) }
	}
	return request, env, nil, nil
}

// secrets fetches the secrets that are needed. It masks the workflow's others too, since a
// service may echo in one step what it was sent in another.
func (a *doing) secrets(needed []string) (map[string]any, *action.Failure) {
	values := map[string]any{}
	for _, name := range a.Plan.Secrets() {
		value, err := a.h.Secrets.Get(a.ctx, name)
		switch {
		case err == nil:
			values[name] = value
			a.redactor.Add(value)
		case !slices.Contains(needed, name):
		case errors.Is(err, secret.ErrMissing):
			return nil, &action.Failure{Category: failure.Auth, Message: err.Error(), Refused: true}
		default:
			return nil, &action.Failure{Category: failure.Unavailable, Message: err.Error(), Refused: true}
		}
	}
	return values, nil
}

func classify(rules []workflow.Rule, env expression.Env, response map[string]any) string {
	env = maps.Clone(env)
	env["response"] = response
	for _, rule := range rules {
		if holds, err := rule.If.Eval(env, expression.Options{}); err == nil && holds == true {
			return rule.As
		}
	}
	return ""
}
