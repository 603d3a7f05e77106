package schedule

import (
	"time"

	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/trigger"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/cron"
)

// Spec describes the trigger.
var Spec = trigger.Spec{
	Kind: "schedule", Doc: "Start a run at set times.",
	Settings: setting.List{
		{Name: "cron", Type: setting.Text, Required: true, Doc: "Five fields: minute, hour, day of the month, month, day of the week."},
		{Name: "timezone", Type: setting.Text, Doc: "An IANA name such as Europe/Berlin. By default, UTC."},
		{Name: "input", Type: setting.Data, Doc: "The input of each run."},
	},
	Read: read, Is: func(t workflow.Trigger) bool { return t.Schedule != nil }, Show: show,
}

func read(written trigger.Written) workflow.Trigger {
	s := &workflow.Schedule{Timezone: "UTC"}
	// Each of the two is tried beside a sound partner, so that a fault is shown at its own place.
	try := func(name, line, timezone string) {
		if _, err := cron.Parse(line, timezone); err != nil {
			written.Errorf(name, "%v", err)
		}
	}
	if timezone, ok := written.Literal("timezone", "a time zone such as Europe/Berlin"); ok {
		s.Timezone = timezone
		try("timezone", "0 12 * * *", timezone)
	}
	if line, ok := written.Literal("cron", `five fields such as "0 7 * * 1-5"`); ok {
		s.Cron = line
		try("cron", line, "UTC")
	}
	s.Input = written.Input("input")
	return workflow.Trigger{Schedule: s}
}

const ticksShown = 5

func show(shown *view.WorkflowTrigger, _ *workflow.Plan, t workflow.Trigger, now time.Time) {
	s := t.Schedule
	shown.Cron, shown.Timezone, shown.Input = view.Text(s.Cron), view.Text(s.Timezone), s.Input
	line, err := cron.Parse(s.Cron, s.Timezone)
	for more := err == nil; more && len(shown.Next) < ticksShown; {
		if now, more = line.Next(now); more {
			shown.Next = append(shown.Next, view.At(now))
		}
	}
}
