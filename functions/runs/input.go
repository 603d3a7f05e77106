package runs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/reprise/reprise/functions/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
)

// Schemas checks inputs against the schemas of plans. See package inputschema.
type Schemas interface {
	Check(plan *workflow.Plan, input []byte) error
}

// CheckInput returns a run's input as compact JSON, or the refusal that it earns.
func (s *Service) CheckInput(plan *workflow.Plan, text []byte) ([]byte, error) {
	if len(text) > limits.RunInputBytes {
		return nil, refusal.New(refusal.TooLarge, "the input takes %d bytes, over the limit of %d MiB for a run's input", len(text), limits.RunInputBytes>>20)
	}
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}")
	}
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
	if plan.Input == nil {
		return compact.Bytes(), nil
	}
	if s.Schemas == nil {
		return nil, fmt.Errorf("workflow %s has an input schema, which this function cannot check", plan.Name)
	}
	return compact.Bytes(), s.Schemas.Check(plan, compact.Bytes())
}

func notJSON(text []byte) error {
	err := json.Unmarshal(text, &json.RawMessage{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return refusal.New(refusal.Malformed, "the input is not JSON: %w, at byte %d", err, syntax.Offset)
	}
	return refusal.New(refusal.Malformed, "the input is not JSON: %w", err)
}
