package flowtest

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

// understudy names the workflow that a mocked call runs. No file can give one this name.
const understudy = "(mock)"

// cast gives the test's plans, with each mocked call turned to a workflow of one action, which
// gives the call's answer. The call itself then fails and is replayed as any other.
func (t *Test) cast() ([]*workflow.Plan, error) {
	all := slices.Concat(t.mocks...)
	for _, s := range t.stages {
		all = append(all, s.mocks...)
	}
	calls := slices.DeleteFunc(all, func(m *mock) bool { return m.step.Kind != workflow.Call })
	if len(calls) == 0 {
		return t.plans, nil
	}
	once := retry.Default()
	once.Attempts = 1
	settings, err := expression.NewValue(map[string]any{})
	stub := &workflow.Plan{Name: understudy, Steps: []*workflow.Step{{
		ID: "answer", Kind: workflow.Uses, Settings: settings,
		Action: &workflow.Action{Retry: once, Timeout: limits.WaitTime, Idempotency: workflow.Idempotency{Mode: workflow.ModeKey, Window: limits.WaitTime}},
	}}}
	plans, err := []*workflow.Plan{stub}, errors.Join(err, stub.Seal())
	for _, original := range t.plans {
		plan, undecoded := workflow.Decode(original.Encoded())
		if undecoded != nil {
			return nil, undecoded
		}
		for _, call := range calls {
			if original.Step(call.step.ID) == call.step {
				plan.Step(call.step.ID).Calls = understudy
			}
		}
		plans, err = append(plans, plan), errors.Join(err, plan.Seal())
	}
	return plans, err
}
