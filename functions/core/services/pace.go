package services

import (
	"context"
	"errors"
	"hash/crc32"
	"time"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

// Reserve takes the next free slot of the service's rate, if that is no later than latest. It
// gives that slot's time either way.
func (m *Manager) Reserve(ctx context.Context, service *workflow.Service, state *ledger.Service, latest time.Time) (at time.Time, taken bool, err error) {
	err = ledger.Retry(ctx, func() error {
		pace := &ledger.Pace{Service: service.Name}
		if at = later(m.Clock.Now(), state.HoldUntil); service.Spacing > 0 {
			if err := m.Ledger.Load(ctx, pace); err != nil {
				return err
			}
			// An outage voids the slots that were taken before it.
			if pace.Outage >= state.Outage {
				at = later(at, pace.Next)
			}
		}
		if taken = latest.IsZero() || !at.After(later(latest, m.Clock.Now())); !taken || service.Spacing == 0 {
			return nil
		}
		pace.Next, pace.Outage = at.Add(service.Spacing), max(pace.Outage, state.Outage)
		return m.Ledger.SaveUnsynced(ctx, pace)
	})
	return at, taken, err
}

// Stands reports whether a step may still send in the slot that it was given. One that comes much
// too late, as after a restart, would bunch up with others.
func Stands(admission *ledger.Admission, service *workflow.Service, state *ledger.Service, now time.Time) bool {
	if admission == nil || admission.Outage != state.Outage || admission.At.Before(state.HoldUntil) {
		return false
	}
	return service.Spacing == 0 || now.Sub(admission.At) <= max(500*time.Millisecond, service.Spacing/10)
}

// TakePlace takes one of the service's places until the given time: the one that the keeper has
// kept for the waiter of that cursor, or else a free one. It is nil if all are taken.
func (m *Manager) TakePlace(ctx context.Context, service *workflow.Service, cursor string, until time.Time) (*ledger.ServicePlace, error) {
	return m.takePlace(ctx, service, cursor, "", until)
}

func (m *Manager) takePlace(ctx context.Context, service *workflow.Service, cursor, keepFor string, until time.Time) (place *ledger.ServicePlace, err error) {
	err = ledger.Retry(ctx, func() error {
		places, err := m.Ledger.ServicePlaces(ctx, service.Name)
		if err != nil {
			return err
		}
		if place = m.pickPlace(service, places, cursor); place == nil {
			return nil
		}
		place.Lease, place.KeptFor = m.Ledger.Lease(until), keepFor
		return m.Ledger.SaveUnsynced(ctx, place)
	})
	return place, err
}

func (m *Manager) pickPlace(service *workflow.Service, places []*ledger.ServicePlace, cursor string) *ledger.ServicePlace {
	byNumber, held := map[int]*ledger.ServicePlace{}, 0
	for _, place := range places {
		if byNumber[place.Number] = place; m.Ledger.Holds(place.Lease) {
			if held++; place.KeptFor == cursor {
				return place
			}
		}
	}
	// Places past a cap that has been lowered count too. Each step begins its search elsewhere, so that few collide.
	first := int(crc32.ChecksumIEEE([]byte(cursor)) % uint32(service.Concurrency))
	for i := 0; i < service.Concurrency && held < service.Concurrency; i++ {
		number := (first + i) % service.Concurrency
		if place := byNumber[number]; place == nil {
			return &ledger.ServicePlace{Service: service.Name, Number: number}
		} else if !m.Ledger.Holds(place.Lease) {
			return place
		}
	}
	return nil
}

// GiveBack frees a place, if there is one. Should that fail, its lease runs out.
func (m *Manager) GiveBack(ctx context.Context, place *ledger.ServicePlace) {
	if place == nil {
		return
	}
	if err := m.Ledger.SaveUnsynced(ctx, ledger.Removed(place)); err != nil && !errors.Is(err, table.ErrConflict) {
		m.Log.WarnContext(ctx, "a service's place stays taken until its lease runs out", "service", place.Service, "error", err)
	}
}
