// Package clock lets the engine and the handlers run on real or on virtual time.
package clock

import (
	"context"
	"time"
)

// Clock is the only source of time and of concurrency for the interpreter and the handlers.
// Code that waits only through Sleep, and starts goroutines only through AfterFunc, runs
// the same way every time on a Virtual clock.
type Clock interface {
	Now() time.Time
	// Sleep returns after d, or with the context's error. Hold no lock across it.
	Sleep(ctx context.Context, d time.Duration) error
	// AfterFunc runs f on a goroutine of its own after d, unless stop is called first.
	AfterFunc(d time.Duration, f func()) (stop func())
}

// Real is the system's clock.
type Real struct{}

// Now implements Clock.
func (Real) Now() time.Time { return time.Now().UTC() }

// Sleep implements Clock.
func (Real) Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// AfterFunc implements Clock.
func (Real) AfterFunc(d time.Duration, f func()) func() {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}
