package simulation

import (
	"net/http"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/action"
)

// transit is how much longer than a step's `window` the upstream remembers a key. A request that
// leaves just inside the window arrives a little later, which a `window` has to allow for.
const transit = time.Minute

// books is the upstream's own account of what has happened.
type books struct {
	// keys holds when each key that it received was applied.
	keys    map[string]time.Time
	effects map[string]*effect
	// applied holds the step keys under which it did something, whether or not they were sent as
	// keys. A `check`, or a person, looks a write up by it.
	applied map[string]bool
	// underWay counts, by step key, the requests that have left and not yet arrived.
	underWay map[string]int
}

// effect is one thing that is meant to happen once.
type effect struct {
	standing []application
	repeats  int
}

type application struct {
	stepKey string
	at      time.Time
}

func newBooks() books {
	return books{keys: map[string]time.Time{}, effects: map[string]*effect{}, applied: map[string]bool{}, underWay: map[string]int{}}
}

// write applies a request, unless it remembers the key, and returns the status of its answer.
func (w *world) write(request action.Request, key, name string) int {
	now, settings := w.clock.Now(), request.Step.Action.Idempotency
	if at, known := w.keys[key]; known && now.Sub(at) < settings.Window+transit {
		if now.Sub(at) < 10*time.Second && request.EarlierDoubt && !w.calm && w.chance(0.3) {
			w.count("upstream: still busy with the key")
			return http.StatusConflict
		}
		w.count("upstream: knew the key")
		return http.StatusOK
	}
	if key != "" {
		w.keys[key] = now
	}
	if w.effects[name] == nil {
		w.effects[name] = &effect{}
	}
	done := w.effects[name]
	if settings.Key != nil {
		done.standing = slices.DeleteFunc(done.standing, func(old application) bool { return now.Sub(old.at) >= settings.TTL })
	}
	if len(done.standing) > 0 {
		w.count("upstream: repeated an effect, as allowed")
		if done.repeats++; done.repeats > w.allowedRepeats(request) {
			w.violate(NeverTwice, "%s happened again, under the key %s after %s", name, short(request.Key), short(done.standing[0].stepKey))
		}
	}
	w.count("upstream: applied a write")
	done.standing, w.applied[request.Key] = append(done.standing, application{request.Key, now}), true
	return http.StatusOK
}

// allowedRepeats counts the executions that began the step with allow_repeats: each allows one.
func (w *world) allowedRepeats(request action.Request) (allowed int) {
	for _, step := range w.stepList {
		shared := request.Step.Action.Idempotency.Key != nil && w.runs[step.Run].Workflow == request.Workflow
		if step.ID == request.Step.ID && (step.Run == request.Run || shared) {
			allowed += step.waivers
		}
	}
	return allowed
}

// undo takes what was done under a step's key off the books.
func (b *books) undo(stepKey string) {
	for _, done := range b.effects {
		done.standing = slices.DeleteFunc(done.standing, func(old application) bool { return old.stepKey == stepKey })
	}
}
