package bulk_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/view"
)

// rig replays a run by adding an execution to its record. Its kicks are delivered twice.
type rig struct {
	*testing.T
	service *bulk.Service
	clock   *clock.Virtual
	store   *inmemory.Store
	runs    int
	kicks   int

	mutex    sync.Mutex
	replayed []string
	// outcomes holds the runs whose replays do not succeed.
	outcomes map[string]ledger.Status
	// failAt is the number of replays after which the store is down; 0 for never.
	failAt int
	// unready is a run that would be refused, and damaged one that cannot be read.
	unready, damaged string
	// checkTime is how long each hundredth check takes.
	checkTime time.Duration
	checks    int
	lost      time.Duration
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, clock: clock.NewVirtual(time.Date(2027, 1, 8, 0, 0, 0, 0, time.UTC)), store: inmemory.New(), outcomes: map[string]ledger.Status{}}
	t.Cleanup(r.clock.Close)
	r.restart("first")
	return r
}

// slowClock is the rig's clock with the time that checks have taken.
type slowClock struct {
	*clock.Virtual
	rig *rig
}

func (c slowClock) Now() time.Time {
	c.rig.mutex.Lock()
	defer c.rig.mutex.Unlock()
	return c.Virtual.Now().Add(c.rig.lost)
}

func (r *rig) restart(epoch string) {
	now := slowClock{r.clock, r}
	service := &bulk.Service{Ledger: ledger.New(r.store, now, epoch), Clock: now, Replayer: r, Log: slog.New(slog.DiscardHandler)}
	service.Kick = func(_ context.Context, id string) error {
		r.kicks++
		for range 2 {
			r.clock.AfterFunc(0, func() { _ = service.Work(context.Background(), id) })
		}
		return nil
	}
	r.service = service
}

func (r *rig) fail(count int, change func(*ledger.Run)) (ids []string) {
	for range count {
		r.runs++
		at := r.clock.Now().Add(time.Duration(r.runs)*time.Millisecond - time.Hour)
		run := &ledger.Run{ID: fmt.Sprintf("%026d", r.runs), Workflow: "main", Executions: []ledger.Execution{{
			Number: 1, Status: ledger.Failed, StartedAt: at, EndedAt: at,
			Error: &failure.Error{Step: "each[3].ship", Category: failure.Unavailable},
		}}}
		if change != nil {
			change(run)
		}
		r.must(r.service.Ledger.Save(r.Context(), run))
		ids = append(ids, run.ID)
	}
	return ids
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) Foresee(_ context.Context, target ledger.BulkTarget, _ ledger.BulkTerms) (bulk.Outlook, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.checks++; r.checks%100 == 0 {
		r.lost += r.checkTime
	}
	if target.Run == r.damaged {
		return bulk.Outlook{}, errors.New("a record is damaged")
	}
	return bulk.Outlook{Refusal: map[bool]refusal.Code{true: refusal.Unresolved}[target.Run == r.unready]}, nil
}

func (r *rig) Replay(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.failAt > 0 && len(r.replayed) >= r.failAt {
		return table.ErrUnavailable
	}
	run, err := r.service.Ledger.Run(ctx, target.Run)
	if err != nil || len(run.Executions) != target.Execution {
		return errors.Join(err, errors.New("there is a later execution"))
	}
	run.Executions = append(run.Executions, ledger.Execution{Number: target.Execution + 1, Status: cmp.Or(r.outcomes[run.ID], ledger.Succeeded), By: terms.By,
		EndedAt: r.clock.Now()})
	r.replayed = append(r.replayed, run.ID)
	return r.service.Ledger.Save(ctx, run)
}

func (r *rig) start(perSecond float64) view.Bulk {
	started, err := r.service.Start(r.Context(), ledger.BulkTerms{PerSecond: perSecond, By: "ada"})
	r.must(err)
	return started
}

func (r *rig) expect(of view.Bulk, status string, replayed, skipped int) view.Bulk {
	r.Helper()
	got, err := r.service.Progress(r.Context(), string(of.ID))
	r.must(err)
	if got.Status != status || got.Replayed != replayed || got.Skipped != skipped || len(r.replayed) < replayed {
		r.Fatalf("%s with %d replayed (%d really) and %d skipped, want %s, %d, %d", got.Status, got.Replayed, len(r.replayed), got.Skipped, status, replayed, skipped)
	}
	return got
}

