package simulation

import (
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger/table"
)

// fault is something that can go wrong. Its text is its name in counts and traces.
type fault string

const (
	lambdaDies     fault = "a Lambda dies"
	laptopRestarts fault = "the laptop restarts"
	stall          fault = "a process stalls past its lease"
	longStall      fault = "a Task outlives its timeout"
	storeError     fault = "a store call fails"
	landedError    fault = "a write lands but reports an error"
	storeOutage    fault = "the store is out for minutes"
	indexLag       fault = "an index lags"
	taskTwice      fault = "a Task is delivered twice"
	throttle       fault = "a Task is throttled"
	eventLost      fault = "a status event is lost"
	eventLate      fault = "a status event is late"
	eventTwice     fault = "a status event is repeated"
	engineCallLost fault = "an engine call is lost"
	engineAckLost  fault = "an engine call's answer is lost"
	upstreamFails  fault = "the upstream fails"
	meddling       fault = "someone acts in the midst of a Task"
)

// climate gives each fault its usual odds at each opportunity, and says where it can happen.
var climate = []struct {
	fault       fault
	odds        float64
	aws, laptop bool
}{
	{lambdaDies, 0.008, true, false},
	{laptopRestarts, 0.004, false, true},
	{stall, 0.003, true, true},
	{longStall, 0.002, true, true},
	{storeError, 0.01, true, true},
	{landedError, 0.03, true, true},
	{storeOutage, 0.001, true, true},
	{indexLag, 0.1, true, false},
	{taskTwice, 0.08, true, false},
	{throttle, 0.05, true, false},
	{eventLost, 0.3, true, true},
	{eventLate, 0.3, true, false},
	{eventTwice, 0.3, true, false},
	{engineCallLost, 0.1, true, true},
	{engineAckLost, 0.1, true, false},
	{upstreamFails, 0.3, true, true},
	{meddling, 0.01, true, true},
}

// weather is one seed's faults.
type weather struct {
	odds map[fault]float64
	// calm is set once the faults have stopped.
	calm      bool
	calmSince time.Time
	// outageEnds is when the store answers again.
	outageEnds time.Time

	// A test of one case stages its faults through these, in a calm world.
	stagedMishap func(action.Request) *mishap
	beforeWrite  func(*process, []table.Write)
	beforeQuery  func()
}

// forecast leaves some faults out and makes others frequent: with all of them always on, few runs
// would get far enough for the rarer races.
func (w *world) forecast() {
	w.odds = map[fault]float64{}
	for _, usual := range climate {
		scale := pick(w.dice, 0, 0, 0.5, 1, 2.5)
		if usual.fault == upstreamFails {
			scale = pick(w.dice, 0.3, 1, 1.5, 2)
		}
		if w.onAWS && usual.aws || !w.onAWS && usual.laptop {
			w.odds[usual.fault] = usual.odds * scale
		}
	}
}

// strikes decides whether the fault happens now.
func (w *world) strikes(f fault) bool {
	if w.calm || !w.chance(w.odds[f]) {
		return false
	}
	w.count("fault: " + string(f))
	w.tracef("FAULT %s", f)
	return true
}
