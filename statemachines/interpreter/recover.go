package interpreter

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
)

type catcher struct {
	names      []string
	resultPath path
	next       *state
}

// failIf takes a failure, if there is one, to the state's Retry, its Catch, or else outward.
func (t *thread) failIf(failure *Failure) {
	x := t.execution
	if failure == nil || !x.running() {
		return
	}
	t.stopWaiting()
	if failure.Error == asl.ErrorRuntime {
		x.end(engine.Failed, *failure)
		return
	}
	if t.retry(failure) {
		return
	}
	if failure = t.catch(failure); failure == nil {
		return
	}
	if failure.Error == asl.ErrorDataLimitExceeded {
		t.fan = nil // A redrive runs every item and branch again.
	}
	if t.parent == nil {
		x.end(engine.Failed, *failure)
		return
	}
	t.parent.childFailed(t, failure)
}

// retry reports whether the first retrier that matches had an attempt left.
func (t *thread) retry(failure *Failure) bool {
	retriers := t.state.def.Retry
	i := slices.IndexFunc(retriers, func(r asl.Retrier) bool { return failure.matches(r.ErrorEquals) })
	if i < 0 {
		return false
	}
	if t.retries == nil {
		t.retries = make([]int, len(retriers))
	}
	if t.retries[i] >= maxAttempts(&retriers[i]) {
		return false
	}
	delay := backoff(&retriers[i], t.retries[i], t.execution.interpreter.Random)
	t.retries[i]++
	t.execution.status.Retries++
	t.fan = nil
	t.sleep(delay, (*thread).makeReady)
	return true
}

// catch leaves the state by the first catcher that matches, or returns the failure that remains.
func (t *thread) catch(failure *Failure) *Failure {
	for i := range t.state.catchers {
		if c := &t.state.catchers[i]; failure.matches(c.names) {
			output, unplaced := c.resultPath.put(t.input, failure.json())
			if unplaced != nil {
				return unplaced
			}
			return t.leave(output, c.next)
		}
	}
	return failure
}

func (t *thread) retryCount() int {
	total := 0
	for _, n := range t.retries {
		total += n
	}
	return total
}

func maxAttempts(r *asl.Retrier) int {
	if r.MaxAttempts == nil {
		return 3
	}
	return *r.MaxAttempts
}

func backoff(r *asl.Retrier, earlier int, random func() float64) time.Duration {
	delay := float64(cmp.Or(r.IntervalSeconds, 1)) * math.Pow(cmp.Or(r.BackoffRate, 2), float64(earlier))
	delay = min(delay, float64(cmp.Or(r.MaxDelaySeconds, maxSeconds)))
	if r.JitterStrategy == asl.JitterFull {
		delay *= random()
	}
	return time.Duration(math.Round(delay * float64(time.Second)))
}

func (f *Failure) matches(names []string) bool {
	switch {
	case slices.Contains(names, f.Error):
		return true
	case f.onlyByName:
		return false
	case names[0] == asl.ErrorAll:
		return true
	}
	return slices.Contains(names, asl.ErrorTaskFailed) && f.Error != asl.ErrorTimeout && f.Error != asl.ErrorDataLimitExceeded
}

// json is what a catcher is given.
func (f *Failure) json() string {
	if f.Error == "" && f.Cause == "" {
		return `{"Error":null,"Cause":null}`
	}
	return `{"Error":` + quote(f.Error) + `,"Cause":` + quote(f.Cause) + "}"
}
