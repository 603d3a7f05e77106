package history

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

// Summary shows a plan without its steps, with the ticks that follow now.
func Summary(plan *workflow.Plan, now time.Time) view.WorkflowSummary {
	return view.WorkflowSummary{
		Concurrency: concurrency(plan.Concurrency), Name: plan.Name, Version: plan.Version(), Description: view.Text(plan.Description),
		Triggers: each(plan.Triggers, func(t workflow.Trigger) view.WorkflowTrigger { return trigger(plan, t, now) }),
		OnError:  view.Text(plan.OnError), OnErrorFrom: view.Text(plan.OnErrorFrom),
	}
}

func concurrency(rule *workflow.Concurrency) *view.Concurrency {
	if rule == nil {
		return nil
	}
	shown := &view.Concurrency{Key: written(rule.Key), Limit: rule.Limit, Overflow: "queue"}
	if rule.Skip {
		shown.Overflow = "skip"
	}
	return shown
}

// Definition shows a whole plan.
func Definition(plan *workflow.Plan, current bool, now time.Time) view.Workflow {
	return view.Workflow{
		WorkflowSummary: Summary(plan, now), Current: current, Input: plan.Input,
		TimeoutSeconds: secondsIfSet(plan.Timeout), Steps: each(plan.Steps, node), Output: written(plan.Output),
	}
}

func trigger(plan *workflow.Plan, t workflow.Trigger, now time.Time) view.WorkflowTrigger {
	spec := triggers.All.Of(t)
	shown := view.WorkflowTrigger{Kind: spec.Kind, Next: []view.Time{}}
	if spec.Show != nil {
		spec.Show(&shown, plan, t, now)
	}
	return shown
}

func node(step *workflow.Step) view.Node {
	shown := view.Node{
		ID: step.ID, Kind: string(step.Kind), Description: view.Text(step.Description),
		If: written(step.If), Settings: written(step.Settings),
		GateTimeoutSeconds: secondsIfSet(step.GateTimeout), Calls: view.Text(step.Calls),
		Branches: each(step.Branches, func(b *workflow.Branch) view.Branch {
			return view.Branch{If: written(b.If), Steps: each(b.Steps, node)}
		}),
		OnFailure: each(step.OnFailure, func(e *workflow.Edge) view.Edge {
			return view.Edge{
				When: list(e.When), NotInDoubt: e.NotInDoubt, Steps: each(e.Steps, node), Output: written(e.Output),
				Then: string(e.Then), Target: view.Text(e.Target),
			}
		}),
	}
	if step.Action != nil {
		shown.Action = action(step.Action)
	}
	if rounds := step.Repeat; rounds != nil {
		shown.Repeat = &view.Repeat{Until: written(rounds.Until), EverySeconds: rounds.Every.Seconds(), Max: rounds.Max}
	}
	if await := step.Await; await != nil {
		shown.Await = &view.Await{TimeoutSeconds: await.Timeout.Seconds(), LookbackSeconds: await.Lookback.Seconds()}
	}
	if loop := step.Foreach; loop != nil {
		shown.Foreach = &view.Foreach{Policy: "fail_fast", Concurrency: loop.Concurrency, Key: written(loop.Key)}
		if loop.Continue {
			shown.Foreach.Policy = "continue"
		}
	}
	return shown
}

func action(a *workflow.Action) *view.Action {
	once := a.Idempotency
	shown := &view.Action{
		Uses: view.Text(a.Uses), Service: view.Text(a.Service), TimeoutSeconds: a.Timeout.Seconds(), Origins: map[string]string{},
		Undoes: view.Text(a.Undoes), Sensitive: a.Sensitive,
		Retry: Retry(a.Retry),
		Idempotency: view.Idempotency{
			Mode: string(once.Mode), Header: once.Header, WindowSeconds: once.Window.Seconds(),
			Key: written(once.Key), TTLSeconds: once.TTL.Seconds(), Check: written(once.Check),
		},
	}
	for name, origin := range a.Origins {
		shown.Origins[name] = string(origin)
	}
	return shown
}

// Retry shows a retry policy with its waits.
func Retry(policy retry.Policy) view.Retry {
	shown := view.Retry{
		Attempts: policy.Attempts, DelaySeconds: policy.Delay.Seconds(), Multiplier: policy.Multiplier,
		MaxDelaySeconds: policy.MaxDelay.Seconds(), Jitter: string(policy.Jitter), When: list(policy.When),
		WaitsSeconds: []float64{}, Waits: []view.Wait{},
	}
	for failed := 1; failed < policy.Attempts && len(policy.When) > 0; failed++ {
		least, most := policy.Bounds(failed)
		shown.WaitsSeconds = append(shown.WaitsSeconds, policy.Backoff(failed).Seconds())
		shown.Waits = append(shown.Waits, view.Wait{LeastSeconds: least.Seconds(), MostSeconds: most.Seconds()})
	}
	return shown
}

func written(value *expression.Value) json.RawMessage {
	text, _ := jsonvalue.Marshal(value.Source()) // A sealed plan has been encoded once already.
	return text
}

func secondsIfSet(d time.Duration) *float64 {
	if d == 0 {
		return nil
	}
	return new(d.Seconds())
}

// each maps a list to one that is never nil, and so never null.
func each[From, To any](items []From, show func(From) To) []To {
	shown := make([]To, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return shown
}

func list(words []string) []string { return append([]string{}, words...) }

// Workflows lists a release's workflows by name.
func (r Reader) Workflows(release *workflow.Release, paging Paging) (view.Page[view.WorkflowSummary], error) {
	const name = "workflows"
	after, err := decodeKey(name, paging.Cursor)
	if err != nil {
		return view.Page[view.WorkflowSummary]{}, err
	}
	names := slices.DeleteFunc(release.Names(), func(workflow string) bool { return workflow <= after })
	values, now := &values{reader: r}, r.Clock.Now()
	return pageOf(name, names, paging.Limit, values, strings.Clone, func(workflow string) (view.WorkflowSummary, bool, error) {
		shown := Summary(release.Workflows[workflow].Plan, now)
		values.spent += len(shown.Description)
		for _, trigger := range shown.Triggers {
			values.spent += len(trigger.Input)
		}
		return shown, true, nil
	})
}
