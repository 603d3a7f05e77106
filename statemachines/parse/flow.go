package parse

import (
	"time"

	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

const (
	defaultConcurrency = 10
	defaultRounds      = 100
	// defaultPatience is the timeout of a gate or an await.
	defaultPatience = 7 * 24 * time.Hour
)

// syntax is how one flow node is written.
type syntax struct {
	form form
	// read fills in the step, which has depth steps around it. It gives what is evaluated as the
	// step's input, if anything is.
	read func(r *reader, step *workflow.Step, node yamldoc.Entry, depth int) *yamldoc.Node
}

var flowSyntax = map[workflow.Kind]syntax{
	workflow.Set:      {dataForm, (*reader).readSet},
	workflow.Log:      {textForm, (*reader).readMessage},
	workflow.Fail:     {textForm, (*reader).readMessage},
	workflow.Wait:     {either(durationForm, expressionForm, mapOf(waitKeys)), (*reader).readWait},
	workflow.Switch:   {listOf(mapOf(caseKeys)), (*reader).readSwitch},
	workflow.Parallel: {listOf(mapOf(branchKeys)), (*reader).readParallel},
	workflow.ForEach:  {mapOf(foreachKeys), (*reader).readForeach},
	workflow.Repeat:   {mapOf(repeatKeys), (*reader).readRepeat},
	workflow.Await:    {mapOf(awaitKeys), (*reader).readAwait},
	workflow.Gate:     {mapOf(gateKeys), (*reader).readGate},
	workflow.Call:     {mapOf(callKeys), (*reader).readCall},
}

func (r *reader) readFlow(step *workflow.Step, node yamldoc.Entry, depth int) {
	if settings := r.project.grammar.flow[step.Kind].read(r, step, node, depth); settings != nil {
		step.Settings = r.value(settings, site{step: step})
	}
}

func (*reader) readSet(_ *workflow.Step, node yamldoc.Entry, _ int) *yamldoc.Node { return node.Value }

func (r *reader) readMessage(_ *workflow.Step, node yamldoc.Entry, _ int) *yamldoc.Node {
	return r.textSetting(node)
}

func (r *reader) readParallel(step *workflow.Step, node yamldoc.Entry, depth int) *yamldoc.Node {
	for _, branch := range r.list(node) {
		r.readBranch(step, r.fields(branch, branchKeys), depth)
	}
	return nil
}

func (r *reader) readBranch(step *workflow.Step, f fields, depth int) *workflow.Branch {
	branch := &workflow.Branch{}
	if e, ok := f.get("steps"); ok {
		branch.Steps = r.readSteps(e, depth+1)
	}
	step.Branches = append(step.Branches, branch)
	return branch
}

func (r *reader) readSwitch(step *workflow.Step, node yamldoc.Entry, depth int) *yamldoc.Node {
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
	return nil
}

func (r *reader) readForeach(step *workflow.Step, node yamldoc.Entry, depth int) (items *yamldoc.Node) {
	f := r.fields(node.Value, foreachKeys)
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

func (r *reader) readRepeat(step *workflow.Step, node yamldoc.Entry, depth int) *yamldoc.Node {
	f := r.fields(node.Value, repeatKeys)
	step.Repeat = &workflow.Rounds{Max: defaultRounds}
	r.readBranch(step, f, depth)
	if e, ok := f.get("until"); ok {
		step.Repeat.Until = r.condition(e, site{step: step, role: endOfRound})
	}
	if e, ok := f.get("every"); ok {
		step.Repeat.Every, _ = r.span(e, limits.WaitTime)
	}
	if e, ok := f.get("max"); ok {
		step.Repeat.Max, _ = r.whole(e, 1, limits.Rounds)
	}
	return nil
}

func (r *reader) readAwait(step *workflow.Step, node yamldoc.Entry, _ int) *yamldoc.Node {
	settings, f := r.settings(node.Value, awaitKeys)
	r.project.options.Actions.Find(workflow.Emit).Check(written{r: r, node: node.Value, fields: f})
	r.refuseBareName(f)
	step.Await = &workflow.Awaiting{Timeout: defaultPatience}
	if e, ok := f.get("timeout"); ok {
		step.Await.Timeout, _ = r.duration(e, limits.WaitTime)
	}
	if e, ok := f.get("lookback"); ok {
		step.Await.Lookback, _ = r.span(e, limits.EventKept)
	}
	return settings
}

func (r *reader) readWait(_ *workflow.Step, node yamldoc.Entry, _ int) *yamldoc.Node {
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

func (r *reader) readGate(step *workflow.Step, node yamldoc.Entry, _ int) *yamldoc.Node {
	n := node.Value
	f := r.fields(n, gateKeys)
	step.GateTimeout = defaultPatience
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

func (r *reader) readCall(step *workflow.Step, node yamldoc.Entry, _ int) (input *yamldoc.Node) {
	n := node.Value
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
