package variables

import (
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// OptionsFor says how a field of a step's settings is evaluated. What an action shows to people
// sees secrets masked, and so has a Reveal.
func OptionsFor(settings setting.ByKind, kind workflow.Kind, field *expression.Field) expression.Options {
	described, options := settings[kind].At(field.Path), expression.Options{}
	switch {
	case len(field.Path) != 1:
	case kind == workflow.Gate && field.Path[0] == "prompt":
		options.Style = expression.Text
	default:
		options.Style = described.Style
	}
	if described.Shown {
		options.Reveal = func(env expression.Env) (expression.Env, error) {
			return value.Masked(map[string]any(env)).(map[string]any), nil
		}
	}
	return options
}
