// Package services holds what all runs share of a service: whether it is up, its pace, its line
// of parked steps and its token. Steps only read and report. A keeper, which is one small machine
// execution, does what needs a timer or the engine: it probes, alerts and wakes.
package services

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/workflow"
)

// Manager reads and changes the state of services.
type Manager struct {
	Ledger  *ledger.Ledger
	Catalog workflow.Catalog
	Clock   clock.Clock
	Log     *slog.Logger
	Metrics metrics.Recorder
	// Engine and Runs are needed for all but what steps do.
	Engine engine.Engine
	Runs   *runs.Service
	// CacheFor is how old a state may be that a step goes by.
	CacheFor time.Duration

	mutex sync.Mutex
	known map[string]*known
}

// known is what this process remembers of a service.
type known struct {
	state  ledger.Service
	readAt time.Time
	// answeredAt is when the service last gave this process an answer that was no sign of an outage.
	answeredAt time.Time
	token      token
}

// remember gives change what is known of the service, under the lock.
func (m *Manager) remember(name string, change func(*known)) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.known == nil {
		m.known = map[string]*known{}
	}
	if m.known[name] == nil {
		m.known[name] = &known{}
	}
	change(m.known[name])
}

// Declared gives a service's current settings; nil if reprise.yaml has none of that name.
func (m *Manager) Declared(ctx context.Context, name string) (*workflow.Service, error) {
	release, err := m.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	return release.Services[name], nil
}

// Recent gives a service's state as of CacheFor ago at the most. It must not be changed.
func (m *Manager) Recent(ctx context.Context, name string) (state *ledger.Service, err error) {
	m.remember(name, func(k *known) {
		if m.Clock.Now().Before(k.readAt.Add(m.CacheFor)) {
			state = new(k.state)
		}
	})
	if state != nil {
		return state, nil
	}
	return m.State(ctx, name)
}

// State reads a service's state.
func (m *Manager) State(ctx context.Context, name string) (*ledger.Service, error) {
	state, now := &ledger.Service{Name: name}, m.Clock.Now()
	if err := m.Ledger.Load(ctx, state); err != nil {
		return nil, err
	}
	m.cache(state, now)
	return state, nil
}

func (m *Manager) cache(state *ledger.Service, readAt time.Time) {
	if m.CacheFor > 0 {
		m.remember(state.Name, func(k *known) { k.state, k.readAt = *state, readAt })
	}
}

// update saves the state if change reports that it has changed it, and starts over if someone else was first.
func (m *Manager) update(ctx context.Context, name string, change func(*ledger.Service) bool) (state *ledger.Service, err error) {
	err = ledger.Retry(ctx, func() error {
		if state, err = m.State(ctx, name); err != nil || !change(state) {
			return err
		}
		if err := m.Ledger.Save(ctx, state); err != nil {
			return err
		}
		m.cache(state, m.Clock.Now())
		return nil
	})
	return state, err
}
