package bulk

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	// runsPerList is how many failed runs are looked at for one list.
	runsPerList = 250
	// atOnce bounds the checks and the replays in flight, each of which is a few round trips on AWS.
	atOnce = 32
)

// countFor counts until all failed runs have been looked at or the time is up, passes each list
// to keep, and returns the first ids.
func (s *Service) countFor(ctx context.Context, bulk *ledger.Bulk, most time.Duration, keep func(*ledger.BulkList) error) ([]string, error) {
	var ids []string
	for end := s.Clock.Now().Add(most); bulk.Counting && s.Clock.Now().Before(end); {
		list, err := s.count(ctx, bulk)
		if err == nil && list != nil {
			ids, err = appendIDs(ids, list), keep(list)
		}
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// count looks at the next failed runs, and returns the list of those to replay, or nil for none.
// It leaves the bulk replay unchanged if it fails.
func (s *Service) count(ctx context.Context, bulk *ledger.Bulk) (*ledger.BulkList, error) {
	terms := bulk.Terms
	runs, err := s.Ledger.Runs(ctx, ledger.RunFilter{
		Workflow: terms.Workflow, Status: ledger.Failed, Since: terms.Since, Until: terms.Until, Before: bulk.Before, Limit: runsPerList,
	})
	if err != nil {
		return nil, err
	}
	ready := make([]bool, len(runs))
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(atOnce)
	for i, run := range runs {
		if selects(bulk, run) {
			checks.Go(func() (err error) {
				if ready[i], err = s.ready(ctx, run, terms); err == nil || mayPass(ctx, err) {
					return err
				}
				s.Log.WarnContext(ctx, "a bulk replay left out a run that it cannot read", "run", run.ID, "error", err)
				return nil
			})
		}
	}
	if err := checks.Wait(); err != nil {
		return nil, err
	}
	list := bulk.List(bulk.Lists)
	for i, run := range runs {
		if bulk.Before = run.Cursor(); ready[i] {
			list.Runs = append(list.Runs, targetOf(run))
		}
	}
	if bulk.Counting = len(runs) == runsPerList; len(list.Runs) == 0 {
		return nil, nil
	}
	bulk.Total, bulk.Lists = bulk.Total+len(list.Runs), bulk.Lists+1
	return list, nil
}

// mayPass reports whether an error is worth waiting out. Any other is one run's own, and must not
// hold up the rest.
func mayPass(ctx context.Context, err error) bool {
	return errors.Is(err, table.ErrUnavailable) || ctx.Err() != nil
}

func targetOf(run *ledger.Run) ledger.BulkTarget {
	return ledger.BulkTarget{Run: run.ID, Execution: run.Last().Number}
}
