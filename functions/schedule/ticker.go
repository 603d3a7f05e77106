package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/cron"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

// Ticker stands in for Scheduler on a laptop. It makes up for no tick from before it started,
// and after a suspend, only for the last one of each schedule.
type Ticker struct {
	Handler Handler
	Clock   clock.Clock

	release *workflow.Release
	timers  []*timer
}

type timer struct {
	workflow, schedule string
	line               *cron.Schedule
	next               time.Time
}

// Run ticks until the context ends. It looks each second, which is how it follows reloads.
func (t *Ticker) Run(ctx context.Context) {
	for {
		t.Look(ctx)
		now := t.Clock.Now()
		if t.Clock.Sleep(ctx, now.Truncate(time.Second).Add(time.Second).Sub(now)) != nil {
			return
		}
	}
}

// Look delivers the ticks that are due.
func (t *Ticker) Look(ctx context.Context) {
	now := t.Clock.Now()
	if release, err := t.Handler.Catalog(ctx); err == nil && release != t.release {
		t.follow(release, now)
	}
	for _, timer := range t.timers {
		due, next := time.Time{}, timer.next
		for !next.IsZero() && !next.After(now) {
			due = next
			next, _ = timer.line.Next(due)
		}
		if due.IsZero() {
			continue
		}
		err := t.Handler.Handle(ctx, Tick{Workflow: timer.workflow, Schedule: timer.schedule, Time: due.Format(time.RFC3339)})
		if err != nil {
			t.Handler.Log.ErrorContext(ctx, "a scheduled run did not start", "error", err)
		}
		if !errors.Is(err, table.ErrUnavailable) {
			timer.next = next
		}
	}
}

// follow keeps the timers of the schedules that have not changed.
func (t *Ticker) follow(release *workflow.Release, now time.Time) {
	var timers []*timer
	for _, name := range release.Names() {
		for _, trigger := range release.Workflows[name].Plan.Triggers {
			if trigger.Schedule == nil {
				continue
			}
			id := ID(trigger.Schedule)
			if kept := slices.IndexFunc(t.timers, func(old *timer) bool { return old.workflow == name && old.schedule == id }); kept >= 0 {
				timers = append(timers, t.timers[kept])
			} else if line, err := cron.Parse(trigger.Schedule.Cron, trigger.Schedule.Timezone); err == nil {
				next, _ := line.Next(now)
				timers = append(timers, &timer{workflow: name, schedule: id, line: line, next: next})
			}
		}
	}
	t.release, t.timers = release, timers
}
