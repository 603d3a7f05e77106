package clock_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/clock"
)

var start = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// diary is a virtual clock that notes when things happen.
type diary struct {
	*clock.Virtual
	lines []string
}

func newDiary(t *testing.T) *diary {
	d := &diary{Virtual: clock.NewVirtual(start)}
	t.Cleanup(d.Close)
	return d
}

func (d *diary) note(what any) { d.lines = append(d.lines, fmt.Sprint(what, "@", d.Now().Sub(start))) }

func (d *diary) noteAfter(delay time.Duration, what string) func() {
	return d.AfterFunc(delay, func() { d.note(what) })
}

func (d *diary) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(d.lines, want) {
		t.Errorf("got %v, want %v", d.lines, want)
	}
}

func TestTimersRunByDueTimeThenByCreation(t *testing.T) {
	d := newDiary(t)
	d.noteAfter(time.Hour, "late")
	d.noteAfter(time.Second, "first")
	stop := d.noteAfter(time.Second, "stopped")
	d.noteAfter(time.Second, "second")
	stopSpent := d.noteAfter(-time.Second, "overdue")
	d.expect(t)
	stop()
	d.Advance(0)
	stopSpent()
	d.RunUntilIdle()
	d.expect(t, "overdue@0s", "first@1s", "second@1s", "late@1h0m0s")
}

func TestSleepersTakeTurns(t *testing.T) {
	d := newDiary(t)
	for _, period := range []time.Duration{2 * time.Second, 3 * time.Second} {
		d.AfterFunc(0, func() {
			for range 3 {
				if d.Sleep(t.Context(), period) == nil {
					d.note(period)
				}
			}
		})
	}
	d.RunUntilIdle()
	d.expect(t, "2s@2s", "3s@3s", "2s@4s", "3s@6s", "2s@6s", "3s@9s")
}

func TestCancellingWakesASleeperAtThatTime(t *testing.T) {
	d := newDiary(t)
	ctx, cancel := context.WithCancel(t.Context())
	d.AfterFunc(0, func() { d.note(d.Sleep(ctx, time.Hour)) })
	d.AfterFunc(time.Minute, cancel)
	d.noteAfter(2*time.Minute, "later")
	d.RunUntilIdle()
	d.expect(t, "context canceled@1m0s", "later@2m0s")
}

func TestTheDriverStopsWhereItIsTold(t *testing.T) {
	d := newDiary(t)
	for i := range 4 {
		d.noteAfter(time.Duration(i+1)*time.Minute, "tick")
	}
	d.RunTo(start.Add(90 * time.Second))
	d.note("RunTo")
	d.note(d.RunUntil(func() bool { return len(d.lines) == 3 }))
	d.note(d.Sleep(t.Context(), 70*time.Second))
	d.note(d.RunUntil(func() bool { return false }))
	d.expect(t, "tick@1m0s", "RunTo@1m30s", "tick@2m0s", "true@2m0s", "tick@3m0s", "<nil>@3m10s", "tick@4m0s", "false@4m0s")
}

func TestCloseEndsEveryGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	d := newDiary(t)
	refused := 0
	for range 50 {
		d.AfterFunc(0, func() {
			for range 2 {
				if errors.Is(d.Sleep(t.Context(), time.Hour), clock.ErrClosed) {
					refused++
				}
			}
		})
	}
	d.noteAfter(0, "done")
	d.noteAfter(time.Minute, "dropped")
	d.Advance(0)
	d.Close()
	d.noteAfter(0, "too late")()
	d.RunUntilIdle()
	d.expect(t, "done@0s")
	if after := runtime.NumGoroutine(); refused != 100 || after > before {
		t.Errorf("%d of 100 sleeps were refused, and goroutines went from %d to %d", refused, before, after)
	}
}

func TestAPanicReachesTheDriver(t *testing.T) {
	d := newDiary(t)
	d.AfterFunc(0, func() { panic("broken") })
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	d.RunUntilIdle()
}

func BenchmarkVirtualTimerAmong100000(b *testing.B) {
	v := clock.NewVirtual(start)
	defer v.Close()
	for i := range 100_000 {
		v.AfterFunc(time.Duration(i+1)*time.Hour, func() {})
	}
	b.ReportAllocs()
	for b.Loop() {
		v.AfterFunc(0, func() {})
		v.Advance(0)
	}
}
