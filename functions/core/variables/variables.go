// Package variables gives an expression the variables that it names, from a run's records.
package variables

import (
	"context"
	"errors"
	"maps"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// TimeLayout is how times appear in values: RFC 3339, in UTC, with milliseconds.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Source holds what variables need besides the ledger.
type Source struct {
	Clock   clock.Clock
	Catalog workflow.Catalog
	BaseURL string
}

// Site is where an expression stands.
type Site struct {
	*progress.View
	Scope ledger.Scope
	// Step is nil for the workflow's output.
	Step *workflow.Step
	// Error is the failure in scope, on a failure path.
	Error *failure.Error
	// Reveal, if set, opens the outputs of the sensitive steps that are named.
	Reveal func(tree any) (any, error)
}

// At returns the site of a step's own expressions.
func At(place progress.Place) Site {
	site := Site{View: place.View, Scope: place.Scope, Step: place.Step}
	if owner := place.Step.PathOwner(); owner != nil {
		site.Error = place.To(owner).Record().Error
	}
	return site
}

// RunURL is the address of a run's page.
func (s Source) RunURL(id string) string { return s.BaseURL + "/runs/" + id }

// Eval evaluates a value that mentions no secret.
func (s Source) Eval(ctx context.Context, site Site, value *expression.Value, style expression.Style) (any, error) {
	env, err := s.Env(ctx, site, value.Refs())
	if err != nil {
		return nil, err
	}
	return value.Eval(env, expression.Options{Style: style})
}

// Env loads the variables that the expressions read, but for `secrets`. An error that is a *failure.Error
// fails the step; any other is the store's.
func (s Source) Env(ctx context.Context, site Site, refs expression.Refs) (expression.Env, error) {
	env := expression.Env{expression.ClockKey: s.Clock, expression.ContextKey: ctx}
	for _, root := range refs.Roots {
		var err error
		switch run := site.Run; root {
		case "input":
			env[root], err = site.Ledger.Parts(ctx, run.Input, refs.Input)
		case "steps":
			env[root], err = site.steps(ctx, refs.Steps)
		case "item":
			env[root], err = site.item(ctx)
		case "index":
			env[root] = site.index()
		case "previous":
			env[root], err = site.previous(ctx, refs.Previous)
		case "trigger":
			var delivery any
			delivery, err = site.Ledger.Tree(ctx, run.Trigger.Delivery)
			env[root] = Trigger(run.Trigger.Kind, delivery)
		case "step":
			env[root] = map[string]any{"key": site.key()}
		case "error":
			env[root] = site.Error.Value()
		case "run":
			env[root] = map[string]any{
				"id": run.ID, "workflow": run.Workflow, "url": s.RunURL(run.ID), "started_at": run.StartedAt().UTC().Format(TimeLayout),
			}
		case "vars":
			var release *workflow.Release
			if release, err = s.Catalog(ctx); err == nil {
				env[root] = release.Vars
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return env, site.Err()
}

// key is an action's current key. Any other step has one that never changes.
func (site Site) key() string {
	address := site.Scope.Of(site.Step)
	if site.Step.Kind.IsAction() {
		return site.Record(address).Effect.Key
	}
	return ledger.Derive("key", site.Run.UniqueID(), address.String())
}

// Trigger is the variable `trigger`.
func Trigger(kind ledger.TriggerKind, delivery any) map[string]any {
	fields := map[string]any{"kind": string(kind), "headers": map[string]any{}, "query": map[string]any{}, "group": nil}
	given, _ := delivery.(map[string]any)
	maps.Copy(fields, given)
	return fields
}

func (site Site) steps(ctx context.Context, refs []expression.StepRef) (map[string]any, error) {
	// Outputs are read only where they are named, and a loop's results only where they are.
	output, results := map[string]bool{}, map[string]bool{}
	for _, ref := range refs {
		output[ref.ID] = output[ref.ID] || ref.ReadsOutput()
		results[ref.ID] = results[ref.ID] || ref.ReadsOutput() && (ref.Member == "" || ref.Member == "results")
	}
	steps := make(map[string]any, len(output))
	for _, ref := range refs {
		if steps[ref.ID] != nil {
			continue
		}
		fields := map[string]any{"status": string(ledger.Skipped), "output": nil, "error": nil}
		steps[ref.ID] = fields
		place := site.At(site.Plan.Step(ref.ID), site.Scope)
		if !place.OnTheWay() {
			continue
		}
		record := place.Record()
		fields["status"], fields["error"] = string(record.Shown()), record.Error.Value()
		var err error
		switch value := record.Output; {
		case !output[ref.ID]:
		case value.Results != nil && !results[ref.ID]:
			fields["output"], err = site.Ledger.Summary(ctx, value.Results)
		default:
			fields["output"], err = site.Ledger.Tree(ctx, value)
		}
		if err == nil && site.Reveal != nil && isSensitive(place.Step) {
			fields["output"], err = site.Reveal(fields["output"])
		}
		if err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// Fault tells a step's own failure from the store's trouble. It returns a copy of the *failure.Error in
// err, with the path as its step, or nil if there is none.
func Fault(err error, path string) *failure.Error {
	fault, ok := errors.AsType[*failure.Error](err)
	if !ok {
		return nil
	}
	placed := *fault
	placed.Step = path
	return &placed
}
