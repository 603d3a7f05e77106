package services

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// The states of a service, as users see them.
const (
	Up     = "up"
	Down   = "down"
	Paused = "paused"
)

// Status is how a service stands.
type Status struct {
	Name, State string
	// Since is zero for a service that has always been up.
	Since   time.Time
	Waiting int
	Error   *failure.Error
}

// Status reads how one service stands.
func (m *Manager) Status(ctx context.Context, name string) (Status, error) {
	state, err := m.State(ctx, name)
	if err != nil {
		return Status{}, err
	}
	status := Status{Name: name, State: Up, Since: state.Since, Error: state.Error}
	if state.Paused {
		status.State = Paused
	} else if state.Down {
		status.State = Down
	}
	status.Waiting, err = m.countLine(ctx, state)
	return status, err
}

func (m *Manager) countLine(ctx context.Context, state *ledger.Service) (count int, err error) {
	for waiter, err := range m.Ledger.Line(ctx, state.Line(), "") {
		if err != nil {
			return 0, err
		}
		if !waiter.Over {
			count++
		}
	}
	return count, nil
}

// Pause parks the service's steps until Resume, with no probe and no max_wait.
func (m *Manager) Pause(ctx context.Context, name string) (Status, error) {
	return m.operate(ctx, name, func(state *ledger.Service) bool {
		changed := !state.Paused
		if changed {
			state.Paused, state.Since = true, m.Clock.Now()
		}
		return changed
	})
}

// Resume ends a pause, and an outage too.
func (m *Manager) Resume(ctx context.Context, name string) (Status, error) {
	return m.operate(ctx, name, func(state *ledger.Service) bool {
		changed := state.Paused || state.Down
		if state.Down {
			comeUp(state, m.Clock.Now())
		}
		if changed {
			state.Paused, state.Since, state.Streak = false, m.Clock.Now(), nil
		}
		return changed
	})
}

func (m *Manager) operate(ctx context.Context, name string, change func(*ledger.Service) bool) (Status, error) {
	service, err := m.Declared(ctx, name)
	if err != nil {
		return Status{}, err
	}
	if service == nil {
		return Status{}, refusal.New(refusal.NotFound, "there is no service named %q", name)
	}
	if _, err := m.update(ctx, name, change); err != nil {
		return Status{}, err
	}
	status, err := m.Status(ctx, name)
	if unsummoned := m.sweep(context.WithoutCancel(ctx), name, true); unsummoned != nil {
		m.Log.WarnContext(ctx, "the service's state is stored, and the sweep will act on it", "service", name, "error", unsummoned)
	}
	return status, err
}

// Sweep gives a keeper to each service that needs one and has none, as after a crash.
func (m *Manager) Sweep(ctx context.Context) error { return m.sweepAll(ctx, false) }

// Reconsider is Sweep for when the services' settings may have changed: a keeper that sleeps is replaced too.
func (m *Manager) Reconsider(ctx context.Context) error { return m.sweepAll(ctx, true) }

func (m *Manager) sweepAll(ctx context.Context, atOnce bool) error {
	release, err := m.Catalog(ctx)
	if err != nil {
		return err
	}
	troubled, err := m.Ledger.TroubledServices(ctx)
	names := slices.Collect(maps.Keys(release.Services))
	for _, state := range troubled {
		names = append(names, state.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		err = errors.Join(err, m.sweep(ctx, name, atOnce))
	}
	return err
}

func (m *Manager) sweep(ctx context.Context, name string, atOnce bool) error {
	service, err := m.Declared(ctx, name)
	if err != nil {
		return err
	}
	state, err := m.State(ctx, name)
	if err != nil {
		return err
	}
	if needed, err := m.needsKeeper(ctx, service, state); !needed && !state.Keeper.AtWork || err != nil {
		return err
	}
	if state.Keeper.AtWork && !atOnce {
		ref, err := m.keeperRef(ctx, state)
		if err != nil {
			return err
		}
		if standing, err := m.Engine.Describe(ctx, ref); standing == engine.Running || err != nil {
			return err
		}
	}
	return m.replaceKeeper(ctx, name, func(keeper ledger.Keeper) bool { return keeper.Number == state.Keeper.Number })
}

func (m *Manager) needsKeeper(ctx context.Context, service *workflow.Service, state *ledger.Service) (bool, error) {
	switch {
	case len(state.Alerts) > 0 || service == nil && (state.Paused || state.Down):
		return true, nil
	case state.Paused:
		return false, nil
	case state.Down && (service.Breaker == nil || service.Breaker.Health != ""):
		return true, nil
	}
	for _, err := range m.Ledger.Line(ctx, state.Line(), "") {
		return err == nil, err
	}
	return false, nil
}
