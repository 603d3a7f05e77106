package runs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// Schemas checks inputs against the schemas of plans. See package inputschema.
type Schemas interface {
	Check(plan *workflow.Plan, input []byte) error
}

// inputOf gives a start's input in its stored form. A message or an event has nobody to refuse it
// to, so one that does not fit the schema gives a run that fails.
func (s *Service) inputOf(ctx context.Context, plan *workflow.Plan, request Request) (input value.Encoded, unfit *failure.Error, err error) {
	kind := request.Trigger.Kind
	if kind == ledger.ByError || kind == ledger.ByOutage { // A handler must run, whatever the failed run's outputs are.
		return *request.Made, nil, nil
	}
	input, err = s.CheckInput(ctx, plan, request.Input, request.Made)
	if (kind == ledger.ByQueue || kind == ledger.ByEvent) && refusal.KindOf(err) != 0 && input.JSON != nil {
		return input, failure.New(failure.BadRequest, "%v", err), nil
	}
	return input, nil, err
}

// CheckInput returns a run's input in its stored form, or the refusal that it earns. It takes
// JSON text as it was sent, or else a value that a run has made.
func (s *Service) CheckInput(ctx context.Context, plan *workflow.Plan, text []byte, made *value.Encoded) (input value.Encoded, err error) {
	if input.JSON = text; made != nil {
		input = *made
	}
	if size := input.Size(); size > limits.RunInputBytes {
		return input, refusal.New(refusal.TooLarge, "the input takes %d bytes, over the limit of %d MiB for a run's input", size, limits.RunInputBytes>>20)
	}
	if input.JSON, err = compact(orEmptyObject(input.JSON)); err != nil || plan.Input == nil {
		return input, err
	}
	if s.Schemas == nil {
		return input, fmt.Errorf("workflow %s has an input schema, which this function cannot check", plan.Name)
	}
	if input.Tagged {
		return input, s.checkRevealed(ctx, plan, input)
	}
	return input, s.Schemas.Check(plan, input.JSON)
}

// checkRevealed checks an input by the real values of its secrets, and with each file as the API shows it.
func (s *Service) checkRevealed(ctx context.Context, plan *workflow.Plan, input value.Encoded) error {
	sealed, err := input.Tree()
	if err != nil {
		return err
	}
	check := func(tree any) error {
		text, err := jsonvalue.Marshal(value.Shown(tree, ""))
		if err != nil {
			return err
		}
		return s.Schemas.Check(plan, text)
	}
	revealed, err := s.Ledger.Sealer.Reveal(ctx, sealed, &secret.Redactor{})
	if err == nil {
		err = check(revealed)
	}
	if refusal.KindOf(err) == 0 {
		return err
	}
	// The refusal could quote a secret, so it is that of the masked input.
	return cmp.Or(check(sealed), refusal.Coded(refusal.Invalid, refusal.InputSchema, "a value that holds a secret does not fit the input schema of %s", plan.Name))
}

func orEmptyObject(text []byte) []byte {
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); len(bytes.TrimSpace(text)) == 0 {
		return []byte("{}")
	}
	return text
}

func compact(text []byte) ([]byte, error) {
	if err := jsonvalue.CheckDepth(text); err != nil {
		return nil, refusal.New(refusal.Malformed, "the input's %w", err)
	}
	if !utf8.Valid(text) {
		return nil, refusal.New(refusal.Malformed, "the input is not JSON: it is not encoded as UTF-8")
	}
	var compact bytes.Buffer
	if json.Compact(&compact, text) != nil {
		return nil, notJSON(text)
	}
	return compact.Bytes(), nil
}

func notJSON(text []byte) error {
	err := json.Unmarshal(text, &json.RawMessage{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return refusal.New(refusal.Malformed, "the input is not JSON: %w, at byte %d", err, syntax.Offset)
	}
	return refusal.New(refusal.Malformed, "the input is not JSON: %w", err)
}
