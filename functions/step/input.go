package step

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/functions/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
)

// keyToCome holds the place of a field that mentions step.key, until the first attempt.
const keyToCome = "[key]"

// isSecret reports whether the mentions reach a secret or a sensitive output.
func (t turn) isSecret(refs expression.Refs) bool {
	return len(refs.Secrets) > 0 || slices.ContainsFunc(refs.Steps, func(ref expression.StepRef) bool {
		action := t.Plan.Step(ref.ID).Action
		return action != nil && action.Sensitive && ref.ReadsOutput()
	})
}

// evalFields evaluates a step's settings, and notes on its record the fields that must wait for
// each attempt.
func (t turn) evalFields(settings *expression.Value) (any, error) {
	env, err := t.h.Variables.Env(t.ctx, variables.At(t.Place), settings.Refs())
	if err != nil {
		return nil, err
	}
	record := t.Record()
	return settings.Render(func(field *expression.Field) (any, error) {
		refs := field.Template.Refs()
		if isSecret := t.isSecret(refs); isSecret || refs.Uses("step") && t.Step.Kind.IsAction() {
			if record.Deferred = append(record.Deferred, ledger.Deferred{Path: field.Path, Secret: isSecret}); isSecret {
				return secret.Mask, nil
			}
			return keyToCome, nil
		}
		return field.Template.Eval(env, expression.Options{Style: variables.StyleOf(t.Step.Kind, field)})
	})
}

// prepareInput evaluates or reads the action's input, applies a replay's edit, and records it.
func (a *doing) prepareInput(keeps bool, edit []byte) (err error) {
	if keeps {
		a.input, err = a.Ledger.Tree(a.ctx, a.record.Input)
	} else {
		a.input, err = a.evalFields(a.Step.Settings)
	}
	if err != nil || keeps && edit == nil {
		return err
	}
	if edit != nil {
		input, deferred, err := progress.Edit(a.input, a.record.Deferred, edit)
		if errors.Is(err, progress.ErrSecretElsewhere) {
			return failure.New(failure.BadRequest, "%v", err)
		} else if err != nil {
			return err
		}
		a.input, a.record.Deferred = input, deferred
		a.record.Note(a.now(), "info", "the input was edited by "+a.Execution.By)
	}
	return a.keepInput(a.input)
}

// withValueAt returns a copy of the tree with the value at the path. It shares the rest.
func withValueAt(tree any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	switch node := tree.(type) {
	case map[string]any:
		changed := maps.Clone(node)
		changed[path[0]] = withValueAt(node[path[0]], path[1:], value)
		return changed
	case []any:
		changed := slices.Clone(node)
		if at, err := strconv.Atoi(path[0]); err == nil && at < len(node) {
			changed[at] = withValueAt(node[at], path[1:], value)
		}
		return changed
	}
	return tree
}
