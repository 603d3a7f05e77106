package parse

import (
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// readPlatform reads reprise.yaml into the project.
func (r *reader) readPlatform() {
	p := r.project
	if r.Root == nil {
		p.varsUnknown, p.servicesUnknown = true, true
		return
	}
	if r.Root.Kind == yamldoc.Null {
		return
	}
	f := r.fields(r.Root, platformKeys)
	r.readDefaults(f, workflow.FromPlatform)
	p.defaults, p.onError = r.defaults, r.readHandler(f)
	f = r.readEnvironments(f)
	r.readVars(f)
	r.readServices(f)
}

func (r *reader) readVars(platform fields) {
	p := r.project
	e, ok := platform.get("vars")
	if !ok {
		p.varsUnknown = !platform.lacks("vars")
		return
	}
	if e.Value.Kind != yamldoc.Map {
		r.Expected(e.Value, e.What(), "a map")
		p.varsUnknown = true
		return
	}
	for _, entry := range e.Value.Entries {
		name := entry.Key.Text
		p.vars[name] = r.data(yamldoc.Entry{Key: e.Key, Value: entry.Value})
		if text, ok := p.options.Getenv(expression.VarPrefix + name); ok {
			p.vars[name] = override(entry.Value, text)
		}
	}
}

// override reads the environment's text as JSON if it replaces a number, boolean, list or map,
// so that `vars.LIMIT > 10` works either way.
func override(declared *yamldoc.Node, text string) any {
	if declared.Kind != yamldoc.String && declared.Kind != yamldoc.Null && jsonvalue.CheckDepth([]byte(text)) == nil {
		if value, err := jsonvalue.Decode([]byte(text)); err == nil {
			return value
		}
	}
	return text
}

// defineVar reports whether a var has a value, and takes it from the environment if only that has one.
func (p *project) defineVar(name string) bool {
	if _, ok := p.vars[name]; ok {
		return true
	}
	text, ok := p.options.Getenv(expression.VarPrefix + name)
	if ok {
		p.vars[name] = text
	}
	return ok || p.varsUnknown
}
