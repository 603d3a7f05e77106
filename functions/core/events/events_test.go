package events

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
)

// tokens is an engine that notes what it is asked to wake, or fails to.
type tokens struct {
	engine.Engine
	woken []string
	err   error
}

func (e *tokens) Wake(_ context.Context, token string) error {
	if e.err == nil {
		e.woken = append(e.woken, token)
	}
	return e.err
}

func TestTheSweepWakesWhatAnEmitCouldNotAndARepeatStoresNothing(t *testing.T) {
	now, machines, ctx := clock.NewVirtual(time.Unix(1800000000, 0)), &tokens{err: errors.New("down")}, t.Context()
	s := &Service{Ledger: ledger.New(inmemory.New(), now, ""), Engine: machines, Clock: now, Log: slog.New(slog.DiscardHandler)}
	line, asked := ledger.LineOf(ledger.ForEvent, "paid", "7"), ledger.Emission{Name: "paid", Key: "7", Once: "first"}
	stored := s.Ledger.Save(ctx, &ledger.Waiter{Line: line, Run: "R", Tokens: []string{"token"}})
	isNew, emitted := s.Emit(ctx, asked)
	machines.err = nil
	swept := errors.Join(s.Sweep(ctx), s.Sweep(ctx))
	isNewAgain, repeated := s.Emit(ctx, asked)
	second, read := s.Ledger.FirstEvent(ctx, line, now.Now().Add(time.Nanosecond))
	if err := errors.Join(stored, emitted, swept, repeated, read); err != nil || !isNew || isNewAgain || second != nil || len(machines.woken) != 1 {
		t.Errorf("new: %v, then %v; a second event: %v; woken: %v (%v)", isNew, isNewAgain, second, machines.woken, err)
	}
	asked.Key = "8"
	if _, err := s.Emit(ctx, asked); refusal.CodeOf(err) != refusal.KeyReused {
		t.Errorf("another event under the same idempotency key got %v", err)
	}
}
