package interpreter

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
)

// Execution is one run of a machine. Its methods return at once: whatever they set going runs on
// the clock. They can be called from inside Invoke and Ended.
type Execution struct {
	interpreter *Interpreter
	machine     *Machine
	id, name    string
	input       string
	started     time.Time

	mu     sync.Mutex
	status Status
	root   thread
	// ready holds the threads that can go on, and effects what must be done once mu is released.
	ready       []*thread
	effects     []effect
	stopTimeout func()
	ended       time.Time
	redrives    int
	redriven    time.Time
}

// effect calls out of the interpreter, and returns the effect to go on with, if any.
type effect func() effect

// redriveWindow is how long after its first end an execution can be redriven.
const redriveWindow = 14 * 24 * time.Hour

// ID returns the id that the execution was given.
func (x *Execution) ID() string { return x.id }

// Status tells how the execution stands.
func (x *Execution) Status() Status {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.status
}

// Start sets the execution going. Call it once.
func (x *Execution) Start() {
	x.fromOutside(func() {
		if x.running() {
			x.begin()
		}
	})
}

// Stop aborts the execution, unless it has ended. No Catch runs.
func (x *Execution) Stop(cause string) {
	x.fromOutside(func() { x.end(engine.Aborted, Failure{Cause: cause}) })
}

// Drop halts the execution without a call to Ended, as if its process had died.
func (x *Execution) Drop() {
	x.fromOutside(func() {
		x.end(engine.Aborted, Failure{})
		x.effects = nil
	})
}

// Answer ends the Task that waits for the token, with the failure or else the JSON output.
// It reports false if no Task waits for it.
func (x *Execution) Answer(token string, output []byte, failure *Failure) (found bool) {
	x.fromOutside(func() {
		if t := x.root.holderOf(token); t != nil {
			found = true
			t.answered(output, failure)
		}
	})
	return found
}

// Redrive resumes an execution that did not succeed at the states where it stood, with retries
// and timeouts reset. Branches and items that succeeded do not run again.
func (x *Execution) Redrive() (err error) {
	x.fromOutside(func() {
		now := x.interpreter.Clock.Now()
		switch {
		case x.running() || x.status.State == engine.Succeeded:
			err = fmt.Errorf("an execution that is %s cannot be redriven", x.status.State)
		case x.status.Events >= asl.MaxHistoryEvents-1:
			err = errors.New("the execution's history is too full for a redrive")
		case now.Sub(x.ended) > redriveWindow:
			err = errors.New("the execution ended more than 14 days ago, too long for a redrive")
		default:
			x.redrives, x.redriven = x.redrives+1, now
			x.status = Status{State: engine.Running, Counts: x.status.Counts}
			x.record(1) // ExecutionRedriven
			x.begin()
		}
	})
	return err
}

func (x *Execution) begin() {
	redrives := x.redrives
	x.stopTimeout = x.after(x.machine.timeout, func() {
		if x.redrives == redrives {
			x.end(engine.TimedOut, Failure{})
		}
	})
	x.root.resume()
}

func (x *Execution) end(state engine.State, failure Failure) {
	if !x.running() {
		return
	}
	if x.stopTimeout != nil {
		x.stopTimeout()
	}
	x.root.halt()
	if x.redrives == 0 {
		x.ended = x.interpreter.Clock.Now()
	}
	x.status.State, x.status.Failure = state, failure
	x.status.Events = min(x.status.Events+1, asl.MaxHistoryEvents)
	if ended, status := x.interpreter.Ended, x.status; ended != nil {
		x.effects = append(x.effects, func() effect {
			ended(x, status)
			return nil
		})
	}
}

func (x *Execution) running() bool { return x.status.State == engine.Running }

// record counts history events. The last place in a history is kept for the execution's end.
func (x *Execution) record(events int) {
	if !x.running() {
		return
	}
	if x.status.Events += events; x.status.Events >= asl.MaxHistoryEvents {
		x.end(engine.Failed, Failure{
			Error: asl.ErrorRuntime,
			Cause: fmt.Sprintf("The execution reached the maximum number of history events (%d).", asl.MaxHistoryEvents),
		})
	}
}

// update makes a change on one of the interpreter's goroutines. It returns the first effect, so
// that a chain of Tasks stays on that goroutine.
func (x *Execution) update(change func()) (first effect) {
	x.mu.Lock()
	defer x.mu.Unlock()
	change()
	for i, e := range x.advance() {
		if i == 0 {
			first = e
		} else {
			x.fork(e)
		}
	}
	return first
}

// fromOutside makes a change on a goroutine that is not the interpreter's to keep.
func (x *Execution) fromOutside(change func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	change()
	for _, e := range x.advance() {
		x.fork(e)
	}
}

// advance runs every thread as far as it goes without waiting, and takes the effects.
func (x *Execution) advance() []effect {
	for i := 0; i < len(x.ready) && x.running(); i++ {
		x.ready[i].run()
	}
	effects := x.effects
	x.ready, x.effects = x.ready[:0], nil
	return effects
}

func (x *Execution) after(d time.Duration, change func()) (stop func()) {
	return x.interpreter.Clock.AfterFunc(d, func() { perform(x.update(change)) })
}

func (x *Execution) fork(e effect) { x.interpreter.Clock.AfterFunc(0, func() { perform(e) }) }

func perform(e effect) {
	for e != nil {
		e = e()
	}
}
