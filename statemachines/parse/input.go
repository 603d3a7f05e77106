package parse

import (
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

const inputURL = "workflow:///input"

// readInput compiles the workflow's input schema. It returns nil if there is no sound one.
func (r *reader) readInput(f fields) *jsonschema.Schema {
	e, ok := f.get("input")
	if !ok {
		return nil
	}
	if e.Value.Kind != yamldoc.Map && e.Value.Kind != yamldoc.Bool {
		r.Expected(e.Value, e.What(), "a JSON Schema, such as {type: object}")
		return nil
	}
	if !r.checkData(e.Value) {
		return nil
	}
	r.checkKeywords(e.Value)
	compiler := jsonschema.NewCompiler()
	// The default loader reads files. One that knows no scheme reads nothing.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	var compiled *jsonschema.Schema
	err := compiler.AddResource(inputURL, e.Value.Value())
	if err == nil {
		compiled, err = compiler.Compile(inputURL)
	}
	if err == nil {
		r.plan.Input, err = jsonvalue.Marshal(e.Value.Value())
	}
	if err != nil {
		r.reportSchema(e.Value, err)
		return nil
	}
	return compiled
}

func (r *reader) reportSchema(n *yamldoc.Node, err error) {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		faults := faultsOf(invalid.Err)
		for _, fault := range faults {
			r.Errorf(n.At(fault.InstanceLocation).Position, "invalid input schema: %s", fault.ErrorKind.LocalizedString(inEnglish))
		}
		if len(faults) > 0 {
			return
		}
	}
	if remote, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		r.Errorf(n.Position, `the input schema refers to %s, and nothing is fetched: copy that part under "$defs"`,
			yamldoc.Quote(strings.TrimPrefix(remote.URL, "workflow:///")))
		return
	}
	r.Errorf(n.Position, "invalid input schema: %s", strings.ReplaceAll(err.Error(), inputURL, ""))
}

var inEnglish = message.NewPrinter(language.English)

// mismatch says where and how a value fails a schema, or gives "".
func mismatch(input *jsonschema.Schema, n *yamldoc.Node) (yamldoc.Position, string) {
	if input == nil {
		return n.Position, ""
	}
	faults := faultsOf(input.Validate(n.Value()))
	if len(faults) == 0 {
		return n.Position, ""
	}
	return n.At(faults[0].InstanceLocation).Position, faults[0].ErrorKind.LocalizedString(inEnglish)
}

// faultsOf gives the first cause found at each place in the value.
func faultsOf(err error) []*jsonschema.ValidationError {
	var faults []*jsonschema.ValidationError
	seen := map[string]bool{}
	var collect func(*jsonschema.ValidationError)
	collect = func(fault *jsonschema.ValidationError) {
		if place := strings.Join(fault.InstanceLocation, "/"); len(fault.Causes) == 0 && !seen[place] {
			seen[place], faults = true, append(faults, fault)
		}
		for _, cause := range fault.Causes {
			collect(cause)
		}
	}
	if root, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		collect(root)
	}
	return faults
}
