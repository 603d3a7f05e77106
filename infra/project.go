package infra

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
)

// MaxWorkflows is the most that one construct takes. More would pass the 500 resources of a stack,
// or the 4 KB of a function's environment.
const MaxWorkflows = 140

// project is a checked project, with what its workflows need to be allowed.
type project struct {
	plans    []*workflow.Plan
	vars     map[string]any
	warnings []string

	stepSecrets, hookSecrets []string
	// functions are the names and ARNs that `lambda` steps call.
	functions []string
	// senders are the `from` of `email` steps, and anySender is set if one is known only in a run.
	senders   []string
	anySender bool
}

func loadProject(props Props) (*project, error) {
	result, err := parse.Project(props.Project, parse.Options{Nodes: props.Nodes.Names(), Getenv: os.LookupEnv})
	if err != nil {
		return nil, err
	}
	if props.SmokeTest {
		if err := addSmokeTest(result); err != nil {
			return nil, err
		}
	}
	var problems strings.Builder
	if err := result.Problems.Write(&problems, false); err != nil {
		return nil, err
	}
	switch count := len(result.Plans); {
	case result.Problems.HasErrors():
		return nil, fmt.Errorf("the project in %s cannot be deployed:\n%s", props.Project, strings.TrimSpace(problems.String()))
	case count == 0:
		return nil, fmt.Errorf("there is no workflow file in %s", props.Project)
	case count > MaxWorkflows:
		return nil, fmt.Errorf("%s has %d workflows, over the limit of %d for one stack: split the project", props.Project, count, MaxWorkflows)
	}

	p := &project{plans: result.Plans, vars: result.Vars}
	if problems.Len() > 0 {
		p.warnings = append(p.warnings, strings.TrimSpace(problems.String()))
	}
	for _, plan := range p.plans {
		p.gatherNeeds(plan)
	}
	for _, list := range []*[]string{&p.stepSecrets, &p.hookSecrets, &p.functions, &p.senders} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return p, nil
}

// functionName takes a name or an ARN, with or without a version or an alias, and no wildcard.
var functionName = regexp.MustCompile(`^(arn:[a-z-]+:lambda:[a-z0-9-]+:\d{12}:function:)?[\w-]+(:[\w$-]+)?$`)

func (p *project) gatherNeeds(plan *workflow.Plan) {
	p.stepSecrets = append(p.stepSecrets, plan.Secrets()...)
	for _, trigger := range plan.Triggers {
		if hook := trigger.Webhook; hook != nil && hook.Secret != "" {
			p.hookSecrets = append(p.hookSecrets, hook.Secret)
		}
	}
	for _, step := range plan.All() {
		if step.Kind == workflow.Lambda {
			if function, known := p.fixedSetting(step, "function"); known && functionName.MatchString(function) {
				p.functions = append(p.functions, function)
			} else {
				p.warnings = append(p.warnings, fmt.Sprintf("step %s of %s calls a function whose name is not known before a run, "+
					"so nothing is granted for it: grant the construct's StepFunction the right to invoke it", step.ID, plan.Name))
			}
		}
		if step.Kind == workflow.Email {
			if sender, known := p.fixedSetting(step, "from"); known {
				p.senders = append(p.senders, sender)
			} else {
				p.anySender = true
			}
		}
	}
}

// fixedSetting gives a text setting that is written out, or made from vars alone.
func (p *project) fixedSetting(step *workflow.Step, name string) (text string, known bool) {
	settings, _ := step.Settings.Source().(map[string]any)
	setting, err := expression.NewValue(settings[name])
	if err != nil || slices.ContainsFunc(setting.Refs().Roots, func(root string) bool { return root != "vars" }) {
		return "", false
	}
	value, err := setting.Eval(expression.Env{"vars": p.vars}, expression.Options{})
	text, isText := value.(string)
	return text, err == nil && isText
}
