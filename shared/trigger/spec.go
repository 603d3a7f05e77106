// Package trigger describes the ways, besides the API, in which a run is started.
package trigger

import (
	"encoding/json"
	"time"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec is all that the parser, the API and the stack's secrets know about one trigger.
type Spec struct {
	// Kind is the trigger's key in a workflow file, and Doc the sentence that editors show for it.
	Kind     string
	Doc      string
	Settings setting.List
	// Single is set if a workflow may have at most one.
	Single bool
	// Read checks the settings, and gives the trigger as a plan keeps it.
	Read func(Written) workflow.Trigger
	// Is reports whether a plan's trigger is of this kind.
	Is func(workflow.Trigger) bool
	// Show fills in the trigger's own fields of what the API shows.
	Show func(shown *view.WorkflowTrigger, plan *workflow.Plan, t workflow.Trigger, now time.Time)
	// Secrets, if set, names the secrets that the API function reads for the trigger.
	Secrets func(workflow.Trigger) []string
}

// Written is a trigger's settings as a file has them.
type Written interface {
	setting.Written
	// Identity reads an expression on input that tells things apart. things and example are for
	// messages: "every delivery" and "input.id".
	Identity(name, things, example string) *expression.Value
	// FromVars reads a value whose expressions see only vars, so that it is known at a deploy.
	FromVars(name string) *expression.Value
	// Condition reads an expression that gives true or false.
	Condition(name string) *expression.Value
	// Input reads the input of the trigger's runs, which must meet the workflow's schema. If it
	// is left out it is nil, and {} must.
	Input(name string) json.RawMessage
}

// Specs is a list of triggers.
type Specs []Spec

// Of gives the spec of a plan's trigger, or the zero value for one that a later release has added.
func (specs Specs) Of(t workflow.Trigger) Spec {
	for _, spec := range specs {
		if spec.Is(t) {
			return spec
		}
	}
	return Spec{}
}

// Resolve evaluates a value that FromVars gave.
func Resolve(value *expression.Value, vars map[string]any) (any, error) {
	return value.Eval(expression.Env{"vars": vars}, expression.Options{})
}
