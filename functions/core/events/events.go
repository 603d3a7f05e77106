// Package events stores events, and wakes the steps that wait for them. An event is stored first
// and the tokens are read second, while an await leaves its token first and looks second. So one
// of the two always sees the other.
package events

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/reprise/reprise/functions/core/waiting"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/fanout"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/limits"
)

const (
	// wakeTime is how long an emit wakes steps itself, within the time that the API has on AWS.
	wakeTime = 20 * time.Second
	pageSize = 100
)

// Service emits events.
type Service struct {
	Ledger *ledger.Ledger
	Engine engine.Engine
	Clock  clock.Clock
	Log    *slog.Logger
}

// Emit stores an event durably, and wakes all that wait for it. It reports false for a Once that
// it has seen. Data past the limit gets a *refusal.Error.
func (s *Service) Emit(ctx context.Context, asked ledger.Emission) (isNew bool, err error) {
	if size := asked.Data.Size(); size > limits.EventBytes {
		return false, refusal.New(refusal.TooLarge, "the event's data takes %d bytes, over the limit of %d MiB for an event", size, limits.EventBytes>>20)
	}
	var last *ledger.LastEvent
	err = ledger.Retry(ctx, func() (err error) {
		last, isNew, err = s.store(ctx, asked)
		return err
	})
	if err != nil || !last.Unwoken {
		return isNew, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wakeTime)
	defer cancel()
	if err := s.wake(ctx, last); err != nil {
		s.Log.WarnContext(ctx, "the event is stored, and the sweep will wake its runs", "event", asked.Name, "error", err)
	}
	return isNew, nil
}

func (s *Service) store(ctx context.Context, asked ledger.Emission) (last *ledger.LastEvent, isNew bool, err error) {
	line := ledger.LineOf(ledger.ForEvent, asked.Name, asked.Key)
	last = &ledger.LastEvent{Line: line}
	emitted, records := &ledger.Emitted{Run: asked.Run, Name: ledger.Derive(asked.Name, asked.Once)}, []ledger.Record{last}
	if asked.Once != "" {
		records = append(records, emitted)
	}
	switch err := s.Ledger.Load(ctx, records...); {
	case err == nil && emitted.Exists() && emitted.Line != line:
		return last, false, refusal.Coded(refusal.Invalid, refusal.KeyReused, "this Idempotency-Key sent an event with another key: use a new one for a new event")
	case err != nil || emitted.Exists():
		return last, false, err
	}
	event := &ledger.Event{Line: line, At: s.Clock.Now()}
	if !event.At.After(last.At) {
		event.At = last.At.Add(time.Nanosecond)
	}
	if err := s.Ledger.KeepForEvent(ctx, event, asked.Run+cmp.Or(asked.Once, s.Ledger.Token()), asked.Data); err != nil {
		return last, false, err
	}
	last.At, last.Unwoken, emitted.Line, emitted.At = event.At, true, line, event.At
	return last, true, s.Ledger.Save(ctx, append(records, event)...)
}

// wake answers the tokens in a line. Its steps take the event themselves.
func (s *Service) wake(ctx context.Context, last *ledger.LastEvent) error {
	var some []*ledger.Waiter
	answer := func() error {
		defer func() { some = nil }()
		return fanout.Each(s.Ledger.AtOnce, some, func(_ int, waiter *ledger.Waiter) error { return waiting.Answer(ctx, s.Engine, waiter) })
	}
	for waiter, err := range s.Ledger.Line(ctx, last.Line, "") {
		if some = append(some, waiter); err == nil && len(some) == pageSize {
			err = answer()
		}
		if err != nil {
			return err
		}
	}
	if err := answer(); err != nil {
		return err
	}
	last.Unwoken = false
	if err := s.Ledger.SaveUnsynced(ctx, last); !errors.Is(err, table.ErrConflict) { // A later event wakes them all again.
		return err
	}
	return nil
}

// Sweep wakes the steps of each event whose emit was cut short.
func (s *Service) Sweep(ctx context.Context) error {
	for after := ""; ; {
		lines, err := s.Ledger.Unwoken(ctx, after, pageSize)
		for _, last := range lines {
			after, err = last.Line, cmp.Or(err, s.wake(ctx, last))
		}
		if err != nil || len(lines) < pageSize {
			return err
		}
	}
}
