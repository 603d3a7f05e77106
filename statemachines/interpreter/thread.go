package interpreter

import (
	"fmt"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
)

// thread walks the states of the machine, of one branch or of one item. It is only touched under
// its execution's lock. One that is halted keeps its place, for a redrive.
type thread struct {
	execution *Execution
	parent    *thread
	// index is the thread's place among its parent's branches or items.
	index int

	state *state
	// input is the state's, before InputPath.
	input   string
	entered bool
	ready   bool
	// retries counts the uses of each retrier since the state was entered.
	retries []int

	// epoch moves on whenever the thread stops waiting, so that a late timer or result finds it changed.
	epoch     int
	stopTimer func()
	token     string
	fan       *fan
}

func (t *thread) scope() scope { return scope{thread: t} }

func (t *thread) makeReady() {
	t.ready = true
	t.execution.ready = append(t.execution.ready, t)
}

// run makes one attempt at the thread's state.
func (t *thread) run() {
	x := t.execution
	if !t.ready {
		return
	}
	t.ready = false
	if !t.entered {
		t.entered = true
		x.status.States++
		if x.interpreter.Entered != nil {
			x.interpreter.Entered(t.state.name)
		}
		x.record(1) // StateEntered
	}
	if x.running() {
		t.failIf(t.attempt())
	}
}

func (t *thread) attempt() *Failure {
	s := t.state
	data, failure := s.inputPath.get(t.input, t.scope())
	if failure != nil {
		return failure
	}
	switch s.def.Type {
	case asl.Task:
		return t.startTask(data)
	case asl.Map:
		return t.startMap(data)
	case asl.Parallel:
		return t.startParallel(data)
	case asl.Choice:
		return t.choose(data)
	case asl.Wait:
		return t.wait(data)
	case asl.Pass:
		return t.pass(data)
	case asl.Fail:
		return &Failure{Error: s.def.Error, Cause: s.def.Cause}
	}
	return t.leaveWith(data, nil)
}

func (t *thread) pass(data string) *Failure {
	result, failure := t.state.parameters.apply(data, t.scope())
	if failure != nil {
		return failure
	}
	if t.state.result != "" {
		result = t.state.result
	}
	return t.finish(result)
}

// finish takes a state's result through ResultSelector and ResultPath, and leaves the state.
func (t *thread) finish(result string) *Failure {
	result, failure := t.state.resultSelector.apply(result, t.scope())
	if failure != nil {
		return failure
	}
	merged, failure := t.state.resultPath.put(t.input, result)
	if failure != nil {
		return failure
	}
	return t.leaveWith(merged, t.state.next)
}

// leaveWith applies OutputPath and leaves the state.
func (t *thread) leaveWith(data string, next *state) *Failure {
	output, failure := t.state.outputPath.get(data, t.scope())
	if failure != nil {
		return failure
	}
	return t.leave(output, next)
}

// leave goes to the next state, or ends the thread if there is none.
func (t *thread) leave(output string, next *state) *Failure {
	x := t.execution
	if len(output) > asl.MaxPayloadBytes {
		return tooLarge("The output of " + t.state.name)
	}
	x.record(1) // StateExited
	t.entered, t.retries, t.fan = false, nil, nil
	switch {
	case !x.running():
	case next != nil:
		t.state, t.input = next, output
		t.makeReady()
	case t.parent != nil:
		t.parent.childSucceeded(t, output)
	default:
		x.status.Output = output
		x.end(engine.Succeeded, Failure{})
	}
	return nil
}

// sleep calls wake after d, unless the thread stops waiting first.
func (t *thread) sleep(d time.Duration, wake func(*thread)) {
	if !t.execution.running() {
		return
	}
	epoch := t.epoch
	t.stopTimer = t.execution.after(d, func() {
		if t.epoch == epoch {
			t.stopWaiting()
			wake(t)
		}
	})
}

func (t *thread) stopWaiting() {
	if t.stopTimer != nil {
		t.stopTimer()
	}
	t.epoch, t.stopTimer, t.token = t.epoch+1, nil, ""
}

// halt stops the thread and all beneath it where they stand.
func (t *thread) halt() {
	t.stopWaiting()
	t.ready = false
	for child := range t.children {
		child.halt()
	}
}

// resume sets a new or halted thread going.
func (t *thread) resume() {
	t.retries = nil
	if t.fan == nil {
		t.makeReady()
		return
	}
	t.execution.record(1) // MapStateStarted, ParallelStateStarted
	for child := range t.children {
		t.recordForItem() // MapIterationStarted
		child.resume()
	}
	t.failIf(t.fill())
}

func tooLarge(what string) *Failure {
	return &Failure{
		Error:      asl.ErrorDataLimitExceeded,
		Cause:      fmt.Sprintf("%s is over the limit of %d bytes.", what, asl.MaxPayloadBytes),
		onlyByName: true,
	}
}
