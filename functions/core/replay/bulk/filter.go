package bulk

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

// choice is what becomes of a failed run. It is empty for one that the filters do not select.
type choice struct {
	target  *ledger.BulkTarget
	leftOut refusal.Code
	// alone is set for a called run that is replayed without its caller.
	alone bool
}

func (s *Service) choose(ctx context.Context, bulk *ledger.Bulk, run *ledger.Run) (choice, error) {
	if selected, err := s.selects(ctx, bulk, run); err != nil || !selected {
		return choice{}, err
	}
	if !run.InIncident() {
		return choice{leftOut: refusal.Dismissed}, nil
	}
	if run.Trigger.Kind == ledger.ByCall && bulk.Terms.Workflow == "" { // Its caller may be selected too.
		return choice{leftOut: called}, nil
	}
	callers, err := s.callers(ctx, run)
	switch {
	case err != nil:
		return choice{}, err
	case slices.ContainsFunc(callers, (*ledger.Run).Dismissed):
		return choice{leftOut: refusal.Dismissed}, nil
	case len(callers) == 0:
		return s.byItself(ctx, bulk, run, false)
	}
	return s.through(ctx, bulk, run, callers[len(callers)-1])
}

func (s *Service) byItself(ctx context.Context, bulk *ledger.Bulk, run *ledger.Run, hasCaller bool) (choice, error) {
	chosen := choice{target: targetOf(run), alone: hasCaller}
	outlook, err := s.Replayer.Foresee(ctx, *chosen.target, bulk.Terms)
	switch {
	case slices.ContainsFunc(outlook.Called, (*ledger.Run).Dismissed):
		chosen.leftOut = refusal.Dismissed
	case outlook.GivenUp: // Only a caller's replay makes again what its failure path has undone.
		chosen.leftOut = callerMovedOn
	default:
		chosen.leftOut = outlook.Refusal
	}
	return chosen, err
}

// through has the topmost caller replay a called run, unless that would send others that were not asked for.
func (s *Service) through(ctx context.Context, bulk *ledger.Bulk, run, caller *ledger.Run) (choice, error) {
	if caller.Status() != ledger.Failed && caller.Status() != ledger.Succeeded {
		return choice{leftOut: callerMovedOn}, nil
	}
	target := targetOf(run)
	target.Through = targetOf(caller)
	outlook, err := s.Replayer.Foresee(ctx, *target.Through, bulk.Terms)
	if err != nil {
		return choice{}, err
	}
	if !slices.ContainsFunc(outlook.Called, func(reached *ledger.Run) bool { return reached.ID == run.ID }) {
		if outlook.Refusal == "" || outlook.Refusal == refusal.NothingToRun {
			outlook.Refusal = callerMovedOn
		}
		return choice{leftOut: outlook.Refusal}, nil
	}
	if exact, err := s.allAskedFor(ctx, bulk, outlook.Called); err != nil {
		return choice{}, err
	} else if !exact {
		return s.byItself(ctx, bulk, run, true)
	}
	return choice{target: target, leftOut: outlook.Refusal}, nil
}

// allAskedFor reports whether each of the called runs that failed, or that someone cancelled, is
// selected, or is above or below one that is.
func (s *Service) allAskedFor(ctx context.Context, bulk *ledger.Bulk, reached []*ledger.Run) (bool, error) {
	callerOf, selected, above := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, run := range reached {
		callerOf[run.ID] = run.Trigger.Run
		matches, err := s.Ledger.Matches(ctx, filterOf(bulk.Terms), run)
		if matches {
			selected[run.ID], err = s.selects(ctx, bulk, run)
		}
		if err != nil || run.Dismissed() {
			return false, err
		}
		for id := run.ID; selected[run.ID] && id != ""; id = callerOf[id] { // A caller comes before the runs that it called.
			above[id] = true
		}
	}
	return !slices.ContainsFunc(reached, func(run *ledger.Run) bool {
		asked := above[run.ID]
		for id := run.ID; id != ""; id = callerOf[id] {
			asked = asked || selected[id]
		}
		return !asked && (run.Status() == ledger.Failed || run.Status() == ledger.Cancelled && run.Last().CancelledBy != "run "+run.Trigger.Run)
	}), nil
}

// callers lists those of a run's callers that are kept, the topmost last.
func (s *Service) callers(ctx context.Context, run *ledger.Run) (callers []*ledger.Run, err error) {
	for run.Trigger.Kind == ledger.ByCall {
		if run, err = s.Ledger.Run(ctx, run.Trigger.Run); errors.Is(err, ledger.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		callers = append(callers, run)
	}
	return callers, nil
}

func filterOf(terms ledger.BulkTerms) ledger.RunFilter {
	return ledger.RunFilter{
		Workflow: terms.Workflow, Statuses: []ledger.Status{ledger.Failed}, Since: terms.Since, Until: terms.Until, Label: terms.Label, Text: terms.Text,
	}
}

// selects applies the filters that the list of runs does not.
func (s *Service) selects(ctx context.Context, bulk *ledger.Bulk, run *ledger.Run) (bool, error) {
	last, terms := run.Last(), bulk.Terms
	switch {
	case last.Error == nil || last.EndedAt.After(bulk.StartedAt):
		return false, nil
	case terms.Category != "" && !(failure.When{terms.Category}).Matches(last.Error):
		return false, nil
	case terms.Step != "":
		return s.failedAt(ctx, run, terms.Step)
	}
	return !terms.NoStep || last.Error.Step == "", nil
}

// failedAt reports whether the run failed at a step, given by its path or its id. After a slash
// comes the step at which the called run failed.
func (s *Service) failedAt(ctx context.Context, run *ledger.Run, step string) (bool, error) {
	cause := run.Last().Error
	if cause == nil {
		return false, nil
	}
	own, inChild, isDeeper := strings.Cut(step, "/")
	matches := own == cause.Step || own == run.Cause().Step
	if !matches || !isDeeper {
		return matches, nil
	}
	view, err := progress.Open(ctx, s.Ledger, run)
	if err != nil {
		return false, err
	}
	call := view.Find(cause.Step)
	if call == nil || call.Call == nil {
		return false, view.Err()
	}
	child, err := s.Ledger.Run(ctx, call.Call.Run)
	if err != nil {
		return false, err
	}
	return s.failedAt(ctx, child, inChild)
}
