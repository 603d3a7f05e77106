package schedule_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/triggers/schedule"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

type rig struct {
	release *workflow.Release
	// runs holds the input of each run, by its key.
	runs   map[string]string
	down   bool
	log    strings.Builder
	agenda schedule.Agenda
}

func (r *rig) deploy(schedules ...*workflow.Schedule) {
	plan := &workflow.Plan{Name: "main"}
	for _, s := range schedules {
		plan.Triggers = append(plan.Triggers, workflow.Trigger{Schedule: s})
	}
	r.release = &workflow.Release{Workflows: map[string]workflow.Deployed{"main": {Plan: plan}}}
}

func (r *rig) handler() schedule.Handler {
	r.runs = map[string]string{}
	return schedule.Handler{
		Log: slog.New(slog.NewTextHandler(&r.log, nil)), Runs: r,
		Catalog: func(context.Context) (*workflow.Release, error) { return r.release, nil },
	}
}

func (r *rig) ticker(now clock.Clock) *schedule.Ticker {
	return &schedule.Ticker{Handler: r.handler(), Clock: now, Saved: r.agenda, Save: func(agenda schedule.Agenda) { r.agenda = agenda }}
}

func (r *rig) Start(_ context.Context, _ string, input json.RawMessage, key string) error {
	if r.down {
		return table.ErrUnavailable
	}
	r.runs[key] = string(input)
	return nil
}

func (r *rig) Started(_ context.Context, _, key string) (bool, error) { return r.runs[key] != "", nil }

func (r *rig) inputs() []string { return slices.Sorted(maps.Values(r.runs)) }

func TestOneRunForEachTick(t *testing.T) {
	for _, c := range []struct {
		name, cron string
		times      []string
		want       int
	}{
		{"delivered twice", "0 7 * * *", []string{"2027-01-08T12:00:00Z", "2027-01-08T12:00:00Z", "2027-01-09T12:00:00Z"}, 2},
		{"by two expressions", "0 7 8 * FRI", []string{"2027-01-08T12:00:00Z", "2027-01-08T12:00:31Z"}, 1},
		{"in a repeated hour", "30 1 * * *", []string{"2027-11-07T05:30:00Z", "2027-11-07T06:30:00Z"}, 1},
		{"on a day that only Scheduler takes", "0 7 */2 * MON", []string{"2027-01-04T12:00:00Z", "2027-01-11T12:00:00Z"}, 1},
	} {
		r, s := &rig{}, &workflow.Schedule{Cron: c.cron, Timezone: "America/New_York"}
		r.deploy(s)
		handler := r.handler()
		for _, at := range c.times {
			if err := handler.Handle(t.Context(), schedule.Tick{Workflow: "main", Schedule: schedule.ID(s), Time: at}); err != nil {
				t.Fatal(err)
			}
		}
		if len(r.runs) != c.want {
			t.Errorf("%s: got the runs %v, want %d", c.name, r.runs, c.want)
		}
	}
}

func TestTicksThatStartNothing(t *testing.T) {
	r := &rig{}
	r.deploy(&workflow.Schedule{Cron: "* * * * *"})
	handler := r.handler()
	if err := handler.Handle(t.Context(), schedule.Tick{Workflow: "removed", Time: "2027-01-08T12:00:00Z"}); err != nil || len(r.runs) > 0 {
		t.Errorf("a removed workflow: %v, %v", err, r.runs)
	}
	if err := handler.Handle(t.Context(), schedule.Tick{Workflow: "main", Time: schedule.ScheduledTime}); err == nil {
		t.Error("a placeholder that was not filled in passed for a time")
	}
}

func TestTheTickerFollowsReloadsAndRidesOutAnOutage(t *testing.T) {
	r, now := &rig{}, clock.NewVirtual(time.Date(2027, 1, 8, 12, 0, 10, 0, time.UTC))
	defer now.Close()
	first := &workflow.Schedule{Cron: "* * * * *", Input: json.RawMessage("1")}
	r.deploy(first)
	ticker := r.ticker(now)
	now.AfterFunc(0, func() { ticker.Run(t.Context()) })
	expect := func(after time.Duration, want ...string) {
		t.Helper()
		now.Advance(after)
		if got := r.inputs(); !slices.Equal(got, want) {
			t.Fatalf("at %s: got %q, want %q", now.Now(), got, want)
		}
	}
	expect(49 * time.Second)
	r.deploy(first, &workflow.Schedule{Cron: "*/2 * * * *"})
	expect(time.Second, "1")
	r.down = true
	expect(70*time.Second, "1")
	r.down = false
	expect(time.Second, "1", "1", "{}")
	r.deploy()
	expect(5*time.Minute, "1", "1", "{}")
}

