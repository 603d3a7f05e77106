package parse

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// grammar holds the tables that follow from the lists of actions, flow nodes and triggers.
type grammar struct {
	workflow, step, trigger, nodes, idempotency, check table
	actionOnly                                         []key
	flow                                               map[workflow.Kind]syntax
}

func newGrammar(options Options) grammar {
	g := grammar{flow: flowSyntax, trigger: table{what: "a trigger"}, check: checkKeys(options.Actions.Find(workflow.HTTP).Settings)}
	for _, spec := range options.Triggers {
		g.trigger.keys = append(g.trigger.keys, key{spec.Kind, strict(mapOf(tableOf(spec.Kind, spec.Settings))), optional, spec.Doc})
	}
	for _, spec := range options.Actions {
		settings := mapOf(tableOf(string(spec.Kind), spec.Settings))
		if spec.Kind == workflow.Uses {
			settings = textForm
		}
		g.nodes.keys = append(g.nodes.keys, key{string(spec.Kind), strict(settings), optional, spec.Doc})
	}
	for _, kind := range workflow.Kinds() {
		g.nodes.keys = append(g.nodes.keys, key{string(kind), strict(g.flow[kind].form), optional, kind.Traits().Doc})
	}
	g.idempotency = idempotencyKeys(g.check)
	g.actionOnly = actionOnlyKeys(g.idempotency)
	g.step = table{"a step", slices.Concat(stepKeys, g.actionOnly, g.nodes.keys)}
	g.workflow = workflowKeys(g.trigger)
	return g
}

// tableOf gives the table of an action's or a trigger's settings.
func tableOf(kind string, settings setting.List) table {
	t := table{what: strconv.Quote(kind)}
	for _, s := range settings {
		t.keys = append(t.keys, key{s.Name, formOf(s), s.Required, s.Doc})
	}
	return t
}

func formOf(s setting.Setting) form {
	switch s.Type {
	case setting.Text:
		if s.Words != nil {
			return withText(wordOf(s.Words))
		}
		return textForm
	case setting.URL:
		return urlForm
	case setting.Data:
		return dataForm
	case setting.Duration:
		return form{schema: either(durationForm, expressionForm).schema, read: (*reader).durationSetting}
	case setting.Choice:
		return choiceOf(s.Words)
	case setting.Pairs:
		return pairsForm
	case setting.Nested:
		return nestedForm
	case setting.Multipart:
		return multipartForm
	case setting.Address:
		return addressForm
	case setting.Addresses:
		return addressesForm
	case setting.Attachments:
		return attachmentsForm
	case setting.Flag:
		return flagForm
	case setting.Word:
		return wordOf(s.Words)
	case setting.Identity:
		return strict(textForm)
	case setting.Condition:
		return conditionForm
	case setting.Rules:
		return oneOrList(mapOf(ruleKeys))
	}
	panic(fmt.Sprintf("the setting %q has the type %q, which the parser does not know", s.Name, s.Type))
}

// checkKeys gives the table of a step's `check`: an http request that is a GET, and so has no body.
func checkKeys(request setting.List) table {
	method := setting.Setting{Name: "method", Type: setting.Text, Words: []string{"GET"}, Doc: "Always GET."}
	return tableOf("check", setting.List{request.Get("url"), request.Get("path"), method, request.Get("query"), request.Get("headers"), request.Get("classify")})
}
