// Package schedule starts a run for each tick of a workflow's schedules. On AWS the ticks come
// from EventBridge Scheduler, and on a laptop from a Ticker.
package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/cron"
)

// Runs starts the runs of ticks, one for each key.
type Runs interface {
	Start(ctx context.Context, workflow string, input json.RawMessage, key string) error
	Started(ctx context.Context, workflow, key string) (bool, error)
}

// Through gives the Runs that stores and launches real runs.
func Through(service *runs.Service) Runs { return realRuns{service} }

type realRuns struct{ service *runs.Service }

func request(workflow string, input json.RawMessage, key string) runs.Request {
	return runs.Request{Workflow: workflow, Input: input, Trigger: ledger.Trigger{Kind: ledger.BySchedule}, By: "schedule", Key: key}
}

func (r realRuns) Start(ctx context.Context, workflow string, input json.RawMessage, key string) error {
	_, _, err := r.service.Start(ctx, request(workflow, input, key))
	return err
}

func (r realRuns) Started(ctx context.Context, workflow, key string) (bool, error) {
	run := &ledger.Run{ID: request(workflow, nil, key).ID()}
	err := r.service.Ledger.Load(ctx, run)
	return run.Exists(), err
}

// Handler takes ticks.
type Handler struct {
	Catalog workflow.Catalog
	Runs    Runs
	Log     *slog.Logger
}

// Handle starts the tick's run, once however often the tick is delivered.
func (h Handler) Handle(ctx context.Context, tick Tick) error {
	at, err := time.Parse(time.RFC3339, tick.Time)
	if err != nil {
		return fmt.Errorf("a tick of %s has the time %q, which is not RFC 3339", tick.Workflow, tick.Time)
	}
	release, err := h.Catalog(ctx)
	if err != nil {
		return err
	}
	deployed, exists := release.Workflows[tick.Workflow]
	if !exists {
		h.Log.WarnContext(ctx, "dropped the tick of a workflow that no longer exists", "workflow", tick.Workflow, "tick", tick.Time)
		return nil
	}
	current := schedulesOf(deployed.Plan)
	if i := slices.IndexFunc(current, func(s *workflow.Schedule) bool { return ID(s) == tick.Schedule }); i >= 0 {
		_, err = h.start(ctx, tick.Workflow, current[i], at)
	} else {
		err = h.startReplaced(ctx, tick, current, at)
	}
	if err != nil {
		return fmt.Errorf("start %s for the tick at %s: %w", tick.Workflow, tick.Time, err)
	}
	return nil
}

// startReplaced takes the tick of a schedule that a deploy has just changed. For a while the old
// and the new one both tick, so a minute that they share gets the new one's run alone.
func (h Handler) startReplaced(ctx context.Context, tick Tick, current []*workflow.Schedule, at time.Time) error {
	if line, err := cron.Parse(tick.Cron, tick.Timezone); err == nil {
		if started, err := h.Runs.Started(ctx, tick.Workflow, keyOf(tick.Schedule, line, at)); err != nil || started || !line.Matches(at) {
			return err
		}
	}
	old, taken := tick.source(current), false
	for _, successor := range successors(old, current) {
		due, err := h.start(ctx, tick.Workflow, successor, at)
		if err != nil {
			return err
		}
		taken = taken || due
	}
	switch {
	case taken:
		return nil
	case old == nil:
		return errors.New("its schedule has changed, and the input that it had is no longer known: start the run by hand")
	}
	_, err := h.start(ctx, tick.Workflow, old, at)
	return err
}

// start starts a run if the schedule is due. For some lines Scheduler can only fire more often:
// see cron's EventBridge.
func (h Handler) start(ctx context.Context, name string, s *workflow.Schedule, at time.Time) (due bool, err error) {
	line, err := cron.Parse(s.Cron, s.Timezone)
	if err != nil || !line.Matches(at) {
		return false, err
	}
	input := s.Input
	if len(input) == 0 {
		input = json.RawMessage("{}")
	}
	return true, h.Runs.Start(ctx, name, input, keyOf(ID(s), line, at))
}

// keyOf takes the minute on the zone's clocks, which the two expressions of one line share, and so
// do both passes of a repeated hour.
func keyOf(schedule string, line *cron.Schedule, at time.Time) string {
	return schedule + " " + line.Wall(at).Format("2006-01-02T15:04")
}
