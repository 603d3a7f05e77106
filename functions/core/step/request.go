package step

import (
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// request builds the next attempt from the recorded input. A secret that cannot be had is that
// attempt's failure, and is returned as such; an error is an expression's or the store's.
func (a *actionRun) request() (request action.Request, unsendable *action.Failure, err error) {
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
	settings, err := a.fill(fields, env)
	if err == nil {
		request.Settings, err = a.unsealed(settings)
	}
	return request, nil, err
}

// errChanged stops a replay's request whose deferred fields are not those that its key was used with.
var errChanged = errors.New("the request has changed")

// fill evaluates the deferred fields into the input. Those that are not secret go on record too.
func (a *actionRun) fill(fields []*expression.Field, env expression.Env) (any, error) {
	settings, recorded, shown := a.input, a.input, false
	var defining []any
	for i, field := range fields {
		result, err := a.evalSecretly(field, a.Step.Kind, env)
		if err != nil {
			return nil, err
		}
		if a.DefinesRequest(a.Step.Kind, field.Path) {
			defining = append(defining, result)
		}
		if !a.record.Deferred[i].Secret {
			recorded, shown = jsonvalue.With(recorded, field.Path, result), true
		} else if a.Ledger.Settings[a.Step.Kind].At(field.Path).Stored {
			result = value.Private{Value: result}
		}
		settings = jsonvalue.With(settings, field.Path, result)
	}
	if err := a.noteFilled(defining); err != nil || !shown {
		return settings, err
	}
	a.input = recorded
	return settings, a.keepInput(recorded)
}

// noteFilled keeps a digest of the values of a write's deferred fields. It returns errChanged if an
// earlier execution sent others under the key.
func (a *actionRun) noteFilled(values []any) error {
	effect := &a.record.Effect
	if len(values) == 0 || !a.record.IsWrite() {
		return nil
	}
	encoded, err := variables.Encode("the input", values, limits.GatheredBytes)
	if err != nil {
		return err
	}
	digest, err := a.sealer.Digest(a.ctx, "request", encoded.JSON)
	if err != nil {
		return err
	}
	filled := hex.EncodeToString(digest[:16])
	if effect.Stands() && effect.Filled != "" && effect.Filled != filled && effect.FilledIn < a.Execution.Number {
		return errChanged
	}
	effect.Filled, effect.FilledIn = filled, a.Execution.Number
	return nil
}

// checkRequest is request for the step's `check`.
func (a *actionRun) checkRequest() (request action.Request, unsendable *action.Failure, err error) {
	settings := a.Step.Action.Idempotency
	request, env, unsendable, err := a.prepare(settings.Check.Refs(), settings.CheckClassify)
	if unsendable != nil || err != nil {
		return request, unsendable, err
	}
	request.Check, request.Mode, request.EarlierDoubt = true, workflow.ModeSafe, false
	check, err := settings.Check.Render(func(field *expression.Field) (any, error) {
		return a.evalSecretly(field, workflow.HTTP, env)
	})
	if err == nil {
		request.Settings, err = a.unsealed(check)
	}
	return request, nil, err
}

// prepare gives a request all but its settings, and loads the variables that those need.
func (a *actionRun) prepare(refs expression.Refs, rules []workflow.Rule) (action.Request, expression.Env, *action.Failure, error) {
	site, effect := variables.At(a.Place), a.record.Effect
	request := action.Request{
		Run: a.Run.ID, Workflow: a.Plan.Name, Step: a.Step, Path: a.record.Path, Slots: a.Scope.Slots(), Attempt: a.record.NextAttempt(), Cause: site.Error,
		Timeout: a.Step.Action.Timeout, Mode: effect.Mode, Key: effect.Key, KeyHeader: a.Step.Action.Idempotency.Header,
		EarlierDoubt: effect.Doubt, Redact: a.redactor.Text, Protect: a.redactor.Add,
		Warn:  func(message string) { a.record.Note(a.now(), "warn", message) },
		Trace: a.Run.TraceWithin(a.Execution, a.record.Address, a.record.NextAttempt()),
	}
	for _, rule := range rules {
		refs = refs.With(rule.If.Refs())
	}
	var err error
	if a.sealer, err = a.Ledger.Sealer.Pin(a.ctx); err != nil {
		return request, nil, nil, err
	}
	if a.service != nil {
		refs = refs.With(a.service.Refs())
	}
	secrets, unsendable := a.h.secrets(a.ctx, a.Plan.Secrets(), refs.Secrets, &a.redactor)
	if unsendable != nil {
		return request, nil, unsendable, nil
	}
	site.Reveal = func(tree any) (any, error) { return a.sealer.Reveal(a.ctx, tree, &a.redactor) }
	env, err := a.h.Variables.Env(a.ctx, site, refs)
	if err != nil {
		return request, nil, nil, err
	}
	env["secrets"] = secrets
	request.Classify = classifier(rules, env, expression.Options{Reveal: variables.Revealing(a.ctx, a.sealer, &a.redactor)})
	if a.service != nil {
		request.Service, err = a.h.serviceOf(a.service, env, &a.redactor)
	}
	return request, env, nil, err
}

// secrets fetches the secrets that are needed. It masks the workflow's others too, since a
// service may echo in one step what it was sent in another.
func (h *Handler) secrets(ctx context.Context, all, needed []string, redactor *secret.Redactor) (map[string]any, *action.Failure) {
	values := map[string]any{}
	if h.Secrets == nil { // The flow function has none, and its one action can name none.
		return values, nil
	}
	for _, name := range all {
		value, err := h.Secrets.Get(ctx, name)
		switch {
		case err == nil:
			values[name] = value
			redactor.Add(value)
		case !slices.Contains(needed, name):
		case errors.Is(err, secret.ErrMissing):
			return nil, &action.Failure{Category: failure.Auth, Message: err.Error(), Refused: true}
		default:
			return nil, &action.Failure{Category: failure.Unavailable, Message: err.Error(), Refused: true}
		}
	}
	return values, nil
}

// classifier gives what the first rule that holds makes of a response. It is nil if there are no rules.
func classifier(rules []workflow.Rule, env expression.Env, options expression.Options) func(response map[string]any) string {
	if len(rules) == 0 {
		return nil
	}
	return func(response map[string]any) string {
		env := maps.Clone(env)
		env["response"] = response
		for _, rule := range rules {
			if holds, err := rule.If.Eval(env, options); err == nil && holds == true {
				return rule.As
			}
		}
		return ""
	}
}
