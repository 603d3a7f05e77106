package bulk

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/fanout"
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
	runs, next, err := s.Ledger.Runs(ctx, filterOf(bulk.Terms), bulk.Before, runsPerList)
	if err != nil {
		return nil, err
	}
	choices := make([]choice, len(runs))
	err = fanout.Each(atOnce, runs, func(i int, run *ledger.Run) (err error) {
		if choices[i], err = s.choose(ctx, bulk, run); err == nil || mayPass(ctx, err) {
			return err
		}
		s.Log.WarnContext(ctx, "a bulk replay left out a run that it cannot read", "run", run.ID, "error", err)
		choices[i] = choice{leftOut: unreadable}
		return nil
	})
	if err != nil {
		return nil, err
	}
	list := bulk.List(bulk.Lists)
	for i, chosen := range choices {
		if chosen.leftOut != "" {
			if bulk.LeftOut == nil {
				bulk.LeftOut = map[string]int{}
			}
			bulk.LeftOut[string(chosen.leftOut)]++
		} else if chosen.target != nil {
			list.Runs = append(list.Runs, *chosen.target)
			countCause(bulk, runs[i].Cause())
			if chosen.alone {
				bulk.Alone++
			}
		}
	}
	if bulk.Before, bulk.Counting = next, next != ""; !bulk.Counting {
		bulk.Terms.Label, bulk.Terms.Text = "", ""
	}
	if len(list.Runs) == 0 {
		return nil, nil
	}
	bulk.Total, bulk.Lists = bulk.Total+len(list.Runs), bulk.Lists+1
	return list, nil
}

// causesKept bounds the record, which each turn writes.
const causesKept = 50

func countCause(bulk *ledger.Bulk, cause ledger.Cause) {
	if at := slices.IndexFunc(bulk.Causes, func(known ledger.BulkCause) bool { return known.Cause == cause }); at >= 0 {
		bulk.Causes[at].Runs++
	} else if len(bulk.Causes) < causesKept {
		bulk.Causes = append(bulk.Causes, ledger.BulkCause{Cause: cause, Runs: 1})
	}
}

// mayPass reports whether an error is worth waiting out. Any other is one run's own, and must not
// hold up the rest.
func mayPass(ctx context.Context, err error) bool {
	return errors.Is(err, table.ErrUnavailable) || ctx.Err() != nil
}

func targetOf(run *ledger.Run) *ledger.BulkTarget {
	return &ledger.BulkTarget{Run: run.ID, Execution: run.Last().Number}
}
