package parse

import (
	"regexp"
	"unicode/utf8"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

var labelPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]*$`)

func (r *reader) readLabels(workflowFields fields) {
	written, ok := workflowFields.get("labels")
	switch {
	case !ok:
		return
	case written.Value.Kind != yamldoc.Map:
		r.Expected(written.Value, written.What(), `a map, such as {order: "${{ input.order }}"}`)
		return
	case len(written.Value.Entries) > limits.Labels:
		r.Errorf(written.Value.Entries[limits.Labels].Key.Position, "this is one label more than the limit of %d", limits.Labels)
	}
	r.plan.Labels = map[string]*expression.Value{}
	for _, e := range written.Value.Entries {
		switch name := e.Key.Text; {
		case !labelPattern.MatchString(name) || len(name) > maxName:
			r.Errorf(e.Key.Position, "%s cannot name a label: a name starts with a letter, and has at most %d letters, digits, dots, hyphens and underscores",
				yamldoc.Quote(name), maxName)
		case !e.Value.IsScalar():
			r.Expected(e.Value, "the label "+e.What(), "text or an expression")
		case !e.Value.HasExpression() && utf8.RuneCountInString(e.Value.Text) > limits.LabelLength:
			r.Errorf(e.Value.Position, "the label %s is longer than the limit of %d characters", e.What(), limits.LabelLength)
		default:
			r.plan.Labels[name] = r.value(e.Value, site{role: runStart})
		}
	}
}
