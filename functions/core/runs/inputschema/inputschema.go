// Package inputschema checks a run's input against its workflow's JSON Schema. It stands apart
// because the library does slow work when a process starts, which the step Lambda is spared.
package inputschema

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
)

const faultsShown = 10

// Checker compiles each schema once. Its zero value is ready.
type Checker struct{ compiled sync.Map }

// Check returns a refusal that names the faults of an input, which is JSON text, or nil.
func (c *Checker) Check(plan *workflow.Plan, text []byte) error {
	schema, err := c.schema(plan)
	if err != nil {
		return fmt.Errorf("the input schema of %s: %w", plan.Name, err)
	}
	input, err := jsonvalue.Decode(text)
	if err != nil {
		return err
	}
	if number, found := jsonvalue.FindOutOfRange(input); found {
		return refusal.Coded(refusal.Invalid, refusal.InputSchema, "the input cannot be checked against the schema of %s: the number %.40s is past the limit of %d digits",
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
	return refusal.Coded(refusal.Invalid, refusal.InputSchema, "the input does not fit the schema of %s: %.2000s", plan.Name, strings.Join(faults, "; "))
}

// prune drops faults that will not be shown: a long list can have a million.
func prune(fault *jsonschema.ValidationError) {
	fault.Causes = fault.Causes[:min(len(fault.Causes), faultsShown)]
	for _, cause := range fault.Causes {
		prune(cause)
	}
}

func (c *Checker) schema(plan *workflow.Plan) (*jsonschema.Schema, error) {
	if known, found := c.compiled.Load(plan.Version()); found {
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
		c.compiled.Store(plan.Version(), schema)
	}
	return schema, err
}
