package parse

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// site is where an expression stands: in a step, in the output of one of its edges, or, with
// neither, in the workflow's output.
type site struct {
	step *workflow.Step
	edge *workflow.Edge
	role role
}

// role marks the places that see more, or less, than their step does. Most have none.
type role int

const (
	// actionSetting is an action's setting or its check, which may be evaluated for each attempt.
	actionSetting role = iota + 1
	classifyRule
	itemKey
	// endOfRound is a repeat's `until`, which stands within the round.
	endOfRound
	// eventSetting is a setting of an emit, which is stored, and so can name no secret.
	eventSetting
	// These two are evaluated before a run has any step.
	delivery
	runStart
	// deployed is evaluated at a deploy.
	deployed
	// These two are in reprise.yaml, outside any run.
	serviceSetting
	serviceRule
)

// narrowRoles are the places outside steps that see only a few variables.
var narrowRoles = map[role]struct {
	what string
	sees []string
}{
	delivery:       {"a trigger", []string{"input", "trigger", "vars"}},
	deployed:       {"a setting that a deploy needs", []string{"vars"}},
	runStart:       {"an expression that is evaluated at the start", []string{"input", "trigger", "run", "vars"}},
	serviceSetting: {"a service", []string{"vars", "secrets"}},
	serviceRule:    {`a service's "classify"`, []string{"response", "vars", "secrets"}},
}

// inAttempt reports whether the value is evaluated where it need not be recorded.
func (s site) inAttempt() bool { return s.role == actionSetting || s.role == classifyRule }

// hasKey reports whether the step's key is settled by the time that the value is evaluated.
func (s site) hasKey() bool {
	return s.step != nil && (!s.step.Kind.IsAction() || s.inAttempt() || s.role == eventSetting || s.edge != nil)
}

// loops lists the loops whose item or round the site sees, outermost first.
func (s site) loops() []*workflow.Step {
	if s.step == nil {
		return nil
	}
	if s.role == itemKey || s.role == endOfRound {
		return append(slices.Clip(s.step.Loops()), s.step)
	}
	return s.step.Loops()
}

func (s site) afterFailure() bool { return s.edge != nil || s.step != nil && s.step.PathOwner() != nil }

var (
	variables = []string{"input", "steps", "item", "index", "previous", "trigger", "error", "response", "run", "step", "vars", "secrets"}
	members   = map[string][]string{
		"run":      {"id", "workflow", "url", "started_at"},
		"trigger":  {"kind", "headers", "query", "group"},
		"step":     {"key"},
		"error":    {"step", "category", "message", "status", "in_doubt"},
		"response": {"status", "headers", "body"},
	}
	stepParts = []string{"output", "error", "status"}
)

func (r *reader) checkScopes() {
	for _, u := range r.uses {
		for _, mention := range u.template.Mentions() {
			if r.Full() {
				return
			}
			if fault := r.scopeFault(mention, u.site); fault != "" {
				r.Errorf(r.Within(u.node, mention.Offset), "%s", fault)
			} else if mention.Root == "vars" {
				r.checkVar(mention, u.node)
			}
		}
	}
}

const attemptsOnly = `only in an action's settings, "classify" and "check"`