func on(cron, input string) *workflow.Schedule {
	return &workflow.Schedule{Cron: cron, Input: json.RawMessage(input)}
}

func TestATickThatFallsIntoADeployStartsOneRun(t *testing.T) {
	const seven, eight = "0 7 * * *", "0 8 * * *"
	large := `"` + strings.Repeat("x", 2000) + `"`
	type schedules = []*workflow.Schedule
	for name, c := range map[string]struct {
		old           *workflow.Schedule
		now           schedules
		handledBefore bool
		want          []string
	}{
		"a new input":              {old: on(seven, "1"), now: schedules{on(seven, "2")}, want: []string{"2"}},
		"a line that is due too":   {old: on(seven, "1"), now: schedules{on("0 * * * *", "1")}, want: []string{"1"}},
		"a new hour and input":     {old: on(seven, "1"), now: schedules{on(eight, "2")}, want: []string{"1"}},
		"a large input":            {old: on(seven, large), now: schedules{on(eight, large)}, want: []string{large}},
		"beside another schedule":  {old: on(seven, "1"), now: schedules{on(seven, "2"), on(eight, "1")}, want: []string{"1", "2"}},
		"a removed schedule":       {old: on(seven, ""), want: []string{"{}"}},
		"delivered on either side": {old: on(seven, "1"), now: schedules{on(seven, "2")}, handledBefore: true, want: []string{"1"}},
		"an input that is gone":    {old: on(seven, large), now: schedules{on(eight, "2")}},
	} {
		r := &rig{}
		handler := r.handler()
		deliver := func(from ...*workflow.Schedule) (err error) {
			for _, s := range from {
				var tick schedule.Tick
				payload, _ := schedule.Payload("main", s)
				filled := strings.Replace(string(payload), schedule.ScheduledTime, "2027-01-08T07:00:00Z", 1)
				err = errors.Join(err, json.Unmarshal([]byte(filled), &tick), handler.Handle(t.Context(), tick))
			}
			return err
		}
		var err error
		if r.deploy(c.old); c.handledBefore {
			err = deliver(c.old)
		}
		r.deploy(c.now...)
		err = errors.Join(err, deliver(c.old, c.old))
		alone := r.inputs()
		if !c.handledBefore {
			err = errors.Join(err, deliver(c.now...))
		}
		// A tick that can start nothing fails, which keeps it in the queue and sets off the alarm.
		if !slices.Equal(r.inputs(), c.want) || (err == nil) != (len(c.want) > 0) || err == nil && len(alone) == 0 {
			t.Errorf("%s: got %.20q and then %.20q (%v), want %.20q", name, alone, r.inputs(), err, c.want)
		}
	}
}

func TestATickThatFallsIntoAReloadStartsItsRun(t *testing.T) {
	r, now := &rig{}, clock.NewVirtual(time.Date(2027, 1, 8, 6, 59, 59, 0, time.UTC))
	defer now.Close()
	r.deploy(on("0 7 * * *", "1"))
	ticker := r.ticker(now)
	ticker.Look(t.Context())
	r.deploy(on("0 7 * * *", "2"))
	now.Advance(time.Second)
	ticker.Look(t.Context())
	if !slices.Equal(r.inputs(), []string{"2"}) || r.log.Len() > 0 {
		t.Errorf("got %q, and the log %q", r.inputs(), r.log.String())
	}
}

func TestMissedTicksAreLoggedOnce(t *testing.T) {
	r, now := &rig{}, clock.NewVirtual(time.Date(2027, 1, 8, 6, 30, 0, 0, time.UTC))
	defer now.Close()
	r.deploy(on("0 * * * *", "1"))
	expect := func(ticker *schedule.Ticker, after time.Duration, runs int, logged string) {
		t.Helper()
		r.log.Reset()
		now.Advance(after)
		ticker.Look(t.Context())
		if log := r.log.String(); len(r.runs) != runs || !strings.Contains(log, logged) || strings.Count(log, "\n") != min(len(logged), 1) {
			t.Errorf("at %s: %d runs, and the log %q", now.Now(), len(r.runs), log)
		}
	}
	ticker := r.ticker(now)
	expect(ticker, 0, 0, "")
	expect(ticker, time.Hour, 1, "")
	expect(ticker, 3*time.Hour, 2, "ticks=2 first=2027-01-08T08:00:00Z last=2027-01-08T09:00:00Z")
	// A schedule that was added while the server was off has missed nothing.
	r.deploy(on("0 * * * *", "1"), on("* * * * *", "2"))
	expect(r.ticker(now), 2*time.Hour, 0, `workflow=main cron="0 * * * *" ticks=2 first=2027-01-08T11:00:00Z last=2027-01-08T12:00:00Z`)
	expect(r.ticker(now), 0, 0, "")
}
