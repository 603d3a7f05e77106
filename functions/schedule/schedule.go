// Package schedule starts a run for each tick of a workflow's schedules. On AWS the ticks come
// from EventBridge Scheduler, and on a laptop from a Ticker.
package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/reprise/reprise/functions/runs"
	"github.com/reprise/reprise/shared/cron"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// ScheduledTime is the placeholder that Scheduler fills in. It must reach AWS without `<` and `>`
// escaped, as jsonvalue.Marshal leaves it.
const ScheduledTime = "<aws.scheduler.scheduled-time>"

// Tick is the payload of one tick.
type Tick struct {
	Workflow string `json:"workflow"`
	// Schedule is the ID of one of the workflow's schedules.
	Schedule string `json:"schedule"`
	// Time is when the tick was due, in RFC 3339.
	Time string `json:"time"`
}

// ID follows from what a schedule says and not from its place in the file, so that a tick in
// flight during a deploy cannot start a run with another schedule's input.
func ID(s *workflow.Schedule) string { return ledger.Derive(s.Cron, s.Timezone, string(s.Input)) }

// Start starts a run of the workflow, unless one has been started with that key.
type Start func(ctx context.Context, workflow string, input json.RawMessage, key string) error

// Through gives the Start that stores and launches real runs.
func Through(service *runs.Service) Start {
	return func(ctx context.Context, workflow string, input json.RawMessage, key string) error {
		_, _, err := service.Start(ctx, runs.Request{Workflow: workflow, Input: input, Trigger: ledger.Trigger{Kind: ledger.BySchedule}, By: "schedule", Key: key})
		return err
	}
}

// Handler takes ticks.
type Handler struct {
	Catalog workflow.Catalog
	Start   Start
	Log     *slog.Logger
}

// Handle starts the tick's run, once however often the tick is delivered. It drops the tick of a
// schedule that no longer exists.
func (h Handler) Handle(ctx context.Context, tick Tick) error {
	at, err := time.Parse(time.RFC3339, tick.Time)
	if err != nil {
		return fmt.Errorf("a tick of %s has the time %q, which is not RFC 3339", tick.Workflow, tick.Time)
	}
	release, err := h.Catalog(ctx)
	if err != nil {
		return err
	}
	trigger := find(release, tick)
	if trigger == nil {
		h.Log.WarnContext(ctx, "dropped the tick of a schedule that no longer exists", "workflow", tick.Workflow, "tick", tick.Time)
		return nil
	}
	line, err := cron.Parse(trigger.Cron, trigger.Timezone)
	if err != nil {
		return fmt.Errorf("a schedule of %s: %w", tick.Workflow, err)
	}
	if !line.Matches(at) {
		return nil // For some lines Scheduler can only fire more often: see cron's EventBridge.
	}
	input := trigger.Input
	if input == nil {
		input = json.RawMessage("{}")
	}
	// The key is the minute on the zone's clocks, which the two expressions of one line share,
	// and so do both passes of a repeated hour.
	key := tick.Schedule + " " + line.Wall(at).Format("2006-01-02T15:04")
	if err := h.Start(ctx, tick.Workflow, input, key); err != nil {
		return fmt.Errorf("start %s for the tick at %s: %w", tick.Workflow, tick.Time, err)
	}
	return nil
}

func find(release *workflow.Release, tick Tick) *workflow.Schedule {
	if deployed, ok := release.Workflows[tick.Workflow]; ok {
		for _, trigger := range deployed.Plan.Triggers {
			if trigger.Schedule != nil && ID(trigger.Schedule) == tick.Schedule {
				return trigger.Schedule
			}
		}
	}
	return nil
}
