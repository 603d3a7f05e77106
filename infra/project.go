package infra

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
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
	services map[string]*workflow.Service
	warnings []string

	stepSecrets, hookSecrets []string
	// grants are the rights that the actions need.
	grants []action.Grant
}

func loadProject(props Props) (*project, error) {
	result, err := parse.Project(props.Project, parse.Options{Actions: actions.All, Triggers: triggers.All, Nodes: props.Nodes.Names(), Env: props.Env})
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

	p := &project{plans: result.Plans, vars: result.Vars, services: result.Services}
	if problems.Len() > 0 {
		p.warnings = append(p.warnings, strings.TrimSpace(problems.String()))
	}
	for _, plan := range p.plans {
		p.gatherNeeds(plan)
	}
	for _, service := range p.services {
		p.stepSecrets = append(p.stepSecrets, service.Refs().Secrets...)
	}
	p.gatherGrants()
	for _, list := range []*[]string{&p.stepSecrets, &p.hookSecrets} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return p, nil
}

func (p *project) gatherNeeds(plan *workflow.Plan) {
	p.stepSecrets = append(p.stepSecrets, plan.Secrets()...)
	for _, trigger := range plan.Triggers {
		if spec := triggers.All.Of(trigger); spec.Secrets != nil {
			p.hookSecrets = append(p.hookSecrets, spec.Secrets(trigger)...)
		}
	}
}

// gatherGrants asks each action that the project uses what its steps need.
func (p *project) gatherGrants() {
	steps := map[workflow.Kind][]action.Planned{}
	for _, plan := range p.plans {
		for _, step := range plan.All() {
			steps[step.Kind] = append(steps[step.Kind], plannedStep{p, plan, step})
		}
	}
	for _, spec := range actions.All {
		if spec.Grants != nil && len(steps[spec.Kind]) > 0 {
			p.grants = append(p.grants, spec.Grants(steps[spec.Kind], arn)...)
		}
	}
}

// plannedStep implements action.Planned.
type plannedStep struct {
	project *project
	plan    *workflow.Plan
	step    *workflow.Step
}

func (s plannedStep) Warn(words string) {
	s.project.warnings = append(s.project.warnings, fmt.Sprintf("step %s of %s %s", s.step.ID, s.plan.Name, words))
}

func (s plannedStep) Has(name string) bool {
	return jsonvalue.At(s.step.Settings.Source(), name) != nil
}

func (s plannedStep) Value(path ...string) (value any, known bool) {
	return s.resolve(jsonvalue.At(s.step.Settings.Source(), path...))
}

func (s plannedStep) resolve(written any) (value any, known bool) {
	setting, err := expression.NewValue(written)
	if err != nil || setting.Refs().Volatile || slices.ContainsFunc(setting.Refs().Roots, func(root string) bool { return root != "vars" }) {
		return nil, false
	}
	value, err = setting.Eval(expression.Env{"vars": s.project.vars}, expression.Options{})
	return value, err == nil && value != nil
}

func (s plannedStep) Text(name string) (text string, known bool) {
	value, _ := s.Value(name)
	text, known = value.(string)
	return text, known
}

func (s plannedStep) Prefix(name string) string {
	text, _ := jsonvalue.At(s.step.Settings.Source(), name).(string)
	for {
		if known, isKnown := s.resolve(text); isKnown {
			return fmt.Sprint(known)
		}
		text = text[:max(strings.LastIndex(text, "${{"), 0)]
	}
}
