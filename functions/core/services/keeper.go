package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	// sliceTime is how long one Task of a keeper works before it lets its machine call again.
	sliceTime = 10 * time.Second
	// longestSleep is what a keeper waits out itself, rather than in its machine.
	longestSleep = 2 * time.Second
	// longestWait is how long a keeper goes without a look, since a deploy may change or remove its service.
	longestWait = 5 * time.Minute
	// looksPerKeeper keeps a keeper's history far below Step Functions' limit. A new one then takes over.
	looksPerKeeper = 500
)

// Summon makes sure that a keeper looks at the service by the given time.
func (m *Manager) Summon(ctx context.Context, name string, by time.Time) error {
	return m.replaceKeeper(ctx, name, func(keeper ledger.Keeper) bool {
		return !keeper.AtWork || keeper.LooksAt.After(later(by, m.Clock.Now()))
	})
}

// replaceKeeper starts a new keeper if the test holds for the present one, which ends at its next look.
func (m *Manager) replaceKeeper(ctx context.Context, name string, test func(ledger.Keeper) bool) error {
	replaced := false
	state, err := m.update(ctx, name, func(state *ledger.Service) bool {
		if replaced = test(state.Keeper); replaced {
			state.Keeper = ledger.Keeper{Number: state.Keeper.Number + 1, AtWork: true, LooksAt: m.Clock.Now()}
		}
		return replaced
	})
	if err != nil || !replaced {
		return err
	}
	ref, err := m.keeperRef(ctx, state)
	if err != nil {
		return err
	}
	return m.Engine.Start(ctx, ref, task.Input{Keeper: &task.Keeper{Service: name, Number: state.Keeper.Number}})
}

func (m *Manager) keeperRef(ctx context.Context, state *ledger.Service) (engine.Ref, error) {
	release, err := m.Catalog(ctx)
	if err != nil {
		return engine.Ref{}, err
	}
	name := fmt.Sprintf("%.40s_%.8s_%d", state.Name, ledger.Derive(state.Name), state.Keeper.Number)
	return engine.Ref{Machine: cmp.Or(release.Keeper, task.KeeperMachine), Name: name}, nil
}

// errReplaced ends a keeper from which another has taken over.
var errReplaced = errors.New("another keeper has taken over")

// Tend is the keeper's Task. It works until it must wait for long or probe, or nothing is left to do.
func (m *Manager) Tend(ctx context.Context, keeper task.Keeper) (reply task.Reply, err error) {
	shift := &shift{Manager: m, keeper: keeper, busyAt: m.Clock.Now(), answered: map[string][]string{}}
	if reply, err = shift.work(ctx); errors.Is(err, errReplaced) {
		return task.Reply{}, nil
	}
	return reply, err
}

// shift is one Task of a keeper.
type shift struct {
	*Manager
	keeper task.Keeper
	// busyAt is when it last woke a step.
	busyAt time.Time
	// answered holds the tokens that the engine has taken from it, by waiter.
	answered map[string][]string
}

// plan is what a keeper does next: nothing more if it is the zero plan.
type plan struct {
	probe  bool
	lookAt time.Time
}

func (s *shift) work(ctx context.Context) (task.Reply, error) {
	end := s.Clock.Now().Add(sliceTime)
	// A long wait or the end is announced first, and then the keeper looks again: a step that
	// joined the line in between has seen it awake, and summoned nobody.
	var announced *plan
	for {
		next, err := s.look(ctx)
		now := s.Clock.Now()
		if !next.lookAt.IsZero() {
			next.lookBy(now.Add(longestWait))
		}
		switch wait := next.lookAt.Sub(now); {
		case errors.Is(err, table.ErrConflict):
			continue
		case err != nil:
			return task.Reply{}, err
		case next.probe:
			return task.Reply{Enter: task.KeeperProbes}, s.announce(ctx, now)
		case !next.lookAt.IsZero() && wait <= longestSleep && !now.Before(end):
			return task.Reply{Enter: task.KeeperGoesOn}, s.announce(ctx, now)
		case !next.lookAt.IsZero() && wait <= longestSleep:
			if announced != nil {
				announced, err = nil, s.announce(ctx, now)
			}
			err = cmp.Or(err, s.Clock.Sleep(ctx, wait))
		case announced == nil || announced.lookAt.IsZero() != next.lookAt.IsZero() || next.lookAt.Before(announced.lookAt):
			announced, err = &next, s.announce(ctx, next.lookAt)
		case next.lookAt.IsZero():
			return task.Reply{}, nil
		default:
			return task.Reply{}, task.WaitUntil(announced.lookAt)
		}
		if err != nil {
			return task.Reply{}, err
		}
	}
}

// announce puts the time of the keeper's next look on record; the zero time if it is ending.
func (s *shift) announce(ctx context.Context, looksAt time.Time) error {
	state, err := s.update(ctx, s.keeper.Service, func(state *ledger.Service) bool {
		if state.Keeper.Number == s.keeper.Number {
			state.Keeper.AtWork, state.Keeper.LooksAt = !looksAt.IsZero(), looksAt
			state.Keeper.Looks++
		}
		return state.Keeper.Number == s.keeper.Number
	})
	switch {
	case err != nil:
		return err
	case state.Keeper.Number != s.keeper.Number:
		return errReplaced
	case state.Keeper.AtWork && state.Keeper.Looks >= looksPerKeeper:
		return cmp.Or(s.replaceKeeper(ctx, state.Name, func(keeper ledger.Keeper) bool { return keeper.Number == s.keeper.Number }), errReplaced)
	}
	return nil
}

// look does what is due now.
func (s *shift) look(ctx context.Context) (plan, error) {
	service, err := s.Declared(ctx, s.keeper.Service)
	if err != nil {
		return plan{}, err
	}
	state, err := s.State(ctx, s.keeper.Service)
	if err != nil {
		return plan{}, err
	}
	if state.Keeper.Number != s.keeper.Number {
		return plan{}, errReplaced
	}
	if service == nil { // Its steps are woken, to fail where people can see it.
		service = &workflow.Service{Name: state.Name}
		if state.Paused {
			state.Paused = false
			return plan{lookAt: s.Clock.Now()}, s.Ledger.Save(ctx, state)
		}
	}
	if state.Down && !IsDown(service, state) {
		comeUp(state, s.Clock.Now())
		return plan{lookAt: s.Clock.Now()}, s.Ledger.Save(ctx, state)
	}
	if err := cmp.Or(s.alert(ctx, service, state), s.releaseProber(ctx, state)); err != nil {
		return plan{}, err
	}
	switch {
	case state.Paused:
		return plan{}, nil
	case state.Down:
		return s.sitOut(ctx, service, state)
	}
	return s.drain(ctx, service, state)
}
