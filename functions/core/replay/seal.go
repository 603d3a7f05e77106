package replay

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// target finds the step that a path names, in this run or in one that it called, and its record.
// Either is nil if there is none.
func (p *planner) target(path string) (*workflow.Step, *ledger.Step) {
	for view := p.view; ; {
		own, inChild, isDeeper := strings.Cut(path, "/")
		record := view.Find(own)
		if p.view.Check(view.Err()); record == nil {
			return nil, nil
		}
		if !isDeeper {
			return record.In(view.Plan), record
		}
		if record.Call == nil {
			return nil, nil
		}
		child, err := view.Ledger.Run(p.ctx, record.Call.Run)
		if err == nil {
			view, err = progress.Open(p.ctx, view.Ledger, child)
		}
		if p.view.Check(err); err != nil {
			return nil, nil
		}
		path = inChild
	}
}

// seal encrypts what the changes give to sensitive steps and to secret fields, before any is stored.
func (p *planner) seal(changes map[string]ledger.Change) error {
	paths := slices.Sorted(maps.Keys(changes))
	p.readAhead(paths)
	for _, path := range paths {
		change := changes[path]
		step, record := p.target(path)
		if record == nil {
			continue // The check of the change will refuse it.
		}
		sensitive := step != nil && step.Action != nil && step.Action.Sensitive
		var err error
		if change.Edit != nil {
			change.Edit, change.Tagged, err = p.sealEdit(path, change.Edit, record, sensitive)
		}
		if resolution := change.Resolve; err == nil && resolution != nil && len(resolution.Output) > 0 {
			resolution.Output, resolution.Tagged, err = p.sealOutput(resolution.Output, record.Kind, sensitive)
		}
		if err != nil {
			return err
		}
		changes[path] = change
	}
	return p.view.Err()
}

func (p *planner) sealOutput(text []byte, kind workflow.Kind, sensitive bool) (sealed []byte, tagged bool, err error) {
	output, err := jsonvalue.Decode(text)
	if err != nil {
		return nil, false, err
	}
	if sealer := p.view.Ledger.Sealer; sensitive {
		output, err = sealer.SealWhole(p.ctx, output, nil)
	} else if output, err = variables.SealCredentials(p.ctx, sealer, kind, output); err == nil && kind == workflow.HTTP {
		cookies, _ := jsonvalue.At(output, "cookies").(map[string]any)
		for name, cookie := range cookies {
			cookies[name] = value.Private{Value: cookie}
		}
		output, err = sealer.SealWithin(p.ctx, output, nil)
	}
	return encode(text, output, err)
}

func (p *planner) sealEdit(path string, text []byte, record *ledger.Step, sensitive bool) (sealed []byte, tagged bool, err error) {
	patch, err := jsonvalue.Decode(text)
	if err != nil {
		return nil, false, refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q is not JSON: %w", path, err)
	}
	if plain, _ := jsonvalue.Marshal(patch); bytes.Contains(plain, []byte(secret.Mask)) {
		return nil, false, refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q holds the text %s, which only stands for a secret: "+
			"leave that field out to keep it, or give its real value", path, secret.Mask)
	}
	input, err := p.view.Ledger.Tree(p.ctx, record.Input)
	if err != nil {
		return nil, false, err
	}
	for _, field := range record.Deferred {
		if field.Secret {
			input = jsonvalue.With(input, field.Path, &value.Secret{})
		}
	}
	fields := patch.(map[string]any)
	for name, given := range fields {
		// The method decides the mode, which must be known without the key.
		if name != "method" || record.Kind != workflow.HTTP {
			fields[name] = markSecret(given, jsonvalue.At(input, name), sensitive)
		}
	}
	sealer := p.view.Ledger.Sealer
	if patch, err = sealer.SealMarked(p.ctx, fields); err == nil {
		patch, err = variables.SealCredentials(p.ctx, sealer, record.Kind, patch)
	}
	return encode(text, patch, err)
}

// markSecret marks as private the values of a patch that take the place of secrets, or all of them.
func markSecret(patch, replaced any, all bool) any {
	_, isSecret := replaced.(*value.Secret)
	fields, isObject := patch.(map[string]any)
	for name, given := range fields {
		fields[name] = markSecret(given, jsonvalue.At(replaced, name), all || isSecret)
	}
	if !isObject && patch != nil && (all || value.Holds[*value.Secret](replaced)) {
		return value.Private{Value: patch}
	}
	return patch
}

// encode leaves the text as it was given if nothing in it had to be sealed.
func encode(given []byte, tree any, err error) ([]byte, bool, error) {
	if err != nil || !value.Holds[*value.Secret](tree) {
		return given, false, err
	}
	encoded, err := value.Encode(tree)
	return encoded.JSON, true, err
}
