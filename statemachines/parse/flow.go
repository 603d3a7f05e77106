package parse

import (
	"time"

	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

const (
	defaultConcurrency = 10
	defaultGateTimeout = 7 * 24 * time.Hour
)

func (r *reader) readFlow(step *workflow.Step, node yamldoc.Entry, depth int) {
	var settings *yamldoc.Node
	switch step.Kind {
	case workflow.Set:
		settings = node.Value
	case workflow.Log, workflow.Fail:
		settings = r.textSetting(node)
	case workflow.Wait:
		settings = r.readWait(node)
	case workflow.Gate:
		settings = r.readGate(step, node.Value)
	case workflow.Call:
		settings = r.readCall(step, node.Value)
	case workflow.ForEach:
		settings = r.readForeach(step, node.Value, depth)
	case workflow.Switch:
		r.readSwitch(step, node, depth)
	default:
		for _, branch := range r.list(node) {
			r.readBranch(step, r.fields(branch, branchKeys), depth)
		}
	}
	if settings != nil {
		step.Settings = r.value(settings, site{step: step})
	}
}

func (r *reader) readBranch(step *workflow.Step, f fields, depth int) *workflow.Branch {
	branch := &workflow.Branch{}
	if e, ok := f.get("steps"); ok {
		branch.Steps = r.readSteps(e, depth+1)
	}
	step.Branches = append(step.Branches, branch)
	return branch
}

func (r *reader) readSwitch(step *workflow.Step, node yamldoc.Entry, depth int) {
	cases := r.list(node)
	for i, n := range cases {
		f := r.fields(n, caseKeys)
		branch := r.readBranch(step, f, depth)
		if e, ok := f.get("if"); ok {
			branch.If = r.condition(e, site{step: step})
		} else if i < len(cases)-1 && len(f.unknown) == 0 {
			r.Errorf(n.Position, `only the last case of a switch may leave out "if"`)
		}
	}
}

func (r *reader) readForeach(step *workflow.Step, n *yamldoc.Node, depth int) (items *yamldoc.Node) {
	f := r.fields(n, foreachKeys)
	step.Foreach = &workflow.Foreach{Concurrency: defaultConcurrency}
	r.readBranch(step, f, depth)
	if e, ok := f.get("policy"); ok {
		policy, _ := r.word(e, policies)
		step.Foreach.Continue = policy == "continue"
	}
	if e, ok := f.get("concurrency"); ok {
		step.Foreach.Concurrency, _ = r.whole(e, 1, limits.Concurrency)
	}
	if e, ok := f.get("key"); ok {
		step.Foreach.Key = r.value(r.varying(e, "every item", "item.id"), site{step: step, role: itemKey})
	}
	e, ok := f.get("items")
	switch {
	case !ok:
		return nil
	case e.Value.Kind != yamldoc.List:
		return r.single(e, "a list")
	case len(e.Value.Items) > limits.ForeachItems:
		r.Errorf(e.Value.Position, `"items" has more than the limit of %d items`, limits.ForeachItems)
	}
	return e.Value
}

// varying checks a value that tells things apart, which a constant cannot.
func (r *reader) varying(e yamldoc.Entry, things, example string) *yamldoc.Node {
	varies := e.Value.Kind == yamldoc.Invalid
	e.Value.Walk(func(inner *yamldoc.Node) { varies = varies || inner.HasExpression() })
	if !varies {
		r.Errorf(e.Value.Position, "%s would be the same for %s: write an expression, such as ${{ %s }}", e.What(), things, example)
	}
	return e.Value
}

func (r *reader) readWait(node yamldoc.Entry) *yamldoc.Node {
	if node.Value.Kind != yamldoc.Map {
		if !node.Value.HasExpression() {
			r.span(node, limits.WaitTime)
		}
		return yamldoc.Object(node.Value.Position, map[string]*yamldoc.Node{"for": node.Value})
	}
	e, ok := r.fields(node.Value, waitKeys).get("until")
	if !ok {
		return nil
	}
	if _, err := time.Parse(time.RFC3339, e.Value.Text); err != nil && !e.Value.HasExpression() {
		r.Expected(e.Value, e.What(), "a time with its zone, such as 2027-01-08T09:00:00Z")
	}
	return yamldoc.Object(node.Value.Position, map[string]*yamldoc.Node{"until": e.Value})
}

func (r *reader) readGate(step *workflow.Step, n *yamldoc.Node) *yamldoc.Node {
	f := r.fields(n, gateKeys)
	step.GateTimeout = defaultGateTimeout
	if e, ok := f.get("timeout"); ok {
		step.GateTimeout, _ = r.duration(e, limits.WaitTime)
	}
	prompt, approvers := n.WithText("Approve "+step.ID+"?"), &yamldoc.Node{Position: n.Position, Kind: yamldoc.List}
	if e, ok := f.get("prompt"); ok {
		prompt = r.textSetting(e)
	}
	if e, ok := f.get("approvers"); ok {
		approvers = r.textsSetting(e)
		// One expression may give the whole list; any other text is a list of one.
		if template := r.template(approvers); template == nil || !template.IsSingle() {
			approvers = &yamldoc.Node{Position: approvers.Position, Kind: yamldoc.List, Items: yamldoc.OneOrMany(approvers)}
		}
	}
	return yamldoc.Object(n.Position, map[string]*yamldoc.Node{"prompt": prompt, "approvers": approvers})
}

func (r *reader) readCall(step *workflow.Step, n *yamldoc.Node) (input *yamldoc.Node) {
	f := r.fields(n, callKeys)
	if e, ok := f.get("workflow"); ok {
		if step.Calls, ok = r.literal(e, "the name of a workflow"); ok {
			r.calls = append(r.calls, reference{node: e.Value, step: step})
		}
	}
	if e, ok := f.get("input"); ok {
		return e.Value
	}
	return yamldoc.Object(n.Position, nil)
}
