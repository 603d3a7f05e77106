package parse

import (
	"encoding/json"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func (r *reader) readTriggers(workflowFields fields, input *jsonschema.Schema) {
	triggers, ok := workflowFields.get("triggers")
	if !ok {
		return
	}
	if triggers.Value.Kind != yamldoc.List {
		r.list(triggers)
		return
	}
	first := map[string]*yamldoc.Node{}
	for _, n := range triggers.Value.Items {
		f := r.fields(n, r.project.grammar.trigger)
		if len(f.entries) != 1 && len(f.unknown) == 0 {
			r.Errorf(n.Position, "a trigger has exactly one of %s", allOf(r.project.grammar.trigger.names()))
		}
		for _, spec := range r.project.options.Triggers {
			e, ok := f.get(spec.Kind)
			if !ok {
				continue
			}
			if earlier := first[spec.Kind]; earlier == nil {
				first[spec.Kind] = e.Key
			} else if spec.Single {
				r.Errorf(e.Key.Position, "a workflow has at most one %s, and there is one on line %d", spec.Kind, earlier.Line)
			}
			settings := written{r: r, node: e.Value, fields: r.fields(e.Value, tableOf(spec.Kind, spec.Settings)), settings: spec.Settings}
			r.plan.Triggers = append(r.plan.Triggers, spec.Read(writtenTrigger{written: settings, kind: spec.Kind, input: input}))
		}
	}
}

// allOf lists two names or more, as in `"a", "b" and "c"`.
func allOf(names []string) string {
	last := len(names) - 1
	return `"` + strings.Join(names[:last], `", "`) + `" and "` + names[last] + `"`
}

// writtenTrigger implements trigger.Written.
type writtenTrigger struct {
	written
	kind string
	// input is the workflow's schema, if it has a sound one.
	input *jsonschema.Schema
}

func (w writtenTrigger) Identity(name, things, example string) *expression.Value {
	if e, ok := w.fields.get(name); ok {
		return w.r.value(w.r.varying(e, things, example), site{role: delivery})
	}
	return nil
}

func (w writtenTrigger) FromVars(name string) *expression.Value {
	if e, ok := w.fields.get(name); ok {
		return w.r.value(e.Value, site{role: deployed})
	}
	return nil
}

func (w writtenTrigger) Condition(name string) *expression.Value {
	if e, ok := w.fields.get(name); ok {
		return w.r.condition(e, site{role: delivery})
	}
	return nil
}

func (w writtenTrigger) Input(name string) json.RawMessage {
	e, ok := w.fields.get(name)
	if !ok {
		if _, fault := mismatch(w.input, yamldoc.Object(w.node.Position, nil)); fault != "" && w.Understood() {
			w.Errorf("", "this %s has no %q, and {} does not meet the workflow's input schema: %s", w.kind, name, fault)
		}
		return nil
	}
	input, err := jsonvalue.Marshal(w.r.data(e))
	if err != nil {
		w.Errorf(name, "%v", err)
	}
	if at, fault := mismatch(w.input, e.Value); fault != "" {
		w.r.Errorf(at, "this input does not meet the workflow's input schema: %s", fault)
	}
	return input
}