func TestAPreviewSelectsAndChangesNothing(t *testing.T) {
	r := newRig(t)
	want := r.fail(2, nil)
	r.unready, r.damaged = r.fail(1, nil)[0], r.fail(1, nil)[0]
	r.fail(1, func(run *ledger.Run) { run.Last().DismissedBy = "ada" })
	r.fail(1, func(run *ledger.Run) { run.Workflow = "other" })
	r.fail(1, func(run *ledger.Run) { run.Last().Error.Category = failure.Auth })
	r.fail(1, func(run *ledger.Run) { run.Last().Error.Step = "reship" })
	r.fail(1, func(run *ledger.Run) { run.Last().Status = ledger.Cancelled })
	got, err := r.service.Preview(t.Context(), ledger.BulkTerms{Workflow: "main", Step: "ship", Category: "retriable"})
	r.must(err)
	r.must(r.service.Resume(t.Context()))
	if slices.Reverse(want); !slices.Equal(got.Runs, want) || got.Total != 2 || got.ID != "" || r.kicks > 0 {
		t.Errorf("got %+v and %d kicks, want the runs %v", got, r.kicks, want)
	}
	var leftOut []string
	for _, left := range got.LeftOut {
		leftOut = append(leftOut, fmt.Sprint(left.Runs, " ", left.Reason))
	}
	if told := fmt.Sprint(got.Causes, leftOut); told != "[{main ship unavailable 2}] [1 dismissed 1 unreadable 1 unresolved]" {
		t.Errorf("the breakdown is %s", told)
	}
}

func TestTheRateHoldsAcrossSlicesAndDoubledKicks(t *testing.T) {
	r := newRig(t)
	ids := r.fail(1300, nil)
	started := r.start(2)
	r.clock.RunUntilIdle()
	done := r.expect(started, view.BulkDone, 1300, 0)
	if took := done.EndedAt.Sub(done.StartedAt.Time); took != 1299*time.Second/2 || r.kicks != 3 {
		t.Errorf("it took %s and %d slices", took, r.kicks)
	}
	if len(done.Runs) != 1000 || !slices.Equal(done.Runs, started.Runs) || slices.Index(r.replayed, ids[0]) > 1 {
		t.Errorf("%d ids are listed, and the oldest run was replay %d", len(done.Runs), slices.Index(r.replayed, ids[0]))
	}
}

func TestTheWorkerCountsWhatTheRequestHadNoTimeFor(t *testing.T) {
	r := newRig(t)
	r.fail(1100, nil)
	r.checkTime = 2 * time.Second
	started := r.start(bulk.MaxRate)
	if !started.Counting || started.Total != 500 {
		t.Fatalf("the request counted %d", started.Total)
	}
	r.clock.RunUntilIdle()
	if done := r.expect(started, view.BulkDone, 1100, 0); done.Counting || done.Total != 1100 {
		t.Errorf("the total is %d", done.Total)
	}
}

func TestItResumesWithoutReplayingARunTwice(t *testing.T) {
	r := newRig(t)
	ids := r.fail(20, nil)
	started := r.start(5)
	r.must(r.Replay(t.Context(), ledger.BulkTarget{Run: ids[19], Execution: 1}, ledger.BulkTerms{By: "bob"}))
	r.failAt = 8
	r.clock.RunUntilIdle()
	r.expect(started, view.Running, 5, 0)

	r.failAt = 0
	r.restart("second")
	r.must(r.service.Resume(t.Context()))
	r.clock.RunUntilIdle()
	if r.expect(started, view.BulkDone, 19, 1); len(r.replayed) != 20 {
		t.Errorf("%d replays", len(r.replayed))
	}
}

func TestARunThatTheSamePersonReplayedMeanwhileIsSkipped(t *testing.T) {
	r := newRig(t)
	ids := r.fail(10, nil)
	started := r.start(5)
	r.must(r.Replay(t.Context(), ledger.BulkTarget{Run: ids[9], Execution: 1}, ledger.BulkTerms{By: "ada"}))
	r.clock.RunUntilIdle()
	r.expect(started, view.BulkDone, 9, 1)
}

