package runs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise/functions/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
)

const faultsShown = 10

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
	return compact.Bytes(), s.validate(plan, compact.Bytes())
}

func notJSON(text []byte) error {
	err := json.Unmarshal(text, &json.RawMessage{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return refusal.New(refusal.Malformed, "the input is not JSON: %w, at byte %d", err, syntax.Offset)
	}
	return refusal.New(refusal.Malformed, "the input is not JSON: %w", err)
}

func (s *Service) validate(plan *workflow.Plan, text []byte) error {
	schema, err := s.schema(plan)
	if err != nil {
		return fmt.Errorf("the input schema of %s: %w", plan.Name, err)
	}
	input, err := jsonvalue.Decode(text)
	if err != nil {
		return err
	}
	if number, found := jsonvalue.FindOutOfRange(input); found {
		return refusal.New(refusal.Invalid, "the input cannot be checked against the schema of %s: the number %.40s is past the limit of %d digits",
			plan.Name, number, limits.NumberDigits)
	}
	err = schema.Validate(input)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	prune(invalid)
	// The library's first line names the schema's address; one line for each fault follows.
	faults := strings.Split(invalid.Error(), "\n")[1:]
	faults = faults[:min(len(faults), faultsShown)]
	for i, fault := range faults {
		faults[i] = strings.TrimPrefix(strings.TrimLeft(fault, " -"), "at '': ")
	}
	return refusal.New(refusal.Invalid, "the input does not fit the schema of %s: %.2000s", plan.Name, strings.Join(faults, "; "))
}

// prune drops faults that will not be shown: a long list can have a million.
func prune(fault *jsonschema.ValidationError) {
	fault.Causes = fault.Causes[:min(len(fault.Causes), faultsShown)]
	for _, cause := range fault.Causes {
		prune(cause)
	}
}

func (s *Service) schema(plan *workflow.Plan) (*jsonschema.Schema, error) {
	if known, found := s.schemas.Load(plan.Version()); found {
		return known.(*jsonschema.Schema), nil
	}
	document, err := jsonvalue.Decode(plan.Input)
	if err != nil {
		return nil, err
	}
	const address = "reprise:///input"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(address)
	if err == nil {
		s.schemas.Store(plan.Version(), schema)
	}
	return schema, err
}
