package services

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/waiting"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	// drainSpacing paces a drain, since SendTaskSuccess has a quota and the service has just recovered.
	drainSpacing = 5 * time.Millisecond
	// drainAhead is how long before its slot a step is woken.
	drainAhead = 250 * time.Millisecond
	// wakeAgainAfter is how long a step that was woken has to leave the line. Its place is kept that long.
	wakeAgainAfter = 10 * time.Second
	// wokenAtOnce bounds the time between two looks at the service's state.
	wokenAtOnce = 50
)

// releaseProber wakes the step that the last probe has ended.
func (s *shift) releaseProber(ctx context.Context, state *ledger.Service) error {
	if state.Prober == nil {
		return nil
	}
	waiter := *state.Prober
	if err := s.Ledger.Load(ctx, &waiter); err != nil || !waiter.Over {
		return err
	}
	return s.dismiss(ctx, &waiter)
}

// dismiss takes out of the line a waiter whose step no longer waits, and wakes its machine.
func (s *shift) dismiss(ctx context.Context, waiter *ledger.Waiter) error {
	if !slices.Equal(waiter.Tokens, s.answered[waiter.Cursor()]) {
		if err := waiting.Answer(ctx, s.Engine, waiter); err != nil {
			return err
		}
	}
	return s.Ledger.SaveUnsynced(ctx, ledger.Removed(waiter))
}

func (s *shift) wake(ctx context.Context, waiter *ledger.Waiter) error {
	err := waiting.Wake(ctx, s.Ledger, s.Engine, waiter, s.Clock.Now())
	if err == nil {
		s.answered[waiter.Cursor()] = waiter.Tokens
	}
	return err
}

// remind deals with a waiter that has been woken and is still in line, and says when to look at it again.
func (s *shift) remind(ctx context.Context, waiter *ledger.Waiter) (time.Time, error) {
	now := s.Clock.Now()
	if again := waiter.WokenAt.Add(wakeAgainAfter); now.Before(again) {
		return again, nil
	}
	step, err := s.Ledger.Step(ctx, waiter.Run, waiter.Address)
	if err != nil {
		return now, err
	}
	if step.WaitingFor == nil || step.Waiter().Cursor() != waiter.Cursor() {
		return now, s.dismiss(ctx, waiter)
	}
	return now.Add(wakeAgainAfter), s.wake(ctx, waiter)
}

func (p *plan) lookBy(at time.Time) {
	if p.lookAt.IsZero() || at.Before(p.lookAt) {
		p.lookAt = at
	}
}

// sitOut plans for a service that is down: it wakes the steps that have waited for max_wait, and times the probes.
func (s *shift) sitOut(ctx context.Context, service *workflow.Service, state *ledger.Service) (next plan, err error) {
	now, anyone := s.Clock.Now(), false
	probeDue := !now.Before(probeAt(state))
	for waiter, err := range s.Ledger.Line(ctx, state.Line(), "") {
		if err != nil {
			return next, err
		}
		// A step with no time to wait still gets to be the probe that is due.
		if anyone = anyone || !waiter.Over; anyone && probeDue {
			return plan{probe: true}, nil
		}
		// Nobody further back has waited since before this step began.
		if soonest := GivesUpAt(service, state, waiter.Began); now.Before(soonest) && !waiter.Over {
			next.lookBy(soonest)
			break
		}
		again := GivesUpAt(service, state, waiter.Since)
		switch {
		case waiter.Over:
			again, err = now, s.dismiss(ctx, waiter)
		case !waiter.WokenAt.IsZero():
			again, err = s.remind(ctx, waiter)
		case !now.Before(again):
			again, err = now.Add(wakeAgainAfter), s.wake(ctx, waiter)
		}
		if next.lookBy(again); err != nil {
			return next, err
		}
	}
	if anyone || service.Breaker.Health != "" {
		next.probe = probeDue
		next.lookBy(probeAt(state))
	}
	return next, nil
}

// drain lets the steps in line go, oldest first, as the service's rate and places allow.
func (s *shift) drain(ctx context.Context, service *workflow.Service, state *ledger.Service) (next plan, err error) {
	woken := 0
	for waiter, err := range s.Ledger.Line(ctx, state.Line(), "") {
		now, again := s.Clock.Now(), time.Time{}
		switch {
		case err != nil:
		case waiter.Over:
			again, err = now, s.dismiss(ctx, waiter)
		case !waiter.WokenAt.IsZero():
			// It is about to leave, and until then newcomers to a paced service line up behind it.
			if again, err = s.remind(ctx, waiter); now.Before(again) {
				again = now.Add(s.pollTime())
			}
		case woken == wokenAtOnce:
			return plan{lookAt: now}, nil
		default:
			if again, err = s.admit(ctx, service, state, waiter); !again.IsZero() {
				return plan{lookAt: again}, err
			}
			woken, again = woken+1, now.Add(drainSpacing)
		}
		if next.lookBy(again); err != nil {
			return next, err
		}
	}
	return next, nil
}

// admit wakes a waiter with a place and a slot. If it cannot have them yet, it says when to try again.
func (s *shift) admit(ctx context.Context, service *workflow.Service, state *ledger.Service, waiter *ledger.Waiter) (again time.Time, err error) {
	now := s.Clock.Now()
	var place *ledger.ServicePlace
	if service.Concurrency > 0 && !now.Before(state.HoldUntil.Add(-drainAhead)) {
		if place, err = s.takePlace(ctx, service, waiter.Cursor(), waiter.Cursor(), now.Add(wakeAgainAfter)); place == nil || err != nil {
			return now.Add(s.pollTime()), err
		}
	}
	at, taken, err := s.Reserve(ctx, service, state, now.Add(drainAhead))
	if err == nil && taken {
		waiter.Admission, s.busyAt = &ledger.Admission{At: at, Outage: state.Outage, FromLine: true}, now
		err = s.wake(ctx, waiter)
	}
	if err != nil || !taken {
		s.GiveBack(ctx, place)
		return later(at.Add(-drainAhead), now), err
	}
	return time.Time{}, s.Clock.Sleep(ctx, drainSpacing-s.Clock.Now().Sub(now))
}

// pollTime grows while nothing moves. The step function cannot tell the keeper that it has freed a place.
func (s *shift) pollTime() time.Duration {
	return min(max(s.Clock.Now().Sub(s.busyAt)/10, drainSpacing), time.Second)
}