// scopeFault says why a variable cannot be used at a site, or gives "".
func (r *reader) scopeFault(m expression.Mention, at site) string {
	switch narrow, isNarrow := narrowRoles[at.role]; {
	case !slices.Contains(variables, m.Root):
		if r.plan != nil && r.plan.Step(m.Root) != nil {
			return fmt.Sprintf(`unknown variable %q; did you mean "steps.%[1]s"?`, m.Root)
		}
		return fmt.Sprintf("unknown variable %s%s", yamldoc.Quote(m.Root), suggest.Advice(m.Root, variables))
	case isNarrow && !slices.Contains(narrow.sees, m.Root):
		return fmt.Sprintf("%s sees only %s, not %s", narrow.what, english.WordSeries(narrow.sees, "and"), m.Root)
	case isNarrow:
	case m.Root == "steps":
		return r.stepFault(m, at)
	case m.Root == "previous":
		return r.previousFault(m, at)
	case m.Root == "item" && workflow.Innermost(at.loops(), workflow.ForEach) == nil:
		return `"item" exists only in the steps and the "key" of a foreach`
	case m.Root == "index" && len(at.loops()) == 0:
		return `"index" exists only in the steps and the "key" of a foreach, and in the steps and the "until" of a repeat`
	case m.Root == "error" && !at.afterFailure():
		return `"error" exists only on a failure path and in an edge's "output"; an error handler reads input.error`
	case m.Root == "response" && at.role != classifyRule:
		return `"response" exists only in "classify"; later steps read steps.<id>.output`
	case m.Root == "step" && m.Name != "" && r.plan.Step(m.Name) != nil && m.Name != "key":
		return fmt.Sprintf(`step has no field %q; did you mean "steps.%[1]s"?`, m.Name)
	case m.Root == "step" && !at.hasKey():
		return `step.key exists only within a step, and an action has none yet in its "if" and its idempotency "key"`
	case m.Root == "secrets" && at.role == eventSetting:
		return "an event is stored, so an emit can use no secret"
	case m.Root == "secrets" && !at.inAttempt():
		return "secrets can be used " + attemptsOnly + ": anywhere else the value would be recorded"
	}
	if known := members[m.Root]; known != nil && m.Name != "" && !slices.Contains(known, m.Name) {
		return fmt.Sprintf("%s has no field %s%s", m.Root, yamldoc.Quote(m.Name), suggest.Advice(m.Name, known))
	}
	return ""
}

func (r *reader) stepFault(m expression.Mention, at site) string {
	target, fault := r.earlierStep(m.Name, at)
	if target == nil {
		return fault
	}
	return partFault(m, target, at)
}

func (r *reader) previousFault(m expression.Mention, at site) string {
	repeat := workflow.Innermost(at.loops(), workflow.Repeat)
	if repeat == nil {
		return `"previous" exists only in the steps and the "until" of a repeat`
	}
	round := workflow.Beside(repeat.Body())
	switch target := r.plan.Step(m.Name); {
	case m.Name == "" || r.unsure[m.Name]:
		return ""
	case slices.Contains(round, target):
		return partFault(m, target, at)
	}
	return fmt.Sprintf("a round of %q has no step %s%s", repeat.ID, yamldoc.Quote(m.Name), suggest.Advice(m.Name, idsOf(round)))
}

// partFault says why that part of a step cannot be read at a site, or gives "".
func partFault(m expression.Mention, target *workflow.Step, at site) string {
	switch {
	case m.Part != "" && !slices.Contains(stepParts, m.Part):
		return fmt.Sprintf("a step has no field %s%s", yamldoc.Quote(m.Part), suggest.Advice(m.Part, stepParts))
	case target.Action != nil && target.Action.Sensitive && !at.inAttempt() && (expression.StepRef{Part: m.Part}).ReadsOutput():
		return fmt.Sprintf("the output of step %q is sensitive, and can be used %s", m.Name, attemptsOnly)
	}
	return ""
}

// checkVar only warns, since the environment that runs the project may define what this one lacks.
func (r *reader) checkVar(m expression.Mention, in *yamldoc.Node) {
	name := m.Name
	if name == "" || r.project.defineVar(name) || m.HasDefault {
		return
	}
	hint := suggest.DidYouMean(name, slices.Sorted(maps.Keys(r.project.vars)))
	if hint == "" {
		hint = fmt.Sprintf(`: add it under "vars" in reprise.yaml, set %s, or give a default with ??`, expression.VarPrefix+yamldoc.Shorten(name))
	}
	r.Warnf(r.Within(in, m.Offset), "the var %s is not defined, so reading it will fail%s", yamldoc.Quote(name), hint)
}
