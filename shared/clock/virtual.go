package clock

import (
	"container/heap"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"
)

// ErrClosed is what Sleep returns on a Virtual clock that is closed.
var ErrClosed = fmt.Errorf("the virtual clock is closed: %w", context.Canceled)

// Virtual is a clock on which a program runs the same way every time, and never really waits.
//
// Nothing happens until one goroutine, the driver, calls a Run method or Advance. Then the
// functions given to AfterFunc run one at a time, each until it returns or sleeps, in order of
// due time and then of creation. When none is due, time jumps. Their panics reach the driver.
//
// Only the driver and those functions may Sleep, and they must not block on one another in any
// other way. Now and AfterFunc are safe from any goroutine.
type Virtual struct {
	mu      sync.Mutex
	now     time.Time
	timers  timerHeap
	created uint64
	closed  bool

	// These belong to whichever goroutine has the turn.
	running *worker
	workers []*worker
	spare   []*worker
	// cancellable holds the timers of sleepers whose context can end.
	cancellable []*timer
}

// worker is a coroutine that runs one function after another, so that its stack grows only once.
type worker struct {
	job    func()
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
}

// NewVirtual returns a clock that stands at start. Close it when done.
func NewVirtual(start time.Time) *Virtual { return &Virtual{now: start.UTC()} }

// Now implements Clock.
func (v *Virtual) Now() time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.now
}

// AfterFunc implements Clock.
func (v *Virtual) AfterFunc(d time.Duration, f func()) func() {
	t := &timer{job: f}
	v.schedule(t, d)
	return func() { v.unschedule(t) }
}

// Sleep implements Clock. Called by the driver, it runs the clock meanwhile.
func (v *Virtual) Sleep(ctx context.Context, d time.Duration) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if v.running == nil {
		return v.sleepAsDriver(ctx, d)
	}
	t := &timer{sleeper: v.running, ctx: ctx}
	if !v.schedule(t, d) {
		return ErrClosed
	}
	if ctx.Done() != nil {
		v.cancellable = append(v.cancellable, t)
	}
	if !t.sleeper.yield(struct{}{}) {
		return ErrClosed
	}
	return ctx.Err()
}

func (v *Virtual) sleepAsDriver(ctx context.Context, d time.Duration) error {
	woken := false
	defer v.AfterFunc(d, func() { woken = true })()
	if !v.RunUntil(func() bool { return woken || ctx.Err() != nil }) {
		return ErrClosed
	}
	return ctx.Err()
}

// RunUntil runs the clock until done, which it asks before each turn. It reports false if the
// clock fell idle first.
func (v *Virtual) RunUntil(done func() bool) bool {
	for !done() {
		if !v.turn(nil) {
			return false
		}
	}
	return true
}

// RunUntilIdle runs the clock until no timer and no sleeper is left.
func (v *Virtual) RunUntilIdle() {
	for v.turn(nil) {
	}
}

// RunTo runs all that is due up to and at the given time, and leaves the clock there.
func (v *Virtual) RunTo(at time.Time) {
	for v.turn(&at) {
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if at.After(v.now) {
		v.now = at.UTC()
	}
}

// Advance is RunTo for the time d from now. Advance(0) runs what is due already.
func (v *Virtual) Advance(d time.Duration) { v.RunTo(v.Now().Add(d)) }

// Close drops every timer, and has each sleeper run to its end with ErrClosed from Sleep. No
// goroutine is left when it returns. Only the driver may call it.
func (v *Virtual) Close() {
	v.mu.Lock()
	v.closed, v.timers = true, nil
	v.mu.Unlock()
	for _, w := range v.workers {
		v.running = w
		w.stop()
	}
	v.running, v.workers, v.spare, v.cancellable = nil, nil, nil, nil
}

// turn runs the next timer, unless there is none by the limit.
func (v *Virtual) turn(limit *time.Time) bool {
	if v.running != nil {
		panic("clock: a function that runs on a Virtual clock cannot drive it")
	}
	t := v.takeNext(limit)
	if t == nil {
		return false
	}
	if v.running = t.sleeper; v.running == nil {
		v.running = v.freeWorker()
		v.running.job = t.job
	}
	defer func() { v.running = nil }()
	v.running.resume()
	return true
}

func (v *Virtual) takeNext(limit *time.Time) *timer {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.timers) == 0 {
		return nil
	}
	if v.timers[0].due.After(v.now) {
		v.wakeCancelled()
	}
	if limit != nil && v.timers[0].due.After(*limit) {
		return nil
	}
	t := heap.Pop(&v.timers).(*timer)
	v.now = t.due
	return t
}

// wakeCancelled polls the sleepers' contexts before time moves. context.AfterFunc would tell of
// a cancellation from another goroutine, at a moment that differs from run to run.
func (v *Virtual) wakeCancelled() {
	v.cancellable = slices.DeleteFunc(v.cancellable, func(t *timer) bool {
		if t.index != notQueued && t.ctx.Err() != nil {
			t.due = v.now
			heap.Fix(&v.timers, t.index)
		}
		return t.index == notQueued
	})
}

func (v *Virtual) freeWorker() *worker {
	if last := len(v.spare) - 1; last >= 0 {
		w := v.spare[last]
		v.spare = v.spare[:last]
		return w
	}
	w := &worker{}
	w.resume, w.stop = iter.Pull(func(yield func(struct{}) bool) {
		w.yield = yield
		for more := true; more; more = yield(struct{}{}) {
			w.job()
			w.job = nil
			v.spare = append(v.spare, w)
		}
	})
	v.workers = append(v.workers, w)
	return w
}

func (v *Virtual) schedule(t *timer, d time.Duration) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return false
	}
	v.created++
	t.due, t.order = v.now.Add(max(d, 0)), v.created
	heap.Push(&v.timers, t)
	return true
}

func (v *Virtual) unschedule(t *timer) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed && t.index != notQueued {
		heap.Remove(&v.timers, t.index)
	}
}
