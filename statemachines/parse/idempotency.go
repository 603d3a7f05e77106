package parse

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

const (
	defaultKeyHeader = "Idempotency-Key"
	defaultKeyWindow = 24 * time.Hour
	defaultKeyTTL    = 30 * 24 * time.Hour

	// unknownMode stands for a mode that a reported fault hides, so that nothing follows from it.
	unknownMode workflow.Mode = ""
)

// readIdempotency takes the mode that the step's node or method has if nobody says otherwise.
func (r *reader) readIdempotency(step *workflow.Step, stepFields fields, byDefault workflow.Mode) {
	settings := &step.Action.Idempotency
	spec := r.project.options.Actions.Find(step.Kind)
	*settings = workflow.Idempotency{Header: defaultKeyHeader, Window: cmp.Or(spec.Window, defaultKeyWindow), TTL: defaultKeyTTL}
	f := r.idempotencyFields(stepFields, r.project.grammar.idempotency)
	if r.chooseMode(step, f, byDefault); f.lacks("mode") {
		settings.Rule = spec.ModeRule
	}
	for _, name := range serviceKeyKeys.names() {
		if step.Service() != "" && (!f.lacks(name) || name == "mode" && vouchesForKeys(f)) {
			settings.Own = append(settings.Own, name)
		}
	}
	if e, ok := f.get("header"); ok {
		r.readKeyHeader(step, e)
	}
	if e, ok := f.get("window"); ok {
		settings.Window, _ = r.duration(e, noLimit)
	}
	if e, ok := f.get("key"); ok {
		r.readBusinessKey(step, e)
	}
	if e, ok := f.get("ttl"); ok {
		if settings.TTL, ok = r.duration(e, noLimit); ok && f.lacks("key") {
			r.Errorf(e.Key.Position, `"ttl" has no effect without "key"; how long the service remembers a key is "window"`)
		}
	}
	if e, ok := f.get("check"); ok {
		r.readCheck(step, e)
	}
}

// idempotencyFields reads a bare mode as a map that holds only `mode`.
func (r *reader) idempotencyFields(stepFields fields, keys table) fields {
	written, ok := stepFields.get("idempotency")
	switch {
	case ok && written.Value.Kind == yamldoc.Map:
		return r.fields(written.Value, keys)
	case ok:
		return fields{entries: map[string]yamldoc.Entry{"mode": written}}
	case stepFields.lacks("idempotency"):
		return fields{}
	}
	return fields{meant: []string{"mode"}}
}

// vouchesForKeys holds because whoever knows where a service takes keys, or how long it keeps them, knows that they work.
func vouchesForKeys(idempotency fields) bool {
	return !idempotency.lacks("header") || !idempotency.lacks("window")
}

func (r *reader) chooseMode(step *workflow.Step, f fields, byDefault workflow.Mode) {
	settings := &step.Action.Idempotency
	writes := r.defaults.writes
	if vouchesForKeys(f) {
		writes = workflow.ModeKey
	}
	e, named := f.get("mode")
	switch {
	case named:
		settings.Mode = r.readMode(step, e)
	case !f.lacks("mode"):
		settings.Mode = unknownMode
	case byDefault == workflow.ModeCareful:
		settings.Mode = writes
	default:
		settings.Mode = byDefault
	}
	// Calling a read safe says nothing of the write that an edit may turn it into.
	if step.Kind == workflow.HTTP && (!named || settings.Mode == workflow.ModeSafe && byDefault == workflow.ModeSafe) {
		settings.Writes = writes
	}
}

func (r *reader) readMode(step *workflow.Step, e yamldoc.Entry) workflow.Mode {
	word, _ := r.word(e, modes)
	mode := workflow.Mode(word)
	if step.Kind != "" && mode.SendsKey() && !r.project.options.Actions.Find(step.Kind).SendsKey {
		r.Errorf(e.Value.Position, "%q cannot send a key: its mode is safe or none", step.Kind)
		return unknownMode
	}
	return mode
}

func (r *reader) readKeyHeader(step *workflow.Step, e yamldoc.Entry) {
	settings := &step.Action.Idempotency
	name, ok := r.literal(e, "the name of a header")
	if !ok {
		return
	}
	settings.Header = name
	r.checkHeaderName(e.Value)
	if settings.Mode == workflow.ModeSafe || settings.Mode == workflow.ModeNone {
		r.Warnf(e.Key.Position, `"header" has no effect: no key is sent in mode %s`, settings.Mode)
	}
}

func (r *reader) readBusinessKey(step *workflow.Step, e yamldoc.Entry) {
	settings := &step.Action.Idempotency
	switch {
	case settings.Mode == workflow.ModeSafe:
		r.Errorf(e.Key.Position, `a business key is only for writes, and this step's mode is safe: add "mode: none" to make it one`)
	case e.Value.Kind == yamldoc.Null || e.Value.Kind == yamldoc.String && e.Value.Text == "":
		r.Errorf(e.Value.Position, `"key" must not be empty`)
	default:
		r.varying(e, "every run", "input.order")
	}
	settings.Key = r.value(e.Value, site{step: step})
}

func (r *reader) readCheck(step *workflow.Step, e yamldoc.Entry) {
	settings := &step.Action.Idempotency
	mode := settings.Mode
	if mode == workflow.ModeByMethod {
		mode = settings.Writes
	}
	if service := r.project.services[step.Service()]; service != nil && mode != workflow.ModeSafe && !slices.Contains(settings.Own, "mode") {
		mode = cmp.Or(service.Mode, mode)
	}
	if mode == workflow.ModeSafe || mode == workflow.ModeKey {
		r.Errorf(e.Key.Position, `"check" settles a doubt in modes careful and none, and this step's mode is %s: name one of the two as "mode"`, mode)
	}
	request, f := r.settings(e.Value, r.project.grammar.check)
	r.checkAddress(e.Value, `"check"`, f, step.Service() != "")
	if method, ok := f.get("method"); ok && !strings.EqualFold(method.Value.Text, "GET") {
		r.Expected(method.Value, `the method of a "check"`, "GET")
	} else {
		r.checkRequest(f)
	}
	settings.Check = r.value(request, site{step: step, role: actionSetting})
	settings.CheckClassify = r.readClassify(site{step: step, role: classifyRule}, f)
}
