package settle

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/fanout"
	"github.com/reprise/reprise/shared/ledger"
)

// A request gathers runs and cancels them for so long, to answer within API Gateway's 30 seconds.
const (
	gatherTime = 6 * time.Second
	cancelTime = 16 * time.Second
)

// Cancellation is what came of a cancel of many runs.
type Cancellation struct {
	// Runs holds the ids of those that were cancelled, or would be.
	Runs []string
	// More is set if the time ran out before all that match had been seen to.
	More bool
}

// CancelMany cancels the open runs that match the filter now, or with preview only lists them.
func (s *Service) CancelMany(ctx context.Context, filter ledger.RunFilter, by string, preview bool) (done Cancellation, err error) {
	runs, more, err := s.gatherOpen(ctx, filter)
	if done.More = more; preview || err != nil {
		for _, run := range runs {
			done.Runs = append(done.Runs, run.ID)
		}
		return done, err
	}
	// A queued run would start when one that holds its place is cancelled, and a caller would fail when its called run is.
	turn := func(run *ledger.Run) int {
		switch {
		case run.Trigger.Kind == ledger.ByCall:
			return 2
		case run.Status() == ledger.Queued:
			return 0
		}
		return 1
	}
	slices.SortStableFunc(runs, func(a, b *ledger.Run) int { return cmp.Or(turn(a)-turn(b), a.StartedAt().Compare(b.StartedAt())) })
	for end := s.Clock.Now().Add(cancelTime); len(runs) > 0; {
		if s.Clock.Now().After(end) {
			done.More = true
			break
		}
		count := 1
		for count < min(len(runs), s.Ledger.AtOnce) && turn(runs[count]) == turn(runs[0]) && turn(runs[0]) < 2 {
			count++
		}
		cancelled := make([]string, count)
		err := fanout.Each(s.Ledger.AtOnce, runs[:count], func(i int, run *ledger.Run) error {
			_, err := s.Cancel(ctx, run.ID, by)
			if err == nil {
				cancelled[i] = run.ID
			} else if refusal.KindOf(err) != 0 || errors.Is(err, ledger.ErrNotFound) { // It has ended meanwhile.
				return nil
			}
			return err
		})
		if err != nil {
			return done, err
		}
		done.Runs, runs = append(done.Runs, slices.DeleteFunc(cancelled, func(id string) bool { return id == "" })...), runs[count:]
	}
	return done, nil
}

// gatherOpen lists queued runs before any other, so that they are all there whenever others are.
func (s *Service) gatherOpen(ctx context.Context, filter ledger.RunFilter) (runs []*ledger.Run, more bool, err error) {
	end, wanted, seen := s.Clock.Now().Add(gatherTime), filter.Statuses, map[string]bool{}
	for _, status := range []ledger.Status{ledger.Queued, ledger.Running, ledger.Waiting} {
		if len(wanted) > 0 && !slices.Contains(wanted, status) {
			continue
		}
		filter.Statuses = []ledger.Status{status}
		for before, first := "", true; first || before != ""; first = false {
			if s.Clock.Now().After(end) {
				return runs, true, nil
			}
			var page []*ledger.Run
			if page, before, err = s.Ledger.Runs(ctx, filter, before, 1000); err != nil {
				return nil, false, err
			}
			for _, run := range page {
				if !seen[run.ID] {
					seen[run.ID], runs = true, append(runs, run)
				}
			}
		}
	}
	return runs, false, nil
}
