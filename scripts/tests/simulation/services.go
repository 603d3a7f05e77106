package simulation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
)

const (
	serviceName    = "up"
	outageWorkflow = "outage"
)

// addService has most of the project's requests go through one service.
func (p *project) addService(d dice) {
	settings := object{"url": service, "on_outage": outageWorkflow}
	breaker := object{"failures": pick(d, 1, 2, 3), "probe": pick(d, "20s", "2m"), "max_wait": pick[any](d, "0s", "3m", "6h", byVersion{"6h", "1m"})}
	if settings["breaker"] = breaker; d.chance(0.25) {
		breaker["health"] = "/ping"
	}
	if d.chance(0.4) {
		settings["rate"] = "6/m"
	}
	if d.chance(0.4) {
		settings["concurrency"] = pick(d, 1, 2)
	}
	p.platform = object{"services": object{serviceName: settings}}
	p.workflows[outageWorkflow] = object{"steps": []any{object{"id": "tell", "log": "${{ input.state }}"}}}
	for _, name := range []string{mainWorkflow, calledWorkflow, handlerWorkflow} {
		eachStep(p.workflows[name], func(step object) {
			if request, isHTTP := step["http"].(object); isHTTP && d.chance(0.8) {
				request["service"] = serviceName
			}
		})
	}
}

// eachStep visits the steps of every version of a file, in an order that is always the same.
func eachStep(part any, visit func(step object)) {
	switch part := part.(type) {
	case object:
		if part["id"] != nil {
			visit(part)
		}
		for _, key := range slices.Sorted(maps.Keys(part)) {
			eachStep(part[key], visit)
		}
	case byVersion:
		eachStep(part[:], visit)
	case []any:
		for _, inner := range part {
			eachStep(inner, visit)
		}
	}
}

// seenService is the service as its record has it, and as its own door sees it.
type seenService struct {
	state ledger.Service
	// pausedBy is the write that paused it, and changedAt when it last went down or up.
	pausedBy  int
	changedAt time.Time
	// downUntil is the end of the outage that it is really in.
	downUntil time.Time
	// inFlight holds the senders of the requests that are under way.
	inFlight []*process
	// lastSent is the last request of a process that was not held up, and lastOutage the outage before that.
	lastSent   time.Time
	lastKey    string
	lastOutage int
}

// scheduleOutages plans when the service is down, and when someone pauses it.
func (w *world) scheduleOutages() {
	for range pick(w.dice, 0, 1, 2, 3) {
		w.later(w.between(time.Millisecond, 10*time.Minute), func() {
			w.count("fault: the service goes down")
			w.service.downUntil = w.clock.Now().Add(w.between(30*time.Second, 20*time.Minute))
		})
	}
	if w.chance(0.4) {
		w.later(w.between(time.Second, 10*time.Minute), func() {
			w.background("pause", func(ctx context.Context, core *system.System) error {
				_, err := core.Services.Pause(ctx, serviceName)
				return err
			})
			w.later(w.between(time.Second, time.Hour), func() {
				w.insist(func(ctx context.Context, core *system.System) error {
					_, err := core.Services.Resume(ctx, serviceName)
					return err
				})
			})
		})
	}
}

// insist asks until it gets an answer.
func (w *world) insist(do work) {
	if w.spawn(nil, do) != nil {
		w.later(time.Minute, func() { w.insist(do) })
	}
}

func (w *world) sawService(p *process, state *ledger.Service) {
	seen := &w.service
	w.tracef("p%d writes the service: down %v, paused %v, streak %d, alerts %d, keeper %+v", p.number, state.Down, state.Paused, len(state.Streak), len(state.Alerts), state.Keeper)
	if state.Paused && !seen.state.Paused {
		seen.pausedBy = w.writes
		w.count("service paused")
	}
	if state.Down && !seen.state.Down {
		w.count("service down")
	}
	if state.Down != seen.state.Down || state.Paused != seen.state.Paused {
		seen.changedAt = w.clock.Now()
	}
	seen.state = *state
}

