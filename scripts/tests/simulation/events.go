package simulation

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
)

const eventName = "news"

// event writes an await or an emit. Most share a key, within a run and across runs.
func (a *author) event(id string, at site) object {
	key := pick(a.dice, "shared", "shared", at.subject())
	if a.chance(0.3) {
		return object{"id": id, "emit": object{"event": eventName, "key": key, "data": "${{ run.id }} " + id + " " + at.subject()}}
	}
	return object{"id": id, "await": object{"event": eventName, "key": key, "timeout": pick(a.dice, "2m", "3h"), "lookback": pick(a.dice, "0s", "5m")}}
}

// seenEvents is the events of every line, oldest first, and how many of them each run has taken.
type seenEvents struct {
	lines  map[string][]*ledger.Event
	taken  map[takerAndLine][]time.Time
	stored map[string]bool
	asked  int
}

type takerAndLine struct{ run, line string }

func (w *world) sawEvent(p *process, event *ledger.Event) {
	w.count("event stored")
	w.tracef("an event is stored in %s: %s", event.Line, event.Data.JSON)
	name := event.Line + string(event.Data.JSON)
	if p.claim != nil { // Two items may have the same name, once a replay has changed the list.
		name += p.claim.String()
	}
	if w.events.stored[name] {
		w.violate(EventOnce, "the event %s was stored twice", event.Data.JSON)
	}
	w.events.stored[name] = true
	for _, earlier := range w.events.lines[event.Line] {
		if !earlier.At.Before(event.At) {
			w.violate(OrderKept, "the event %s was stored after one that counts as later", event.Data.JSON)
		}
	}
	w.events.lines[event.Line] = append(w.events.lines[event.Line], event)
}

// dueTo is the oldest event that an await may take, or nil.
func (w *world) dueTo(step *ledger.Step) *ledger.Event {
	taken := w.events.taken[takerAndLine{step.Run, step.Await.Line}]
	for _, event := range w.events.lines[step.Await.Line] {
		if !event.At.Before(step.Await.Since) && !slices.ContainsFunc(taken, event.At.Equal) {
			return event
		}
	}
	return nil
}

// sawAwait judges a write to an await's record.
func (w *world) sawAwait(before, after *ledger.Step) {
	if after.WaitingFor != nil && before.WaitingFor == nil {
		w.answerAwait(after)
	}
	had := after.Had
	if had == nil || before.Had != nil && before.Had.Line == had.Line && before.Had.At.Equal(had.At) {
		return
	}
	w.count("event taken")
	taker := takerAndLine{after.Run, had.Line}
	switch due := w.dueTo(after); {
	case slices.ContainsFunc(w.events.taken[taker], had.At.Equal), before.Had != nil && before.Had.Line == had.Line:
		w.violate(EventOnce, "%s of %s took an event that its run had taken, or a second one", after.Path, short(after.Run))
	case due == nil || !due.At.Equal(had.At):
		w.violate(NoEventLost, "%s of %s took %s, and not the oldest event that it could", after.Path, short(after.Run), had.Data.JSON)
	}
	w.events.taken[taker] = append(w.events.taken[taker], had.At)
}

// answerAwait has someone send the event, sooner or later, and again until they get an answer.
func (w *world) answerAwait(step *ledger.Step) {
	var input struct{ Key string }
	w.fail(json.Unmarshal(step.Input.JSON, &input))
	w.events.asked++
	delay, once := time.Second, strconv.Itoa(w.events.asked)
	if !w.calm {
		delay = w.between(time.Millisecond, 10*time.Minute)
	}
	w.later(delay, func() {
		w.insist(func(ctx context.Context, core *system.System) error {
			_, err := core.Events.Emit(ctx, ledger.Emission{Name: eventName, Key: input.Key, Data: value.Encoded{JSON: []byte(once)}, Once: once})
			return err
		})
	})
}

// checkAwaits objects to a step that sleeps on long after its event, once the faults have stopped.
func (w *world) checkAwaits() {
	long := w.clock.Now().Add(-30 * time.Minute)
	for _, step := range w.stepList {
		if w.calm && w.calmSince.Before(long) && step.Await != nil && step.WaitingFor != nil && step.waitingSince.Before(long) {
			if due := w.dueTo(step.Step); due != nil && due.At.Before(long) {
				w.violate(NoEventLost, "%s of %s still waits, half an hour after its event", step.Path, short(step.Run))
			}
		}
	}
}
