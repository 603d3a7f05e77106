package variables

import (
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/workflow"
)

// StyleOf says how values are written into a field of a step's settings.
func StyleOf(kind workflow.Kind, field *expression.Field) expression.Style {
	if len(field.Path) != 1 {
		return expression.Plain
	}
	switch name := field.Path[0]; {
	case kind == workflow.HTTP && name == "url", kind == workflow.Slack && name == "webhook":
		return expression.URL
	case kind == workflow.Slack && name == "text":
		return expression.Slack
	case kind == workflow.Email && name == "html":
		return expression.HTML
	case kind == workflow.Gate && name == "prompt", kind == workflow.DeadLetter && name == "reason",
		kind == workflow.Email && (name == "subject" || name == "text"):
		return expression.Text
	}
	return expression.Plain
}
