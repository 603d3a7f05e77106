package lambdaaction

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: workflow.Lambda, Doc: "Invoke a Lambda function.", Settings: known,
	Mode: workflow.ModeCareful, SendsKey: true,
	Reach: action.Service, New: func(env action.Env) action.Node { return New(env.AWS) }, Grants: grants,
}

var known = setting.List{
	{Name: "function", Type: setting.Text, Required: true, Destination: true, Doc: "The function's name or ARN."},
	{Name: "payload", Type: setting.Data, Doc: "The event that it receives."},
}

// functionName takes a name or an ARN, with or without a version or an alias, and no wildcard.
var functionName = regexp.MustCompile(`^(arn:[a-z-]+:lambda:[a-z0-9-]+:\d{12}:function:)?[\w-]+(:[\w$-]+)?$`)

func grants(steps []action.Planned, own action.OwnARN) []action.Grant {
	var functions []string
	for _, step := range steps {
		if function, isKnown := step.Text("function"); isKnown && functionName.MatchString(function) {
			functions = append(functions, function)
		} else {
			step.Warn("calls a function whose name is not known before a run, so nothing is granted for it: " +
				"grant the construct's StepFunction the right to invoke it")
		}
	}
	slices.Sort(functions)
	functions = slices.Compact(functions)
	for i, function := range functions {
		if !strings.HasPrefix(function, "arn:") {
			functions[i] = own("lambda", "function:"+function)
		}
	}
	return []action.Grant{{Actions: []string{"lambda:InvokeFunction"}, Resources: functions}}
}
