package bulk

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	// Slice is how long one call of Work goes on taking turns. Its last turn may add longestWait,
	// so a function that runs it needs a few minutes more.
	Slice = 5 * time.Minute
	// longestWait is the most that a worker sleeps. The sweep sees to longer gaps.
	longestWait = time.Minute
	// leaseTime outlasts a turn.
	leaseTime = longestWait + time.Minute
)

// isFree reports whether a worker may take the bulk replay, and would soon have work.
func (s *Service) isFree(bulk *ledger.Bulk) bool {
	return bulk.Status.Open() && !s.Ledger.Holds(bulk.Lease) && bulk.NextAt.Sub(s.Clock.Now()) <= longestWait
}

// Work does one slice of a bulk replay, and kicks the next. Only the holder of the lease works,
// which keeps the rate. Should a turn be taken twice, the execution in each target keeps its run
// from being replayed twice.
func (s *Service) Work(ctx context.Context, id string) error {
	bulk, err := s.Ledger.Bulk(ctx, id)
	if err != nil || !s.isFree(bulk) {
		return err
	}
	end := s.Clock.Now().Add(Slice)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline)-leaseTime < Slice {
		end = s.Clock.Now().Add(max(time.Until(deadline)-leaseTime, time.Until(deadline)/4))
	}
	w := &worker{Service: s, bulk: bulk, owner: s.Ledger.Token()}
	for goOn := true; ; goOn = err == nil && s.Clock.Now().Before(end) && bulk.NextAt.Sub(s.Clock.Now()) <= longestWait {
		s.endIfDone(bulk)
		goOn = goOn && bulk.Status.Open()
		// The turn's result is worth saving also when the process is shutting down.
		if held, saveErr := w.save(context.WithoutCancel(ctx), goOn); saveErr != nil || !held {
			return errors.Join(err, saveErr)
		}
		if !goOn {
			break
		}
		err = w.turn(ctx)
	}
	if err != nil || !s.isFree(bulk) {
		return err
	}
	return s.Kick(ctx, id)
}

type worker struct {
	*Service
	bulk  *ledger.Bulk
	owner string
	// counted is a list that is not yet saved, and current the one that is being replayed.
	counted, current *ledger.BulkList
	// caughtUp is set after the first turn of replays, which may repeat one that was cut short.
	caughtUp bool
}

// save records progress, and renews or gives up the lease. It reports false if the bulk replay
// has been cancelled or taken over.
func (w *worker) save(ctx context.Context, keepLease bool) (held bool, err error) {
	bulk := w.bulk
	if bulk.Lease = nil; keepLease {
		bulk.Lease = w.Ledger.Lease(w.Clock.Now().Add(leaseTime))
		bulk.Lease.Owner = w.owner
	}
	records := []ledger.Record{bulk}
	if w.counted != nil {
		records, w.counted = append(records, w.counted), nil
	}
	if err := w.Ledger.Save(ctx, records...); !errors.Is(err, table.ErrConflict) {
		return err == nil, err
	}
	return false, ledger.Retry(ctx, func() error {
		stored, err := w.Ledger.Bulk(ctx, bulk.ID)
		if err != nil || stored.Lease == nil || stored.Lease.Owner != w.owner {
			return err
		}
		stored.Replayed, stored.Skipped, stored.Lease = bulk.Replayed, bulk.Skipped, nil
		return w.Ledger.Save(ctx, stored)
	})
}

// turn counts one list, or replays a second's worth of runs, the oldest first.
func (w *worker) turn(ctx context.Context) (err error) {
	bulk := w.bulk
	if bulk.Counting {
		w.counted, err = w.count(ctx, bulk)
		return err
	}
	if number := bulk.Lists - 1 - bulk.ListsDone; w.current == nil || w.current.Number != number {
		w.current = bulk.List(number)
		if err := w.Ledger.Load(ctx, w.current); err != nil {
			return err
		}
		slices.Reverse(w.current.Runs)
	}
	if wait := bulk.NextAt.Sub(w.Clock.Now()); wait > time.Second {
		// A long wait is a turn of its own, so that the save after it sees a cancel.
		return w.Clock.Sleep(ctx, wait)
	}
	rest := w.current.Runs[min(bulk.Taken, len(w.current.Runs)):]
	targets := rest[:min(len(rest), int(math.Ceil(bulk.Terms.PerSecond)))]
	replayed, err := w.replayAll(ctx, targets)
	if err != nil {
		return err
	}
	w.caughtUp = true
	bulk.Replayed, bulk.Skipped = bulk.Replayed+replayed, bulk.Skipped+len(targets)-replayed
	if bulk.Taken += len(targets); len(targets) == len(rest) {
		bulk.ListsDone, bulk.Taken = bulk.ListsDone+1, 0
	}
	return nil
}

func (w *worker) replayAll(ctx context.Context, targets []ledger.BulkTarget) (replayed int, err error) {
	gap := time.Duration(float64(time.Second) / w.bulk.Terms.PerSecond)
	done := make([]bool, len(targets))
	var replays errgroup.Group
	replays.SetLimit(atOnce)
	for i, target := range targets {
		// Time lost is not made up for: a burst is what the rate is there to prevent.
		if now := w.Clock.Now(); w.bulk.NextAt.Before(now) {
			w.bulk.NextAt = now
		} else if err = w.Clock.Sleep(ctx, w.bulk.NextAt.Sub(now)); err != nil {
			break
		}
		w.bulk.NextAt = w.bulk.NextAt.Add(gap)
		replays.Go(func() (err error) {
			done[i], err = w.replay(ctx, target)
			return err
		})
	}
	err = errors.Join(err, replays.Wait())
	for _, ok := range done {
		if ok {
			replayed++
		}
	}
	return replayed, err
}

// replay reports whether the run has been replayed for this bulk replay, now or in a turn that
// was cut short.
func (w *worker) replay(ctx context.Context, target ledger.BulkTarget) (bool, error) {
	refusal := w.Replayer.Replay(ctx, target, w.bulk.Terms)
	if refusal == nil || mayPass(ctx, refusal) {
		return refusal == nil, refusal
	}
	run, err := w.Ledger.Run(ctx, target.Run)
	if err != nil && !errors.Is(err, ledger.ErrNotFound) {
		return false, err
	}
	if !w.caughtUp && run != nil && len(run.Executions) > target.Execution && run.Executions[target.Execution].By == w.bulk.Terms.By {
		return true, nil
	}
	w.Log.InfoContext(ctx, "a bulk replay skipped a run", "replay", w.bulk.ID, "run", target.Run, "cause", refusal)
	return false, nil
}
