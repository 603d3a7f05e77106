package runs

import (
	"cmp"
	"context"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// line names the runs that take turns with each other, and has the rule by which they do.
type line struct {
	name string
	workflow.Concurrency
}

// lineFor gives the line of a run with the given plan. The deployed `concurrency` goes before the plan's
// own, or a replay would pass a limit that was set after its run began.
func (s *Service) lineFor(ctx context.Context, run *ledger.Run, own *workflow.Plan) (line, error) {
	release, err := s.Catalog(ctx)
	if err != nil {
		return line{}, err
	}
	if latest := release.Workflows[own.Name].Plan; latest != nil && latest.Concurrency != nil && latest.Version() != own.Version() {
		// The new key may be for inputs of another shape.
		if found, err := s.lineOf(ctx, run, latest); variables.Fault(err, "") == nil {
			return found, err
		}
	}
	return s.lineOf(ctx, run, own)
}

// lineOf evaluates the workflow's `concurrency` key, and names the line of the runs that share it.
func (s *Service) lineOf(ctx context.Context, run *ledger.Run, plan *workflow.Plan) (line, error) {
	rule := *cmp.Or(plan.Concurrency, &workflow.Concurrency{})
	if rule.Key == nil {
		return line{ledger.Derive(plan.Name), rule}, nil
	}
	key, site := rule.Key, variables.Site{View: progress.New(ctx, s.Ledger, plan, run, run.Last())}
	result, err := s.Variables.Eval(ctx, site, key, expression.Plain)
	if fault := variables.Fault(err, ""); fault != nil {
		return line{}, failure.New(failure.Expression, "the `concurrency` key: %s", fault.Message)
	} else if err != nil {
		return line{}, err
	}
	if result == nil {
		return line{}, failure.New(failure.Expression, "the `concurrency` key, %v, is null", key.Source())
	}
	text, err := variables.KeyText("the `concurrency` key", result)
	return line{ledger.Derive(plan.Name, text), rule}, err
}
