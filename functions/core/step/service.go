package step

import (
	"cmp"
	"time"

	"github.com/reprise/reprise/functions/core/services"
	"github.com/reprise/reprise/functions/core/waiting"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// parked sends the machine through the flow function, to sleep on a token if the step is waiting.
func parked(service string) error {
	return &task.Signal{Name: task.Park, Message: "the step waits for service " + service}
}

// readService gives the current settings and state of the step's service.
func (a *actionRun) readService(fresh bool) (state *ledger.Service, err error) {
	name := a.Step.Service()
	if a.service, err = a.h.Services.Declared(a.ctx, name); err != nil {
		return nil, err
	}
	if a.service == nil {
		return nil, failure.New(failure.BadRequest, "there is no longer a service named %q: declare it again, and replay the run", name)
	}
	if fresh {
		return a.h.Services.State(a.ctx, name)
	}
	return a.h.Services.Recent(a.ctx, name)
}

// stayOrLeave keeps a step that stands in its service's line there, unless the keeper has let it
// go or it has waited for max_wait.
func (a *actionRun) stayOrLeave() error {
	state, err := a.readService(true)
	if err != nil {
		return err
	}
	waiter, now := waiting.Entry(a.Place), a.now()
	switch down := services.IsDown(a.service, state); {
	case state.Paused || down && now.Before(services.GivesUpAt(a.service, state, waiter.Since)):
	case down:
		return a.giveUp(state)
	case waiter.Admission != nil || !waiter.Exists():
		a.record.Admission = waiter.Admission
		return a.SaveUnsynced(append(a.stopWaiting(), a.record)...)
	}
	if !waiter.WokenAt.IsZero() {
		waiter.WokenAt, waiter.Admission = time.Time{}, nil
		if err := a.SaveUnsynced(waiter); err != nil {
			return err
		}
	}
	return parked(state.Name)
}

func (a *actionRun) giveUp(state *ledger.Service) error {
	cause := failure.New(failure.Unavailable, "service %s has been down since %s, and the step has waited for its max_wait of %s: %s",
		state.Name, state.Since.UTC().Format(time.RFC3339), workflow.FormatDuration(a.service.Breaker.MaxWait), state.Error.Message)
	return a.fail(cause)
}

// admit lets the step go on only if its service is up, and has a slot and a place for it.
// Otherwise it has the step wait, which spends no attempt.
func (a *actionRun) admit() error {
	state, err := a.readService(a.probing || a.record.Admission != nil && a.record.Admission.FromLine)
	if err != nil {
		return err
	}
	service, record, now := a.service, a.record, a.now()
	fromLine := record.Admission != nil && record.Admission.FromLine
	switch down := services.IsDown(service, state); {
	case a.probing && !state.Paused:
	case state.Paused:
		return a.park()
	case down && service.Breaker.MaxWait == 0 && (service.Breaker.Health != "" || now.Before(state.NextProbe)):
		return a.giveUp(state)
	case down, record.Admission == nil && service.IsPaced() && state.Keeper.AtWork: // Others are in line before it.
		return a.park()
	}
	if !services.Stands(record.Admission, service, state, now) {
		var latest time.Time
		if a.probing {
			latest = now
		}
		at, taken, err := a.h.Services.Reserve(a.ctx, service, state, latest)
		if err != nil || !taken {
			return cmp.Or(err, parked(service.Name))
		}
		if record.Admission = (&ledger.Admission{At: at, Outage: state.Outage, FromLine: fromLine}); a.now().Before(at) {
			return a.waitForSlot(at)
		}
	} else if now.Before(record.Admission.At) {
		return a.pause(record.Admission.At)
	}
	if service.Concurrency == 0 {
		return nil
	}
	until := now.Add(a.Step.Action.Timeout + 2*leaseMargin)
	cursor := (&ledger.Waiter{Run: record.Run, Address: record.Address, Began: record.StartedAt}).Cursor()
	if a.place, err = a.h.Services.TakePlace(a.ctx, service, cursor, until); err != nil || a.place != nil {
		return err
	}
	return a.park()
}

func (a *actionRun) waitForSlot(at time.Time) error {
	if err := a.SaveUnsynced(append(a.holdBusinessKey(at.Add(leaseMargin)), a.record)...); err != nil {
		return err
	}
	return cmp.Or(a.recheck(), errAgain)
}

// park puts the step in its service's line. It lets go of its business key, since that may take hours.
func (a *actionRun) park() error {
	name, record := a.Step.Service(), a.record
	if a.probing {
		return parked(name)
	}
	waiter, writes := waiting.Join(a.Place, ledger.WaitingFor{Kind: ledger.ForService, Name: name, Line: ledger.LineOf(ledger.ForService, name)}, a.now())
	waiter.CanProbe, record.Admission = !a.aDoubtWouldHold(), nil
	writes = append(append(writes, a.holdBusinessKey(time.Time{})...), record)
	return cmp.Or(a.SaveUnsynced(a.whileGuarded(writes...)...), parked(name))
}

func (a *actionRun) aDoubtWouldHold() bool {
	holds := func(category failure.Category) bool {
		effect := a.record.Effect
		effect.AddDoubt(a.Step, &failure.Error{Category: category, InDoubt: true})
		return effect.IsHeld()
	}
	return holds(failure.Timeout) || holds(failure.Network) || holds(failure.Unavailable) || holds(failure.Crash)
}

// report tells the step's service what came of a request, and reports whether that took it down.
func (a *actionRun) report(began time.Time, failed *action.Failure) (wentDown bool) {
	if a.service == nil {
		return false
	}
	a.h.Services.GiveBack(a.ctx, a.place)
	a.place = nil
	answer := services.Answer{Step: a.record.HolderName(), Began: began, Failed: failed, Probe: a.probing}
	wentDown, err := a.h.Services.Report(a.ctx, a.service, answer)
	if err != nil {
		a.h.Log.WarnContext(a.ctx, "the breaker did not hear of an answer", "service", a.service.Name, "error", err)
	}
	return wentDown
}

// summonKeeper sees to it that a keeper alerts for an outage, and knows of the step if that is in line.
func (s stepRun) summonKeeper(waiter *ledger.Waiter) error {
	name, by := s.Step.Service(), s.now()
	service, err := s.h.Services.Declared(s.ctx, name)
	if err != nil {
		return err
	}
	state, err := s.h.Services.State(s.ctx, name)
	switch {
	case err != nil:
		return err
	case len(state.Alerts) > 0 || service == nil:
	case waiter == nil || state.Paused:
		return nil
	case services.IsDown(service, state):
		if by = services.GivesUpAt(service, state, waiter.Since); state.NextProbe.Before(by) {
			by = state.NextProbe
		}
	case state.Keeper.AtWork: // It looks again as soon as those in front can move.
		by = state.Keeper.LooksAt
	}
	return s.h.Services.Summon(s.ctx, name, by)
}
