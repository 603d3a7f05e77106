// Package incidents groups the runs that are now failed by workflow, step and category, and dismisses them.
package incidents

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/fanout"
	"github.com/reprise/reprise/shared/ledger"
)

// dismissTime is how long a request dismisses runs, to answer within API Gateway's 30 seconds.
const dismissTime = 18 * time.Second

// Service lists and dismisses incidents.
type Service struct {
	Ledger *ledger.Ledger
	Clock  clock.Clock
}

// Incident is the failed runs of one cause.
type Incident struct {
	ledger.Cause
	Runs            int
	FirstAt, LastAt time.Time
	// Latest is the id of the run that failed last.
	Latest string
}

// Cursor is the incident's place in the list.
func (i *Incident) Cursor() string {
	return fmt.Sprintf("%015d %s %s %s", i.FirstAt.UnixMilli(), i.Workflow, i.Step, i.Category)
}

// List gives all incidents, the one that began last first. That order holds while more runs fail.
func (s *Service) List(ctx context.Context) ([]*Incident, error) {
	byCause := map[ledger.Cause]*Incident{}
	err := s.Ledger.EachFailure(ctx, func(failed ledger.Failure) {
		incident := byCause[failed.Cause]
		if incident == nil {
			incident = &Incident{Cause: failed.Cause, FirstAt: failed.At}
			byCause[failed.Cause] = incident
		}
		if incident.Runs++; failed.At.Before(incident.FirstAt) {
			incident.FirstAt = failed.At
		}
		if !failed.At.Before(incident.LastAt) {
			incident.LastAt, incident.Latest = failed.At, failed.Run
		}
	})
	return slices.SortedFunc(maps.Values(byCause), func(a, b *Incident) int { return strings.Compare(b.Cursor(), a.Cursor()) }), err
}

// DismissRun takes a failed run out of its incident. It stays failed, and can still be replayed.
func (s *Service) DismissRun(ctx context.Context, id, by string) (run *ledger.Run, err error) {
	err = ledger.Retry(ctx, func() error {
		if run, err = s.Ledger.Run(ctx, id); err != nil {
			return err
		}
		if run.Status() != ledger.Failed {
			return refusal.Coded(refusal.Conflict, refusal.NotFailed, "run %s is %s, and only a failed run can be dismissed", id, run.Status())
		}
		return s.dismiss(ctx, run, by)
	})
	return run, err
}

func (s *Service) dismiss(ctx context.Context, run *ledger.Run, by string) error {
	if !run.InIncident() {
		return nil
	}
	run.Last().DismissedBy = by
	return s.Ledger.Save(ctx, run)
}

// Dismiss dismisses the runs of an incident that had failed by the given time, and counts them. more
// is set if the time ran out first.
func (s *Service) Dismiss(ctx context.Context, cause ledger.Cause, until time.Time, by string) (dismissed int, more bool, err error) {
	var ids []string
	end := s.Clock.Now().Add(dismissTime)
	err = s.Ledger.EachFailure(ctx, func(failed ledger.Failure) {
		if failed.Cause == cause {
			ids = append(ids, failed.Run)
		}
	})
	var count atomic.Int64
	for some := range slices.Chunk(ids, 100) {
		if more = s.Clock.Now().After(end); more || err != nil {
			break
		}
		err = fanout.Each(s.Ledger.AtOnce, some, func(_ int, id string) error {
			return ledger.Retry(ctx, func() error {
				run := &ledger.Run{ID: id}
				err := s.Ledger.Load(ctx, run)
				if err != nil || !run.InIncident() || run.Cause() != cause || run.Last().EndedAt.Truncate(time.Millisecond).After(until) {
					return err
				}
				if err = s.dismiss(ctx, run, by); err == nil {
					count.Add(1)
				}
				return err
			})
		})
	}
	return int(count.Load()), more, err
}
