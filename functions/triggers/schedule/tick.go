package schedule

import (
	"bytes"
	"slices"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// ScheduledTime is the placeholder that Scheduler fills in. It must reach AWS without `<` and `>`
// escaped, as jsonvalue.Marshal leaves it.
const ScheduledTime = "<aws.scheduler.scheduled-time>"

// carriedBytes is the largest input in a payload, since every payload is part of the stack's template.
const carriedBytes = 1 << 10

// Tick is one tick. It says what its schedule says, since a deploy may have changed that by the
// time that it is handled.
type Tick struct {
	Workflow string `json:"workflow"`
	// Schedule is the schedule's ID.
	Schedule string `json:"schedule"`
	// Time is when the tick was due, in RFC 3339.
	Time     string `json:"time"`
	Cron     string `json:"cron"`
	Timezone string `json:"timezone,omitempty"`
	// Input travels as base64, in which Scheduler finds no placeholder.
	Input []byte `json:"input,omitempty"`
}

// ID follows from what a schedule says and not from its place in the file, so that a tick in
// flight during a deploy cannot be taken for that of another schedule.
func ID(s *workflow.Schedule) string { return ledger.Derive(s.Cron, s.Timezone, string(s.Input)) }

func tickOf(name string, s *workflow.Schedule, due string) Tick {
	return Tick{Workflow: name, Schedule: ID(s), Time: due, Cron: s.Cron, Timezone: s.Timezone, Input: s.Input}
}

// Payload is what Scheduler is to send for each tick of a workflow's schedule.
func Payload(name string, s *workflow.Schedule) ([]byte, error) {
	tick := tickOf(name, s, ScheduledTime)
	if len(tick.Input) > carriedBytes {
		tick.Input = nil
	}
	return jsonvalue.Marshal(tick)
}

// source gives the schedule that sent the tick, or nil if neither the tick nor a current schedule has its input.
func (t Tick) source(current []*workflow.Schedule) *workflow.Schedule {
	for _, holder := range append([]*workflow.Schedule{{Input: t.Input}}, current...) {
		if s := (&workflow.Schedule{Cron: t.Cron, Timezone: t.Timezone, Input: holder.Input}); ID(s) == t.Schedule {
			return s
		}
	}
	return nil
}

// successors are the current schedules that may have replaced an old one: those with its input, or else all.
func successors(old *workflow.Schedule, current []*workflow.Schedule) []*workflow.Schedule {
	same := slices.DeleteFunc(slices.Clone(current), func(s *workflow.Schedule) bool { return old == nil || !bytes.Equal(s.Input, old.Input) })
	if len(same) > 0 {
		return same
	}
	return current
}

func schedulesOf(plan *workflow.Plan) (schedules []*workflow.Schedule) {
	for _, trigger := range plan.Triggers {
		if trigger.Schedule != nil {
			schedules = append(schedules, trigger.Schedule)
		}
	}
	return schedules
}
