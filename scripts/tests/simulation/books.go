package simulation

import (
	"net/http"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
)

// transit is how much longer than a step's `window` the upstream remembers a key. A request that
// leaves just inside the window arrives a little later, which a `window` has to allow for.
const transit = time.Minute

// books is the upstream's own account of what has happened.
type books struct {
	// keys holds when each key that it honours was applied.
	keys map[string]time.Time
	// effects holds, for each thing that is meant to happen once, the applications that stand.
	effects map[string][]application
	// applied holds the step keys under which it did something, whether or not they were sent as
	// keys. A `check`, or a person, looks a write up by it.
	applied map[string]bool
	// underWay counts, by step key, the requests that have left and not yet arrived.
	underWay map[string]int
	// edition is what a read answers. It goes up as the world changes.
	edition int
}

// application is one time that the upstream did the work.
type application struct {
	request action.Request
	// step made the request, in the attempt on record.
	step    *seenStep
	attempt ledger.Attempt
	// key is the one that arrived; "" if none did.
	key string
	at  time.Time
}

func newBooks() books {
	return books{keys: map[string]time.Time{}, effects: map[string][]application{}, applied: map[string]bool{}, underWay: map[string]int{}}
}

// write applies a request to the named effect, unless it remembers the key, and returns the status
// of its answer.
func (w *world) write(next application, effect string) int {
	settings := next.request.Step.Action.Idempotency
	if at, known := w.keys[next.key]; known && next.at.Sub(at) < settings.Window+transit {
		if next.at.Sub(at) < 10*time.Second && next.request.EarlierDoubt && !w.calm && w.chance(0.3) {
			w.count("upstream: still busy with the key")
			return http.StatusConflict
		}
		w.count("upstream: knew the key")
		return http.StatusOK
	}
	if next.key != "" && w.honoursKeys(next.step.Step) {
		w.keys[next.key] = next.at
	} else if next.key != "" {
		w.count("upstream: ignored a key")
	}
	standing := w.effects[effect]
	if settings.Key != nil {
		standing = slices.DeleteFunc(standing, func(old application) bool { return next.at.Sub(old.at) >= settings.TTL })
	}
	w.effects[effect] = append(w.checkRepeat(effect, standing, next), next)
	w.checkFallback(next)
	w.count("upstream: applied a write")
	w.applied[next.request.Key], next.step.appliedUnder = true, next.request.Key
	return http.StatusOK
}

// read answers with data that may have changed since the last time.
func (w *world) read() object {
	if !w.calm && w.chance(0.5) {
		w.edition++
	}
	return object{"edition": w.edition}
}

// undo takes what was done under a step's key off the books.
func (b *books) undo(stepKey string) {
	for effect, standing := range b.effects {
		b.effects[effect] = slices.DeleteFunc(standing, func(old application) bool { return old.request.Key == stepKey })
	}
}
