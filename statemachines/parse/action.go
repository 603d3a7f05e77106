package parse

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func (r *reader) readAction(step *workflow.Step, node yamldoc.Entry, f fields) {
	inForce := r.overlay(r.defaults, f, workflow.FromStep)
	step.Action = &workflow.Action{Retry: inForce.retry, Timeout: inForce.timeout, Origins: maps.Clone(inForce.origins)}
	if e, ok := f.get("sensitive"); ok {
		step.Action.Sensitive, _ = r.flag(e)
	}
	if e, ok := f.get("undoes"); ok {
		if step.Action.Undoes, ok = r.literal(e, "the id of an action"); ok {
			r.undoes = append(r.undoes, reference{node: e.Value, step: step})
		}
	}
	spec := r.project.options.Actions.Find(step.Kind)
	mode := spec.Mode
	if step.Kind == workflow.Uses {
		r.readUses(step, node, f)
	} else if step.Kind != "" {
		mode = r.readSettings(step, node, spec)
	}
	r.readIdempotency(step, f, mode)
}

// readSettings reads the map under an action's key, and gives the step's default mode.
func (r *reader) readSettings(step *workflow.Step, node yamldoc.Entry, spec action.Spec) workflow.Mode {
	settings, f := r.settings(node.Value, tableOf(string(spec.Kind), spec.Settings))
	at := site{step: step, role: actionSetting}
	if step.Kind == workflow.Emit {
		at.role = eventSetting
		r.refuseBareName(f)
	}
	step.Settings = r.value(settings, at)
	step.Action.Classify = r.readClassify(site{step: step, role: classifyRule}, f)
	if step.Kind == workflow.HTTP {
		step.Action.Service = r.serviceOf(f)
		r.checkAddress(node.Value, `"http"`, f, !f.lacks("service"))
	}
	w := written{r: r, node: node.Value, fields: f, settings: spec.Settings}
	if spec.Check != nil {
		spec.Check(w)
	}
	switch {
	case step.Kind == workflow.HTTP && !r.checkRequest(f):
		return unknownMode
	case spec.ModeRule != nil && w.IsExpression(spec.ModeRule.Setting):
		return workflow.ModeByMethod
	case spec.ModeRule != nil:
		return spec.ModeRule.For(settings.Value())
	case spec.ModeOf != nil:
		return spec.ModeOf(w)
	}
	return spec.Mode
}

// settings checks each setting by its form, and gives those that are evaluated before an attempt.
func (r *reader) settings(n *yamldoc.Node, t table) (*yamldoc.Node, fields) {
	f := r.fields(n, t)
	values := map[string]*yamldoc.Node{}
	for _, k := range t.keys {
		if e, ok := f.get(k.name); ok && k.form.read != nil {
			values[k.name] = k.form.read(r, e)
		}
	}
	return yamldoc.Object(n.Position, values), f
}

func (r *reader) readUses(step *workflow.Step, node yamldoc.Entry, f fields) {
	name, ok := r.literal(node, "the name of a node written in Go")
	if known := r.project.options.Nodes; ok && !slices.Contains(known, name) {
		hint := suggest.Advice(name, known)
		if len(known) == 0 {
			hint = "; this program has no nodes written in Go"
		}
		r.Errorf(node.Value.Position, "unknown node %s%s", yamldoc.Quote(name), hint)
	}
	with := yamldoc.Object(node.Value.Position, nil)
	if e, ok := f.get("with"); ok {
		with = e.Value
	}
	step.Action.Uses, step.Settings = name, r.value(with, site{step: step, role: actionSetting})
}
