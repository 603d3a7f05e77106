package schedule_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/schedule"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

type rig struct {
	release *workflow.Release
	// runs holds the input of each run, by its key.
	runs map[string]string
	down bool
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
		Log:     slog.New(slog.DiscardHandler),
		Catalog: func(context.Context) (*workflow.Release, error) { return r.release, nil },
		Start: func(_ context.Context, _ string, input json.RawMessage, key string) error {
			if r.down {
				return table.ErrUnavailable
			}
			r.runs[key] = string(input)
			return nil
		},
	}
}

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
	if err := handler.Handle(t.Context(), schedule.Tick{Workflow: "main", Schedule: "removed", Time: "2027-01-08T12:00:00Z"}); err != nil || len(r.runs) > 0 {
		t.Errorf("a removed schedule: %v, %v", err, r.runs)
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
	ticker := &schedule.Ticker{Handler: r.handler(), Clock: now}
	now.AfterFunc(0, func() { ticker.Run(t.Context()) })
	expect := func(after time.Duration, want ...string) {
		t.Helper()
		now.Advance(after)
		if got := slices.Sorted(maps.Values(r.runs)); !slices.Equal(got, want) {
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
