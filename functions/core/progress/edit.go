package progress

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// ErrSecretElsewhere refuses an edit that would let someone who may replay a run read its secrets.
var ErrSecretElsewhere = errors.New("the edit would send a secret to another origin")

// Edit applies a merge patch to a recorded input. It also returns the fields that are still to be
// evaluated for each attempt: those that the patch left as they were.
func (v *View) Edit(input any, deferred []ledger.Deferred, change ledger.Change) (any, []ledger.Deferred, error) {
	patch, err := v.Ledger.Tree(v.ctx, change.Patch())
	if err != nil {
		return nil, nil, err
	}
	edited := jsonvalue.MergePatch(input, patch)
	kept := slices.DeleteFunc(slices.Clone(deferred), func(field ledger.Deferred) bool {
		return !value.Same(jsonvalue.At(input, field.Path...), jsonvalue.At(edited, field.Path...))
	})
	// Whoever edits knows the secrets in the patch, so only the others need guarding.
	keepsSecret := value.Holds[*value.Secret](jsonvalue.MergePatch(input, value.Masked(patch))) ||
		slices.ContainsFunc(kept, func(field ledger.Deferred) bool { return field.Secret })
	if !keepsSecret {
		return edited, kept, nil
	}
	both, err := v.Ledger.Sealer.Reveal(v.ctx, []any{v.destinationOf(input), v.destinationOf(edited)}, &secret.Redactor{})
	if err != nil {
		return nil, nil, err
	}
	if !value.Same(originOf(jsonvalue.At(both, "0")), originOf(jsonvalue.At(both, "1"))) {
		return nil, nil, ErrSecretElsewhere
	}
	return edited, kept, nil
}

// destinationOf picks the settings that say who gets a request.
func (v *View) destinationOf(input any) map[string]any {
	destination := map[string]any{}
	for _, name := range v.Ledger.Settings.Destinations() {
		destination[name] = jsonvalue.At(input, name)
	}
	// The Host header matters because one address may serve many sites.
	headers, _ := jsonvalue.At(input, "headers").(map[string]any)
	for name, host := range headers {
		if strings.EqualFold(name, "host") {
			destination[name] = host
		}
	}
	return destination
}

// originOf leaves, of a destination's address, only the scheme and the host.
func originOf(destination any) any {
	text, _ := jsonvalue.At(destination, "url").(string)
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		return jsonvalue.With(destination, []string{"url"}, strings.ToLower(address.Scheme+"://"+address.Host))
	}
	return destination
}

// CheckEditable says why a replay takes no `edit` for the step, or returns nil.
func CheckEditable(record *ledger.Step) error {
	switch {
	case !record.HasFailed():
		return fmt.Errorf("only a failed step can be edited, and its status is %s", record.Shown())
	case !record.Kind.IsAction() && record.Kind != workflow.Call:
		return fmt.Errorf("only an action or a call has an input to edit, and this is a %s", record.Kind)
	case record.Input.IsZero():
		return errors.New("the step failed before it had an input; give the run a new input, or fix the workflow")
	}
	return nil
}
