package scenarios

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/statemachines/interpreter"
)

// outage starts 2,000 runs during the minute in which their service is down.
type outage struct {
	failed, alerts int
	// whileDown counts the requests that met the outage, and afterTrip those of them that followed the fifth.
	whileDown, afterTrip int
	// drain is the time from the first request that was answered to the last.
	drain time.Duration
}

func rideOut(t *testing.T, breaker string) (o outage) {
	const runs = 2000
	w := open(t, callsPay, "ops", tellsOps, "reprise", "on_error: ops\n"+`services: {pay: {url: "UP/", idempotency: key, rate: 100/s, `+breaker+`}}`)
	w.script("a", 503)
	for i := range runs {
		w.start(strconv.Itoa(i))
		w.Clock.Advance(time.Minute / runs)
	}
	o.whileDown = len(w.seen["a"])
	w.script("a", 200)
	w.Clock.Advance(10 * time.Minute)
	failed, _, err := w.Ledger.Runs(t.Context(), ledger.RunFilter{Statuses: []ledger.Status{ledger.Failed}}, "", runs)
	w.must(err)
	sent := w.seen["a"]
	o.failed, o.alerts, o.afterTrip, o.drain = len(failed), len(w.seen["alert"]), o.whileDown-5, sent[len(sent)-1].at.Sub(sent[o.whileDown].at)
	return o
}

func TestAnOutageOfAMinuteFailsNoRun(t *testing.T) {
	testtools.Slow(t, "it takes 4,000 runs")
	with, without := rideOut(t, "on_outage: ops"), rideOut(t, "breaker: false")
	t.Logf("with the breaker: %+v\nwithout: %+v", with, without)
	const probes, atTheRate = 2, 20 * time.Second
	if with.failed != 0 || with.alerts != 2 || with.afterTrip > probes || with.drain > atTheRate*12/10 || without.failed == 0 {
		t.Fail()
	}
}

// countedStore counts the rows that are written.
type countedStore struct {
	table.Store
	writes int
}

func (s *countedStore) Write(ctx context.Context, writes ...table.Write) error {
	s.writes += len(writes)
	return s.Store.Write(ctx, writes...)
}

func TestWhatAServiceCostsAStep(t *testing.T) {
	cost := func(main string, paused bool) (writes, transitions int) {
		store := &countedStore{Store: inmemory.New()}
		count := func(ref engine.Ref, counts interpreter.Counts) {
			if ref.Machine != task.KeeperMachine {
				transitions = counts.States + counts.Retries
			}
		}
		w := openWith(t, sandbox.Config{Store: store, Engine: embedded.Config{OnCounts: count}}, main, "reprise", pay(""))
		if paused {
			w.pause()
			w.Clock.AfterFunc(72*time.Hour, w.resume)
		}
		w.run("succeeded", "1")
		return store.writes, transitions
	}
	plainWrites, plainTransitions := cost(`steps: [{id: a, POST(a)}]`, false)
	writes, transitions := cost(callsPay, false)
	_, parked := cost(callsPay, true)
	t.Logf("being parked adds %d transitions", parked-transitions)
	if writes != plainWrites || transitions != plainTransitions || parked > transitions+5 {
		t.Errorf("%d writes and %d transitions, and %d if parked; without a service, %d and %d", writes, transitions, parked, plainWrites, plainTransitions)
	}
}
