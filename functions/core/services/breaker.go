package services

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
)

// Answer is what came of one request to a service.
type Answer struct {
	// Step tells the steps apart, and Began is when the request left.
	Step  string
	Began time.Time
	// Failed is nil for a success.
	Failed *action.Failure
	Probe  bool
}

// IsOutage reports whether a failed request is a sign that its service is down. A 409 is
// `unavailable` only to be retried: the service is there.
func IsOutage(failed *action.Failure) bool {
	return failed != nil && failed.Status != http.StatusConflict &&
		slices.Contains([]failure.Category{failure.Timeout, failure.Network, failure.Unavailable}, failed.Category)
}

// Report tells the breaker of an answer. It reports whether that took the service down, so that
// the step must see to a keeper. The answers of a healthy service write nothing.
func (m *Manager) Report(ctx context.Context, service *workflow.Service, answer Answer) (wentDown bool, err error) {
	now, failed := m.Clock.Now(), answer.Failed
	if failed != nil && failed.Status == 0 && !failed.Applied && !IsOutage(failed) {
		return false, nil // It never left.
	}
	var answeredAt time.Time
	m.remember(service.Name, func(k *known) {
		if answeredAt = k.answeredAt; !IsOutage(failed) {
			k.answeredAt = now
		}
	})
	note := func(state *ledger.Service) bool {
		wasDown, held := state.Down, noteHold(state, failed, now)
		changed := service.Breaker != nil && noteAnswer(state, service.Breaker, answer, answeredAt, now)
		wentDown = state.Down && !wasDown
		return held || changed
	}
	if failed == nil && !answer.Probe {
		if recent, err := m.Recent(ctx, service.Name); err != nil || len(recent.Streak) == 0 {
			return false, err
		}
	}
	_, err = m.update(ctx, service.Name, note)
	return wentDown, err
}

func noteHold(state *ledger.Service, failed *action.Failure, now time.Time) (changed bool) {
	if failed == nil || failed.Status != http.StatusTooManyRequests {
		return false
	}
	until := now.Add(min(failed.RetryAfter, limits.RetryAfter))
	if changed = until.After(now) && until.After(state.HoldUntil); changed {
		state.HoldUntil = until
	}
	return changed
}

// noteAnswer is the breaker's rule. answeredAt is this process's last good answer before this one,
// which it may not have written because its copy of the state showed no streak yet.
func noteAnswer(state *ledger.Service, breaker *workflow.Breaker, answer Answer, answeredAt, now time.Time) (changed bool) {
	switch outage := IsOutage(answer.Failed); {
	case state.Down && answer.Probe && outage:
		state.Error = errorOf(answer.Failed)
		return true
	case state.Down && answer.Probe:
		comeUp(state, now)
		return true
	case state.Down || answer.Began.Before(state.Since): // It tells of the time before the last change.
		return false
	case !outage:
		changed, state.Streak = len(state.Streak) > 0, nil
		return changed
	case answeredAt.After(state.FailedAt):
		state.Streak = nil
	case slices.Contains(state.Streak, answer.Step):
		return false
	}
	state.Streak, state.FailedAt = append(slices.Clip(state.Streak), answer.Step), now
	if len(state.Streak) >= breaker.Failures {
		state.Down, state.Since, state.Streak, state.Error = true, now, nil, errorOf(answer.Failed)
		state.Outage, state.NextProbe = state.Outage+1, now.Add(breaker.Probe)
		state.Alerts = append(slices.Clip(state.Alerts), ledger.Alert{Outage: state.Outage, Down: true, At: now, Error: state.Error})
	}
	return true
}

func comeUp(state *ledger.Service, now time.Time) {
	state.Alerts = append(slices.Clip(state.Alerts), ledger.Alert{Outage: state.Outage, At: now})
	state.Down, state.Since, state.Error = false, now, nil
}

// errorOf leaves out the failure's message. That quotes a run's request and its answer, which would
// outlive the run's erasure here, in alerts, and in the errors of the steps that give up.
func errorOf(failed *action.Failure) *failure.Error {
	message := "the request failed"
	if failed.Status != 0 {
		message = strings.TrimSpace(fmt.Sprintf("it answered %d %s", failed.Status, http.StatusText(failed.Status)))
	}
	return &failure.Error{Category: failed.Category, Message: cmp.Or(failed.Brief, message), Status: failed.Status}
}

// IsDown reports whether steps are parked for an outage. One that began before the breaker was turned off is over.
func IsDown(service *workflow.Service, state *ledger.Service) bool {
	return state.Down && service.Breaker != nil
}

// GivesUpAt is when a step that has been in line since the given time fails for an outage.
func GivesUpAt(service *workflow.Service, state *ledger.Service, since time.Time) time.Time {
	return later(since, state.Since).Add(service.Breaker.MaxWait)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// TakeProbe claims the probe that is due, and picks the parked step whose turn it is: nil for a
// GET. It reports false if none is due, or there is nothing to probe with.
func (m *Manager) TakeProbe(ctx context.Context, service *workflow.Service) (prober *ledger.Waiter, due bool, err error) {
	var unread error
	_, err = m.update(ctx, service.Name, func(state *ledger.Service) bool {
		now := m.Clock.Now()
		if due = IsDown(service, state) && !state.Paused && !now.Before(probeAt(state)); due && service.Breaker.Health == "" {
			prober, due, unread = m.nextProber(ctx, state)
		}
		if due {
			state.NextProbe = now.Add(service.Breaker.Probe)
		}
		if due && prober != nil {
			state.Prober = &ledger.Waiter{Line: prober.Line, Run: prober.Run, Address: prober.Address, Began: prober.Began}
		}
		return due
	})
	return prober, due, cmp.Or(err, unread)
}

func probeAt(state *ledger.Service) time.Time {
	return later(state.NextProbe, state.HoldUntil)
}

// nextProber goes round the line from the last prober, and reports whether anyone is in it.
func (m *Manager) nextProber(ctx context.Context, state *ledger.Service) (prober *ledger.Waiter, anyone bool, err error) {
	starts := []string{""}
	if state.Prober != nil {
		starts = []string{state.Prober.Cursor(), ""}
	}
	for _, after := range starts {
		for waiter, err := range m.Ledger.Line(ctx, state.Line(), after) {
			if err != nil {
				return nil, false, err
			}
			if anyone = anyone || !waiter.Over; waiter.CanProbe && !waiter.Over {
				return waiter, true, nil
			}
		}
	}
	return nil, anyone, nil
}
