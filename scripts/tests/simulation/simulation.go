// Package simulation runs the real parser, compiler, interpreter and handlers on a virtual clock,
// under faults, and checks the guarantees of docs/guarantees.md. One seed decides the workflows,
// the faults and what people do, so a seed that fails can be run again.
package simulation

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/workflow"
)

// Safeguard is something that the guarantees rest on.
type Safeguard string

// The safeguards that can be switched off, to show that the simulation notices.
const (
	// ConditionalWrites is the store's refusal to overwrite what the writer has not read.
	ConditionalWrites Safeguard = "conditional writes"
	// KeyDelivery is the idempotency key reaching the upstream.
	KeyDelivery Safeguard = "key delivery"
	// CheckAfterClaim is the fresh read of the run between an attempt's claim and its request.
	CheckAfterClaim Safeguard = "the check after the claim"
)

// Options adjust a simulation.
type Options struct {
	Without Safeguard
	// Trace, if set, is told all that happens.
	Trace io.Writer
}

// Report is what one seed came to.
type Report struct {
	// Violations holds the first violation of each kind.
	Violations []Violation
	// Counts says how often each fault struck and each feature was used.
	Counts map[string]int
}

var start = time.Date(2027, time.January, 8, 6, 0, 0, 0, time.UTC)

// world is one seed's simulation. The clock runs one function at a time, so it needs no locks.
type world struct {
	Options
	Report
	dice
	clock *clock.Virtual
	// broken is a failure of the simulation itself.
	broken error
	// complaints holds the formats of the violations so far.
	complaints []string

	project project
	release *workflow.Release
	plans   map[string]*workflow.Plan
	// sources holds the file of each plan, and drafts every version of each workflow, deployed or not.
	sources map[string]written
	drafts  map[string][]written
	store   *inmemory.Store

	weather
	platform
	witness
	books
	people
}

// Run simulates one seed. An error means that the simulation itself is at fault.
func Run(seed uint64, options Options) (Report, error) {
	w := newWorld(seed, generate(seed), options)
	defer w.shutDown()
	if w.deploy(0); w.broken != nil {
		return w.Report, w.broken
	}
	w.onAWS = w.chance(0.65)
	w.forecast()
	w.boot()
	w.sweepRegularly()
	w.storm()
	if w.heal() {
		w.checkAtRest()
	}
	return w.Report, w.broken
}

func newWorld(seed uint64, files project, options Options) *world {
	return &world{
		Options: options, Report: Report{Counts: map[string]int{}}, dice: newDice(seed, worldStream), clock: clock.NewVirtual(start),
		project: files, plans: map[string]*workflow.Plan{}, store: inmemory.New(), witness: newWitness(), books: newBooks(),
		sources: map[string]written{}, drafts: map[string][]written{},
	}
}

// storm starts the runs, and lets faults and people at them until nothing is left to happen.
func (w *world) storm() {
	const longest = 6 * time.Hour
	if w.schedulePeople(); w.project.platform != nil {
		w.scheduleOutages()
	}
	if w.project.takesTurns && w.chance(0.4) {
		w.schedulePause()
	}
	w.runUntilRest(longest)
	w.calm, w.calmSince = true, w.clock.Now()
	w.tracef("the faults stop")
}

// runUntilRest reports whether everything came to rest within the time.
func (w *world) runUntilRest(within time.Duration) bool {
	limit := w.clock.Now().Add(within)
	atRest := func() bool { return w.unsettled == 0 && w.alive == 0 && w.planned == 0 }
	w.clock.RunUntil(func() bool { return atRest() || w.clock.Now().After(limit) || w.runaway() })
	return atRest()
}

// shutDown lets whatever is still asleep run to its end unheard.
func (w *world) shutDown() {
	w.boots, w.Trace = -1, nil
	w.clock.Close()
}

func (w *world) fail(err error) { w.broken = cmp.Or(w.broken, err) }

func (w *world) count(name string) { w.Counts[name]++ }

func (w *world) tracef(format string, args ...any) {
	if w.Trace != nil {
		_, _ = fmt.Fprintf(w.Trace, "%10.3f %s\n", w.clock.Now().Sub(start).Seconds(), fmt.Sprintf(format, args...)) // A trace is only an aid.
	}
}
