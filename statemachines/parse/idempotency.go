package parse

import (
	"strings"
	"time"

	"github.com/reprise/reprise/shared/workflow"
)

const (
	defaultKeyHeader = "Idempotency-Key"
	defaultKeyWindow = 24 * time.Hour
	defaultKeyTTL    = 30 * 24 * time.Hour

	// unknownMode stands for a mode that a reported fault hides, so that nothing follows from it.
	unknownMode workflow.Mode = ""
)

func (r *reader) readIdempotency(step *workflow.Step, stepFields fields, byDefault workflow.Mode) {
	settings := &step.Action.Idempotency
	*settings = workflow.Idempotency{Mode: byDefault, Header: defaultKeyHeader, Window: defaultKeyWindow, TTL: defaultKeyTTL}
	written, ok := stepFields.get("idempotency")
	if !ok {
		if !stepFields.lacks("idempotency") {
			settings.Mode = unknownMode
		}
		return
	}
	if written.Value.Kind != Map {
		settings.Mode = r.readMode(step, written)
		return
	}
	f := r.fields(written.Value, idempotencyKeys)
	if e, ok := f.get("mode"); ok {
		settings.Mode = r.readMode(step, e)
	} else if !f.lacks("mode") {
		settings.Mode = unknownMode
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
			r.Warnf(e.Key.Position, `"ttl" has no effect without "key"; how long the service remembers a key is "window"`)
		}
	}
	if e, ok := f.get("check"); ok {
		r.readCheck(step, e)
	}
}

func (r *reader) readMode(step *workflow.Step, e Entry) workflow.Mode {
	word, _ := r.word(e, modes)
	mode := workflow.Mode(word)
	switch step.Kind {
	case workflow.Memory, workflow.Slack, workflow.Email, workflow.DeadLetter:
		if mode == workflow.ModeKey {
			r.Errorf(e.Value.Position, "%q cannot send a key: its mode is safe or none", step.Kind)
			return unknownMode
		}
	}
	return mode
}

func (r *reader) readKeyHeader(step *workflow.Step, e Entry) {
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

func (r *reader) readBusinessKey(step *workflow.Step, e Entry) {
	settings := &step.Action.Idempotency
	switch {
	case settings.Mode == workflow.ModeSafe:
		r.Errorf(e.Key.Position, `a business key is only for writes, and this step's mode is safe: add "mode: none" to make it one`)
	case e.Value.Kind == Null || e.Value.Kind == String && e.Value.Text == "":
		r.Errorf(e.Value.Position, `"key" must not be empty`)
	case e.Value.Kind == String && !e.Value.hasExpression() && strings.HasPrefix(e.Value.Text, "input."):
		r.Warnf(e.Value.Position, "this key is the same text for every run; did you mean ${{ %s }}?", shorten(e.Value.Text))
	}
	settings.Key = r.value(e.Value, site{step: step})
}

func (r *reader) readCheck(step *workflow.Step, e Entry) {
	settings := &step.Action.Idempotency
	if settings.Mode != workflow.ModeNone && settings.Mode != unknownMode {
		r.Errorf(e.Key.Position, `"check" settles a doubt in mode none only: add "mode: none"`)
	}
	request, f := r.settings(e.Value, checkKeys)
	if method, ok := f.get("method"); ok && !strings.EqualFold(method.Value.Text, "GET") {
		r.Expected(method.Value, `the method of a "check"`, "GET")
	} else {
		r.checkRequest(f)
	}
	settings.Check = r.value(request, site{step: step, role: setting})
	settings.CheckClassify = r.readClassify(step, f)
}
