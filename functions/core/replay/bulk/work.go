package bulk

import (
	"context"
	"errors"
	"math"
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
	// current is the list that is being replayed, and unsaved holds those that the turn has made or changed.
	current *ledger.BulkList
	unsaved []ledger.Record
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
	lists := w.unsaved
	w.unsaved = nil
	if err := w.Ledger.Save(ctx, append(lists, bulk)...); !errors.Is(err, table.ErrConflict) {
		return err == nil, err
	}
	return false, ledger.Retry(ctx, func() error {
		stored, err := w.Ledger.Bulk(ctx, bulk.ID)
		if err != nil || stored.Lease == nil || stored.Lease.Owner != w.owner {
			return err
		}
		bulk.Stored, bulk.Lease = stored.Stored, nil
		w.end(bulk, stored.Status)
		return w.Ledger.Save(ctx, append(lists, bulk)...)
	})
}

// turn counts one list. Or it replays a second's worth of runs, the oldest first, and then looks at those under way.
func (w *worker) turn(ctx context.Context) error {
	bulk := w.bulk
	if bulk.Counting {
		list, err := w.count(ctx, bulk)
		if list != nil {
			w.unsaved = []ledger.Record{list}
		}
		return err
	}
	if number := bulk.Lists - 1 - bulk.ListsDone; w.current == nil || w.current.Number != number {
		w.current = bulk.List(number)
		if err := w.Ledger.Load(ctx, w.current); err != nil {
			return err
		}
	}
	var err error
	if wait := bulk.NextAt.Sub(w.Clock.Now()); wait > time.Second {
		err = w.Clock.Sleep(ctx, wait) // A long wait is a turn of its own, so that the save after it sees a cancel.
	} else {
		err = w.replaySome(ctx)
	}
	if err == nil {
		w.unsaved, err = w.watch(ctx, bulk, w.current)
		w.unsaved = append(w.unsaved, w.current)
	}
	return err
}

func (w *worker) replaySome(ctx context.Context) error {
	bulk, list := w.bulk, w.current
	rest := list.Runs[:max(len(list.Runs)-bulk.Taken, 0)]
	// At a high rate the first turns are short, so that it can halt early.
	count := min(len(rest), int(math.Ceil(bulk.Terms.PerSecond)), max(haltAfter, bulk.Replayed/4))
	var targets []*ledger.BulkTarget
	for i := range count {
		targets = append(targets, &rest[len(rest)-1-i])
	}
	replayed, err := w.replayAll(ctx, targets)
	if err != nil {
		return err
	}
	w.caughtUp = true
	for i, target := range targets {
		if replayed[i] {
			bulk.Replayed++
			note(bulk, list, target, ledger.Running)
		} else {
			bulk.Skipped++
		}
	}
	if bulk.Taken += count; count == len(rest) {
		bulk.ListsDone, bulk.Taken = bulk.ListsDone+1, 0
	}
	return nil
}

func (w *worker) replayAll(ctx context.Context, targets []*ledger.BulkTarget) (done []bool, err error) {
	gap := time.Duration(float64(time.Second) / w.bulk.Terms.PerSecond)
	done = make([]bool, len(targets))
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
			done[i], err = w.replay(ctx, *target)
			return err
		})
	}
	return done, errors.Join(err, replays.Wait())
}

// replay reports whether the run has been replayed for this bulk replay: now, in a turn that was cut
// short, or along with another run of the same caller.
func (w *worker) replay(ctx context.Context, target ledger.BulkTarget) (bool, error) {
	replayed := target.Replayed()
	refusal := w.Replayer.Replay(ctx, replayed, w.bulk.Terms)
	if refusal == nil || mayPass(ctx, refusal) {
		return refusal == nil, refusal
	}
	run, err := w.Ledger.Run(ctx, replayed.Run)
	if err != nil && !errors.Is(err, ledger.ErrNotFound) {
		return false, err
	}
	mayBeOurs := !w.caughtUp || target.Through != nil
	if mayBeOurs && run != nil && len(run.Executions) > replayed.Execution && run.Executions[replayed.Execution].By == w.bulk.Terms.By {
		return true, nil
	}
	w.Log.InfoContext(ctx, "a bulk replay skipped a run", "replay", w.bulk.ID, "run", target.Run, "cause", refusal)
	return false, nil
}
