package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// label gives a new run its workflow's labels, and keeps as many of those that it inherits as fit.
func (s *Service) label(ctx context.Context, run *ledger.Run, plan *workflow.Plan) error {
	if len(plan.Labels) == 0 {
		return nil
	}
	labels, site := map[string]string{}, variables.Site{View: progress.New(ctx, s.Ledger, plan, run, run.Last())}
	for name, written := range plan.Labels {
		result, err := s.Variables.Eval(ctx, site, written, expression.Plain)
		var text string
		if err == nil && result != nil {
			if text, err = variables.KeyText("a label", value.Shown(result, "")); err == nil {
				labels[name] = fmt.Sprintf("%.*s", limits.LabelLength, text)
			}
		}
		if err != nil && variables.Fault(err, "") == nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(run.Labels)) {
		if _, own := labels[name]; !own && len(labels) < limits.RunLabels {
			labels[name] = run.Labels[name]
		}
	}
	run.Labels = labels
	return nil
}