func TestARestartVoidsTheLease(t *testing.T) {
	r := newRig(t)
	r.fail(10, nil)
	started := r.start(1)
	r.clock.Advance(2500 * time.Millisecond)
	if r.must(r.service.Resume(t.Context())); r.kicks != 1 {
		t.Fatal("the sweep kicked a replay that has a worker")
	}
	r.restart("second")
	r.must(r.service.Resume(t.Context()))
	r.clock.RunUntilIdle()
	if r.expect(started, view.BulkDone, 10, 0); len(r.replayed) != 10 || r.kicks != 2 {
		t.Errorf("%d replays after %d kicks", len(r.replayed), r.kicks)
	}
}

func TestCancelAndTheLowestRate(t *testing.T) {
	r := newRig(t)
	r.fail(5, nil)
	started := r.start(bulk.MinRate)
	r.clock.Advance(50 * time.Second)
	r.must(r.service.Resume(t.Context()))
	r.clock.Advance(100 * time.Second)
	r.expect(started, view.Running, 2, 0)

	r.must(r.service.Resume(t.Context()))
	r.clock.Advance(time.Second)
	_, err := r.service.Cancel(t.Context(), string(started.ID))
	r.must(err)
	r.clock.RunUntilIdle()
	if r.expect(started, view.Cancelled, 2, 0); len(r.replayed) != 2 {
		t.Errorf("%d replays", len(r.replayed))
	}
}

func TestItHaltsOnceTwentyInARowHaveFailedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		rate float64
		// Of the 300 replays, one in so many succeeds.
		oneIn            int
		status           string
		replayed, failed int
	}{
		"all fail":                      {10, 1000, view.BulkHalted, 20, 20},
		"all fail, at the highest rate": {bulk.MaxRate, 1000, view.BulkHalted, 20, 20},
		"nineteen in a row":             {10, 20, view.BulkDone, 300, 285},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for i, id := range r.fail(300, nil) {
				if (i+1)%c.oneIn != 0 {
					r.outcomes[id] = ledger.Failed
				}
			}
			started := r.start(c.rate)
			r.clock.RunUntilIdle()
			if got := r.expect(started, c.status, c.replayed, 0).Outcomes; got != (view.Outcomes{Failed: c.failed, Succeeded: c.replayed - c.failed}) {
				t.Errorf("the outcomes are %+v", got)
			}
		})
	}
}

func TestOutcomesCoverRunsThatEndAfterTheLastHasStarted(t *testing.T) {
	r := newRig(t)
	ids := r.fail(1300, nil)
	slow := []string{ids[0], ids[600], ids[1299]}
	for _, id := range slow {
		r.outcomes[id] = ledger.Running
	}
	started := r.start(100)
	r.clock.RunUntilIdle()
	if got := r.expect(started, view.BulkDone, 1300, 0).Outcomes; got != (view.Outcomes{Running: 3, Succeeded: 1297}) {
		t.Errorf("the outcomes are %+v", got)
	}
	for _, id := range slow {
		run, err := r.service.Ledger.Run(t.Context(), id)
		r.must(err)
		run.Last().Status = ledger.Cancelled
		r.must(r.service.Ledger.Save(t.Context(), run))
	}
	if got := r.expect(started, view.BulkDone, 1300, 0).Outcomes; got != (view.Outcomes{Cancelled: 3, Succeeded: 1297}) {
		t.Errorf("later, the outcomes are %+v", got)
	}
}

func TestACancelCountsTheTurnThatWasUnderWay(t *testing.T) {
	r := newRig(t)
	r.fail(100, nil)
	started := r.start(10)
	r.clock.Advance(2250 * time.Millisecond)
	answer, err := r.service.Cancel(t.Context(), string(started.ID))
	r.must(err)
	if r.clock.RunUntilIdle(); answer.Replayed != len(r.replayed) || answer.Outcomes.Succeeded != 30 {
		t.Errorf("%d were replayed, and the answer was %+v", len(r.replayed), answer)
	}
}
