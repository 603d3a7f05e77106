package coretest

import (
	"time"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

// Object is a JSON object.
type Object = map[string]any

// Steps is a list of steps.
type Steps = []*workflow.Step

// Option changes a step as it is built.
type Option func(*workflow.Step)

// Value parses the expressions in a JSON tree, and panics if one is wrong.
func Value(source any) *expression.Value {
	value, err := expression.NewValue(source)
	if err != nil {
		panic(err)
	}
	return value
}

// Node is a step of any kind.
func Node(id string, kind workflow.Kind, settings any, options ...Option) *workflow.Step {
	step := &workflow.Step{ID: id, Kind: kind}
	if settings != nil {
		step.Settings = Value(settings)
	}
	if kind.IsAction() {
		policy := retry.Default()
		policy.Jitter = retry.JitterNone
		step.Action = &workflow.Action{Retry: policy, Timeout: 30 * time.Second, Idempotency: workflow.Idempotency{
			Mode: workflow.ModeSafe, Header: "Idempotency-Key", Window: 24 * time.Hour, TTL: 30 * 24 * time.Hour,
		}}
	}
	for _, option := range options {
		option(step)
	}
	return step
}

// Get is a read, in mode safe.
func Get(id string, options ...Option) *workflow.Step { return request(id, "GET", options) }

// Put is a write in mode key.
func Put(id string, options ...Option) *workflow.Step { return request(id, "PUT", options) }

// Post is a write in mode careful.
func Post(id string, options ...Option) *workflow.Step { return request(id, "POST", options) }

func request(id, method string, options []Option) *workflow.Step {
	byMethod := func(step *workflow.Step) {
		settings := &step.Action.Idempotency
		settings.Mode, settings.Writes = workflow.ModeOfMethod(method, workflow.ModeCareful), workflow.ModeCareful
	}
	return Node(id, workflow.HTTP, Object{"method": method, "url": "https://shop.example/" + id}, append([]Option{byMethod}, options...)...)
}

// ForEach runs the body for each of the run's input.items.
func ForEach(id string, settings workflow.Foreach, body Steps, options ...Option) *workflow.Step {
	step := Node(id, workflow.ForEach, "${{ input.items }}", options...)
	settings.Concurrency = 1
	step.Foreach, step.Branches = &settings, []*workflow.Branch{{Steps: body}}
	return step
}

// Parallel has one branch for each of the steps.
func Parallel(id string, branches Steps, options ...Option) *workflow.Step {
	step := Node(id, workflow.Parallel, nil, options...)
	for _, only := range branches {
		step.Branches = append(step.Branches, &workflow.Branch{Steps: Steps{only}})
	}
	return step
}

// Switch runs one step if the condition holds, and otherwise the other.
func Switch(id, condition string, then, otherwise *workflow.Step) *workflow.Step {
	step := Parallel(id, Steps{then, otherwise})
	step.Kind, step.Branches[0].If = workflow.Switch, Value(condition)
	return step
}

// Gate waits an hour for one of the approvers, or for anyone if there are none.
func Gate(id string, approvers ...any) *workflow.Step {
	step := Node(id, workflow.Gate, Object{"prompt": "Go ahead?", "approvers": append([]any{}, approvers...)})
	step.GateTimeout = time.Hour
	return step
}

// Call runs another workflow.
func Call(id, called string, options ...Option) *workflow.Step {
	step := Node(id, workflow.Call, nil, options...)
	step.Calls = called
	return step
}

// With adds a setting, such as a request's body.
func With(name string, setting any) Option {
	return func(step *workflow.Step) {
		settings := step.Settings.Source().(Object)
		settings[name] = setting
		step.Settings = Value(settings)
	}
}

// If gives the step a condition.
func If(condition string) Option { return func(step *workflow.Step) { step.If = Value(condition) } }

// InMode names the action's idempotency mode.
func InMode(mode workflow.Mode) Option {
	return func(step *workflow.Step) { step.Action.Idempotency.Mode, step.Action.Idempotency.Writes = mode, "" }
}

// BusinessKey gives the action a business key.
func BusinessKey(key any) Option {
	return func(step *workflow.Step) { step.Action.Idempotency.Key = Value(key) }
}

// Undoes names the step that the action takes back.
func Undoes(id string) Option { return func(step *workflow.Step) { step.Action.Undoes = id } }

// Sensitive has the action's output sealed.
func Sensitive(step *workflow.Step) { step.Action.Sensitive = true }

// OnFailure adds an edge, with the defaults of a workflow file.
func OnFailure(edge workflow.Edge) Option {
	if edge.When == nil {
		edge.When = failure.When{failure.GroupRetriable, failure.GroupPermanent}
	}
	if edge.Then == "" {
		edge.Then = workflow.ThenContinue
	}
	return func(step *workflow.Step) { step.OnFailure = append(step.OnFailure, &edge) }
}
