package report

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

const (
	frameTime = 100 * time.Millisecond
	// patience is how long a server may be away, as for a restart, before following it is given up.
	patience = 15 * time.Second
	// mostGates is how many open approvals of one run are told of.
	mostGates = 20
)

// snapshot is a run with its steps outside foreach items, or the reason why it could not be read.
type snapshot struct {
	run   *view.Run
	steps []view.Step
	gates []view.Approval
	// done counts the ended items of each running foreach, by its path.
	done map[string]int
	// log is read only if a `log` step has written to it.
	log []view.LogLine
	err error
}

// Follow tells what happens in a run's last execution, and returns the run once it has ended.
func (r *Reporter) Follow(ctx context.Context, run *view.Run) (*view.Run, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer r.Screen.Draw()
	snapshots := make(chan snapshot)
	go r.poll(ctx, run.ID, snapshots)

	story, last, away := newStory(r, run), snapshot{run: run}, time.Time{}
	frames := time.NewTicker(frameTime)
	defer frames.Stop()
	if !r.Screen.Live() {
		frames.Stop()
	}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-frames.C:
		case next := <-snapshots:
			switch {
			case next.err == nil:
				last, away = next, time.Time{}
				if story.tell(last); last.run.Ended() {
					return last.run, nil
				}
			case !client.Transient(next.err) || !away.IsZero() && r.Clock.Now().Sub(away) > patience:
				return nil, fmt.Errorf("lost sight of run %s: %w", run.ID, next.err)
			case away.IsZero():
				away = r.Clock.Now()
			}
		}
		if away.IsZero() {
			r.Screen.Draw(story.ongoing(last, r.Clock.Now())...)
		} else {
			r.Screen.Draw(yellow.Linef("  The server does not answer. Trying again…"))
		}
	}
}

// poll slows down as a run goes on, since each request to AWS has a price.
func (r *Reporter) poll(ctx context.Context, id string, snapshots chan<- snapshot) {
	for began := r.Clock.Now(); ; {
		pause := min(max(r.Clock.Now().Sub(began)/40, 200*time.Millisecond), 3*time.Second).Round(time.Millisecond)
		next := r.look(ctx, id, pause)
		select {
		case snapshots <- next:
		case <-ctx.Done():
			return
		}
		// The server holds its answer only for a run that is running.
		if (next.err != nil || next.run.Status != view.Running) && r.Clock.Sleep(ctx, pause) != nil {
			return
		}
	}
}

// look reads the steps after the run, so that those of an ended run are complete.
func (r *Reporter) look(ctx context.Context, id string, wait time.Duration) (s snapshot) {
	if s.run, s.err = r.API.Await(ctx, id, wait); s.err != nil {
		return s
	}
	if s.steps, s.err = r.API.Steps(id, client.StepFilter{Scope: "top"}).All(ctx); s.err == nil {
		s.gates, s.err = r.gates(ctx, s.run, s.steps)
	}
	if s.err == nil {
		s.done, s.err = r.itemsDone(ctx, id, s.steps)
	}
	if s.err == nil && slices.ContainsFunc(s.steps, isLog) {
		s.log, s.err = r.API.TopLog(id).All(ctx)
	}
	return s
}

// Gates lists the open approvals that hold up a run: its own, and those of the runs that it called.
func (r *Reporter) Gates(ctx context.Context, id string) ([]view.Approval, error) {
	s := r.look(ctx, id, 0)
	return s.gates, s.err
}

func (r *Reporter) gates(ctx context.Context, run *view.Run, steps []view.Step) (gates []view.Approval, err error) {
	if run.Status == view.Waiting {
		gates, err = r.API.Approvals(run.ID).First(ctx, mostGates)
	}
	for _, step := range steps {
		if err == nil && step.CalledRun != "" && isOpen(step) {
			var called []view.Approval
			// A call names its run a moment before that run exists.
			if called, err = r.Gates(ctx, string(step.CalledRun)); client.StatusOf(err) == http.StatusNotFound {
				err = nil
			}
			gates = append(gates, called...)
		}
	}
	return gates, err
}