// sawServiceRequest judges a request to the service as it leaves. It returns what to call once that has ended.
func (w *world) sawServiceRequest(p *process, request action.Request) (ended func()) {
	seen, settings, now := &w.service, w.release.Services[serviceName], w.clock.Now()
	if seen.state.Paused && p.began >= seen.pausedBy {
		w.violate(NothingWhilePaused, "%s of %s was sent by a Task that came after the pause", request.Path, short(request.Run))
	}
	if request.Run == "" { // A GET that probes takes no slot and no place.
		return func() {}
	}
	// What a process does after it has stood still for long, nobody can prevent.
	if !p.heldUp {
		leeway := time.Second + settings.Spacing/10 // A step may come that late to its slot.
		// A check takes no lease, so the second delivery of a doubled Task may ask it in the step's one slot.
		doubled := request.Check && request.Key == seen.lastKey
		if gap := now.Sub(seen.lastSent); gap < settings.Spacing-leeway && seen.lastOutage == seen.state.Outage && !doubled {
			w.violate(RateKept, "%s of %s was sent %s after the request before", request.Path, short(request.Run), gap)
		}
		seen.lastSent, seen.lastOutage, seen.lastKey = now, seen.state.Outage, request.Key
	}
	seen.inFlight = append(seen.inFlight, p)
	if live := slices.DeleteFunc(slices.Clone(seen.inFlight), func(p *process) bool { return p.heldUp || p.dead() }); settings.Concurrency > 0 && len(live) > settings.Concurrency {
		w.violate(LimitKept, "%s of %s made %d requests in flight", request.Path, short(request.Run), len(live))
	}
	return func() {
		seen.inFlight = slices.DeleteFunc(seen.inFlight, func(other *process) bool { return other == p })
	}
}

// checkParked objects to a step that stays parked for long after the faults have stopped.
func (w *world) checkParked() {
	const patience = time.Hour
	seen, long := w.service, w.clock.Now().Add(-patience)
	if !w.calm || w.calmSince.After(long) || seen.state.Paused {
		return
	}
	for _, step := range w.stepList {
		if step.WaitingFor == nil || step.WaitingFor.Kind != ledger.ForService || step.waitingSince.After(long) {
			continue
		}
		if seen.state.Down || seen.changedAt.After(long) {
			w.violate(EveryParkedStepEnds, "%s of %s is parked an hour after the service began to answer", step.Path, short(step.Run))
		} else {
			w.violate(NoWakeUpLost, "%s of %s is parked, though the service has been up for an hour", step.Path, short(step.Run))
		}
	}
}

// checkServiceAtRest gives the keeper time to finish, and then finds nothing left of the steps, and each outage told once.
func (w *world) checkServiceAtRest() {
	w.clock.Advance(30 * time.Minute)
	records, ctx := ledger.New(w.store, w.clock, w.epoch()), context.Background()
	for waiter, err := range records.Line(ctx, ledger.LineOf(ledger.ForService, serviceName), "") {
		if w.fail(err); err == nil {
			w.violate(NothingLeftOpen, "%s of %s is still in the service's line", waiter.Address, short(waiter.Run))
		}
	}
	places, err := records.ServicePlaces(ctx, serviceName)
	if w.fail(err); slices.ContainsFunc(places, func(place *ledger.ServicePlace) bool { return records.Holds(place.Lease) }) {
		w.violate(NoPlaceLeaked, "a place of the service is still taken")
	}
	changes := 2 * w.service.state.Outage
	if w.service.state.Down {
		changes--
	}
	if told := w.Counts["run: "+string(ledger.ByOutage)]; told != changes {
		w.violate(HandlerOnce, "the service went down or up %d times, and on_outage ran %d times", changes, told)
	}
}
