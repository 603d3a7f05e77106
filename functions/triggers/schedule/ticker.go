package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/cron"
)

// Agenda says when each schedule is next due.
type Agenda map[string]time.Time

// Ticker stands in for Scheduler on a laptop. It makes up for no tick from before it started,
// and after a suspend, only for the last one of each schedule. It logs those that it missed.
type Ticker struct {
	Handler Handler
	Clock   clock.Clock
	// Save is given the agenda whenever that changes, and Saved is the last one of the process before.
	Save  func(Agenda)
	Saved Agenda

	release *workflow.Release
	timers  []*timer
}

type timer struct {
	// name is the timer's in the agenda.
	name, workflow string
	schedule       *workflow.Schedule
	line           *cron.Schedule
	next           time.Time
}

// stretch is some ticks of one schedule in a row.
type stretch struct {
	count       int
	first, last time.Time
}

// ticks gives those from one that was due up to a time, and the one after them.
func (t *timer) ticks(from, through time.Time) (due stretch, next time.Time) {
	for next = from; !next.IsZero() && !next.After(through); next, _ = t.line.Next(next) {
		due = stretch{due.count + 1, from, next}
	}
	return due, next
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

// Look delivers the ticks that are due. It follows a reload only after that, so that none falls between.
func (t *Ticker) Look(ctx context.Context) {
	now, changed := t.Clock.Now(), false
	for _, timer := range t.timers {
		changed = t.deliver(ctx, timer, now) || changed
	}
	if release, err := t.Handler.Catalog(ctx); err == nil && release != t.release {
		t.follow(ctx, release, now)
		changed = true
	}
	if changed {
		agenda := Agenda{}
		for _, timer := range t.timers {
			agenda[timer.name] = timer.next
		}
		t.Save(agenda)
	}
}

// deliver reports whether the timer has moved on.
func (t *Ticker) deliver(ctx context.Context, timer *timer, now time.Time) bool {
	due, next := timer.ticks(timer.next, now)
	if due.count == 0 {
		return false
	}
	err := t.Handler.Handle(ctx, tickOf(timer.workflow, timer.schedule, due.last.Format(time.RFC3339)))
	if err != nil {
		t.Handler.Log.ErrorContext(ctx, "a scheduled run did not start", "error", err)
	}
	if errors.Is(err, table.ErrUnavailable) {
		return false
	}
	t.logMissed(ctx, timer, timer.next, due.last.Add(-time.Second))
	timer.next = next
	return true
}

func (t *Ticker) logMissed(ctx context.Context, timer *timer, from, through time.Time) {
	if missed, _ := timer.ticks(from, through); missed.count > 0 {
		t.Handler.Log.WarnContext(ctx, "missed ticks of a schedule, which start no runs", "workflow", timer.workflow, "cron", timer.schedule.Cron,
			"ticks", missed.count, "first", missed.first.UTC().Format(time.RFC3339), "last", missed.last.UTC().Format(time.RFC3339))
	}
}

// follow keeps the timers of the schedules that have not changed.
func (t *Ticker) follow(ctx context.Context, release *workflow.Release, now time.Time) {
	var timers []*timer
	for _, workflow := range release.Names() {
		for _, schedule := range schedulesOf(release.Workflows[workflow].Plan) {
			name := workflow + "/" + ID(schedule)
			if kept := slices.IndexFunc(t.timers, func(old *timer) bool { return old.name == name }); kept >= 0 {
				timers = append(timers, t.timers[kept])
			} else if line, err := cron.Parse(schedule.Cron, schedule.Timezone); err == nil {
				added := &timer{name: name, workflow: workflow, schedule: schedule, line: line}
				added.next, _ = line.Next(now)
				t.logMissed(ctx, added, t.Saved[name], now)
				timers = append(timers, added)
			}
		}
	}
	t.release, t.timers, t.Saved = release, timers, nil
}
