package parse

import (
	"regexp"
	"slices"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// maxName is the most characters in a workflow's name or a step's id.
const maxName = 64

var (
	namePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	idPattern   = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// The words that keys choose from.
var (
	overflows    = []string{"queue", "skip"}
	policies     = []string{"fail_fast", "continue"}
	modes        = words(workflow.ModeSafe, workflow.ModeKey, workflow.ModeCareful, workflow.ModeNone)
	writeModes   = words(workflow.ModeKey, workflow.ModeCareful)
	jitters      = words(retry.Jitters()...)
	endings      = words(workflow.ThenContinue, workflow.ThenEnd, workflow.ThenFail)
	categories   = words(failure.Categories()...)
	classifiedAs = slices.Concat([]string{workflow.Success}, categories)
	retryWords   = slices.Concat([]string{failure.GroupRetriable, failure.GroupPermanent}, categories)
	edgeWords    = slices.Concat(retryWords, []string{failure.InDoubt, failure.Refused})
)

const lowestStatus, highestStatus = failure.LowestStatus, failure.HighestStatus

func words[T ~string](values ...T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = string(value)
	}
	return all
}

var (
	dataForm       = form{keepsNull: true, read: func(_ *reader, e yamldoc.Entry) *yamldoc.Node { return e.Value }}
	flagForm       = form{schema: schema{Type: "boolean"}}
	nameForm       = form{schema: schema{Type: "string", Pattern: namePattern.String(), MaxLength: maxName}}
	expressionForm = form{schema: schema{Type: "string", Pattern: `\$\{\{`}}
	conditionForm  = strict(either(flagForm, expressionForm))
	stepForm       = form{schema: schema{Ref: "#/definitions/step"}}
	stepsForm      = form{schema: schema{Type: "array", Items: &stepForm.schema, MinItems: 1}}

	textForm = form{
		schema: schema{AnyOf: []schema{{Type: "string"}, {Type: "number"}, {Type: "boolean"}}},
		read:   (*reader).textSetting,
	}
	urlForm      = form{schema: textForm.schema, read: (*reader).urlSetting}
	textsForm    = form{schema: oneOrList(textForm).schema, read: (*reader).textsSetting}
	pairsForm    = form{schema: schema{AnyOf: []schema{{Type: "object"}, expressionForm.schema}}, read: (*reader).pairsSetting}
	durationForm = form{schema: schema{AnyOf: []schema{
		{Type: "number", Minimum: new(0)},
		{Type: "string", Pattern: `^[0-9][0-9. dhms]*$`},
	}}}
)

// strict makes an empty value count as written, so that it is checked and not passed over.
func strict(f form) form {
	f.keepsNull = true
	return f
}

func either(forms ...form) form {
	var choices []schema
	for _, f := range forms {
		choices = append(choices, f.schema)
	}
	return form{schema: schema{AnyOf: choices}}
}

// withText lets a setting be any text, while editors still offer the usual words.
func withText(f form) form {
	return form{schema: either(f, textForm).schema, read: textForm.read}
}

func wordOf(choices []string) form { return form{schema: schema{Enum: choices}} }

func listOf(item form) form { return form{schema: schema{Type: "array", Items: &item.schema}} }

// namedOf is a map whose keys are names of the author's choice.
func namedOf(item form) form {
	return form{schema: schema{Type: "object", PatternProperties: map[string]schema{".*": item.schema}}}
}

func oneOrList(item form) form { return either(item, listOf(item)) }

func wholeFrom(least, most int) form {
	return form{schema: schema{Type: "integer", Minimum: &least, Maximum: &most}}
}

func whenOf(choices []string) form {
	quotedStatus := form{schema: schema{Type: "string", Pattern: `^[1-5][0-9][0-9]$`}}
	return oneOrList(either(wordOf(choices), wholeFrom(lowestStatus, highestStatus), quotedStatus))
}

func mapOf(t table) form {
	s := schema{Type: "object", Properties: map[string]schema{}, AdditionalProperties: new(false)}
	for _, k := range t.keys {
		property := k.form.schema
		if k.required {
			s.Required = append(s.Required, k.name)
		} else if !k.form.keepsNull {
			property = schema{AnyOf: []schema{property, {Type: "null"}}}
		}
		property.Description = k.doc
		s.Properties[k.name] = property
	}
	return form{schema: s}
}
