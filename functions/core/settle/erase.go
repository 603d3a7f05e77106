package settle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/fanout"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

// Erase removes a run with the runs that it called and its handlers' runs. One write begins that, and
// the sweep finishes whatever is left when the context ends or the process dies.
func (s *Service) Erase(ctx context.Context, id string) error {
	var run *ledger.Run
	err := ledger.Retry(ctx, func() (err error) {
		if run, err = s.erasable(ctx, id); err != nil {
			return err
		}
		if run.Trigger.Kind == ledger.ByCall {
			if _, err := s.Ledger.Run(ctx, run.Trigger.Run); !errors.Is(err, ledger.ErrNotFound) {
				return cmp.Or(err, refusal.Coded(refusal.Conflict, refusal.HasCaller, "run %s was called by run %s: erase that, and it goes too", id, run.Trigger.Run))
			}
		}
		run.Strip(ledger.Erasing, s.Clock.Now())
		return s.Ledger.Save(ctx, run)
	})
	if err != nil {
		return err
	}
	if err := s.eraseRest(ctx, run); err != nil {
		s.Log.WarnContext(ctx, "the sweep will finish the erasure", "run", id, "error", err)
	}
	return nil
}

// erasable reads a run, and refuses if it or any run that goes with it is under way.
func (s *Service) erasable(ctx context.Context, id string) (*ledger.Run, error) {
	run, _, err := s.Settled(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case run.Status().Open():
		return nil, refusal.Coded(refusal.Conflict, refusal.NotEnded, "run %s has not ended: cancel it, or erase it once it has", id)
	case run.Owed:
		return nil, refusal.Coded(refusal.Conflict, refusal.InFlight, "run %s still has an attempt in flight: erase it once that has ended", id)
	}
	return run, s.eachOffspring(ctx, run, func(id string) error {
		if _, err := s.erasable(ctx, id); !errors.Is(err, ledger.ErrNotFound) {
			return err
		}
		return nil
	})
}

// eachOffspring visits the ids of the runs that a run has called, and of its handlers' runs.
func (s *Service) eachOffspring(ctx context.Context, run *ledger.Run, visit func(id string) error) error {
	var ids []string
	for _, execution := range run.Executions {
		if execution.Handler != "" {
			ids = append(ids, execution.Handler)
		}
	}
	for step, err := range s.Ledger.EachStep(ctx, run.ID) {
		if err != nil {
			return err
		}
		if step.Call != nil {
			ids = append(ids, step.Call.Runs()...)
		}
	}
	return fanout.Each(s.Ledger.AtOnce, ids, func(_ int, id string) error { return visit(id) })
}

// eraseRest removes all that belongs to a stripped run. It may be repeated.
func (s *Service) eraseRest(ctx context.Context, run *ledger.Run) error {
	err := s.eachOffspring(ctx, run, func(id string) error {
		var offspring *ledger.Run
		err := ledger.Retry(ctx, func() (err error) {
			if offspring, _, err = s.Settled(ctx, id); err != nil {
				return err
			}
			if offspring.Status().Open() || offspring.Owed {
				return fmt.Errorf("run %s was replayed as its erasure began, and is erased once it has ended", id)
			}
			offspring.Strip(ledger.Erasing, s.Clock.Now())
			return s.Ledger.Save(ctx, offspring)
		})
		if errors.Is(err, ledger.ErrNotFound) { // It has expired, or is Erasing by itself.
			return nil
		} else if err != nil {
			return err
		}
		return s.eraseRest(ctx, offspring)
	})
	if err != nil {
		return err
	}
	return s.Ledger.EraseRecords(ctx, run.ID)
}

// FinishErasures goes over each erasure that has begun once more, and then has the store forget what they deleted.
func (s *Service) FinishErasures(ctx context.Context) error {
	const atOnce = 1000
	runs, first := s.Ledger.ErasingRuns(ctx, atOnce)
	runs = slices.DeleteFunc(runs, func(run *ledger.Run) bool {
		err := s.eraseRest(ctx, run)
		first = cmp.Or(first, err)
		return err != nil
	})
	if len(runs) == 0 {
		return first
	}
	if err := s.Ledger.Purge(ctx); err != nil {
		return err
	}
	for _, run := range runs {
		run.Erasure = ledger.Erased
		if err := s.Ledger.Save(ctx, run); !errors.Is(err, table.ErrConflict) {
			first = cmp.Or(first, err)
		}
	}
	return first
}
