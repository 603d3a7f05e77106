package parse

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// This file checks HTTP requests, which the language has in two places: `http` and a step's `check`.

var (
	httpToken = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	webURL    = regexp.MustCompile(`^\s*(?:(?i:https?://)|(?:[a-z]*(?:://)?)\$\{\{)`)
)

// checkRequest checks an http step or a `check`, and reports whether its method could be read.
func (r *reader) checkRequest(f fields) bool {
	if e, ok := f.get("url"); ok && e.Value.IsScalar() && !webURL.MatchString(e.Value.Text) {
		r.Warnf(e.Value.Position, `"url" does not start with http://, https:// or an expression, so the step will fail`)
	}
	r.checkHeaders(f)
	r.checkOneBody(f)
	e, ok := f.get("method")
	switch {
	case !ok:
		return f.lacks("method")
	case !e.Value.IsScalar():
		return false
	case e.Value.HasExpression():
		return true
	}
	// Services have methods of their own, such as PURGE, so only a likely slip is refused.
	method, methods := strings.ToUpper(e.Value.Text), r.project.options.Actions.Find(workflow.HTTP).Settings.Get("method").Words
	if !httpToken.MatchString(method) || !slices.Contains(methods, method) && suggest.Closest(method, methods) != "" {
		r.Errorf(e.Value.Position, "%s is not an HTTP method%s", yamldoc.Quote(e.Value.Text), suggest.Advice(method, methods))
		return false
	}
	return true
}

func (r *reader) checkHeaders(f fields) {
	if e, ok := f.get("headers"); ok {
		for _, header := range e.Value.Entries {
			if !header.Key.HasExpression() {
				r.checkHeaderName(header.Key)
			}
		}
	}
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

func (r *reader) readClassify(at site, request fields) []workflow.Rule {
	classify, ok := request.get("classify")
	if !ok {
		return nil
	}
	var rules []workflow.Rule
	for _, n := range yamldoc.OneOrMany(classify.Value) {
		f := r.fields(n, ruleKeys)
		var rule workflow.Rule
		if e, ok := f.get("if"); ok {
			rule.If = r.condition(e, at)
		}
		if e, ok := f.get("as"); ok {
			rule.As, _ = r.word(e, classifiedAs)
		}
		rules = append(rules, rule)
	}
	return rules
}
