package parse

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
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
	mode := workflow.ModeSafe
	switch step.Kind {
	case "":
		mode = unknownMode
	case workflow.Uses:
		r.readUses(step, node, f)
		mode = workflow.ModeCareful
	case workflow.HTTP:
		request := r.readSettings(step, node)
		step.Action.Classify = r.readClassify(step, request)
		mode = r.checkRequest(request)
	case workflow.Memory:
		r.checkMemory(node.Value, r.readSettings(step, node))
	case workflow.Email:
		if message := r.readSettings(step, node); message.lacks("text") && message.lacks("html") {
			r.Errorf(node.Value.Position, `"email" needs "text" or "html"`)
		}
		mode = workflow.ModeNone
	case workflow.Lambda:
		r.readSettings(step, node)
		mode = workflow.ModeCareful
	default:
		r.readSettings(step, node)
	}
	r.readIdempotency(step, f, mode)
}

func (r *reader) readSettings(step *workflow.Step, node yamldoc.Entry) fields {
	settings, f := r.settings(node.Value, settingsKeys[step.Kind])
	step.Settings = r.value(settings, site{step: step, role: setting})
	return f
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
	step.Action.Uses, step.Settings = name, r.value(with, site{step: step, role: setting})
}

var (
	httpToken = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	webURL    = regexp.MustCompile(`^\s*(?:(?i:https?://)|(?:[a-z]*(?:://)?)\$\{\{)`)
)

// checkRequest checks what an http request's settings mean together, and gives its default mode.
func (r *reader) checkRequest(f fields) workflow.Mode {
	if e, ok := f.get("url"); ok && e.Value.IsScalar() && !webURL.MatchString(e.Value.Text) {
		r.Warnf(e.Value.Position, `"url" does not start with http://, https:// or an expression, so the step will fail`)
	}
	if e, ok := f.get("headers"); ok {
		for _, header := range e.Value.Entries {
			if !header.Key.HasExpression() {
				r.checkHeaderName(header.Key)
			}
		}
	}
	r.checkOneBody(f)
	e, ok := f.get("method")
	switch {
	case !ok && f.lacks("method"):
		return workflow.ModeOfMethod("", workflow.ModeCareful)
	case !ok || !e.Value.IsScalar():
		return unknownMode
	case e.Value.HasExpression():
		return workflow.ModeByMethod
	}
	// Services have methods of their own, such as PURGE, so only a likely slip is refused.
	method := strings.ToUpper(e.Value.Text)
	if !httpToken.MatchString(method) || !slices.Contains(methods, method) && suggest.Closest(method, methods) != "" {
		r.Errorf(e.Value.Position, "%s is not an HTTP method%s", yamldoc.Quote(e.Value.Text), suggest.Advice(method, methods))
		return unknownMode
	}
	return workflow.ModeOfMethod(method, workflow.ModeCareful)
}

func (r *reader) checkOneBody(f fields) {
	first := ""
	for _, name := range []string{"body", "form", "multipart"} {
		if e, ok := f.get(name); ok && first != "" {
			r.Errorf(e.Key.Position, "a request has %q or %q, not both", first, name)
		} else if ok {
			first = name
		}
	}
}

func (r *reader) checkHeaderName(n *yamldoc.Node) {
	if !httpToken.MatchString(n.Text) {
		r.Errorf(n.Position, "%s cannot name a header: use letters, digits and hyphens", yamldoc.Quote(n.Text))
	}
}

func (r *reader) readClassify(step *workflow.Step, request fields) []workflow.Rule {
	classify, ok := request.get("classify")
	if !ok {
		return nil
	}
	var rules []workflow.Rule
	for _, n := range yamldoc.OneOrMany(classify.Value) {
		f := r.fields(n, ruleKeys)
		var rule workflow.Rule
		if e, ok := f.get("if"); ok {
			rule.If = r.condition(e, site{step: step, role: classifyRule})
		}
		if e, ok := f.get("as"); ok {
			rule.As, _ = r.word(e, verdicts)
		}
		rules = append(rules, rule)
	}
	return rules
}

func (r *reader) checkMemory(n *yamldoc.Node, f fields) {
	if e, ok := f.get("value"); ok {
		r.checkMemoryValue(e.Value)
	}
	e, ok := f.get("op")
	if !ok || !e.Value.IsScalar() || e.Value.HasExpression() {
		return
	}
	switch op, _ := r.word(e, memoryOps); op {
	case "set":
		if f.lacks("value") {
			r.Errorf(n.Position, `"memory" needs "value" to set`)
		}
	case "get", "delete":
		for _, name := range []string{"value", "ttl"} {
			if e, ok := f.get(name); ok {
				r.Errorf(e.Key.Position, "%q is only for set and add, not for %s", name, op)
			}
		}
	}
}

func (r *reader) checkMemoryValue(n *yamldoc.Node) {
	encoded, err := jsonvalue.Marshal(n.Value())
	if err == nil && len(encoded) > limits.MemoryValueBytes && !strings.Contains(string(encoded), yamldoc.Opening) {
		r.Errorf(n.Position, "the value is larger than the limit of %d KiB for memory", limits.MemoryValueBytes>>10)
	}
}
