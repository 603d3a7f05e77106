package services

import (
	"testing"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/workflow"
)

func manager(t *testing.T) (*Manager, *clock.Virtual) {
	now := clock.NewVirtual(noon)
	t.Cleanup(now.Close)
	return &Manager{Ledger: ledger.New(inmemory.New(), now, ""), Clock: now}, now
}

func TestSlotsAreEvenlySpacedAndAnOutageVoidsThem(t *testing.T) {
	m, _ := manager(t)
	service := &workflow.Service{Name: "pay", Spacing: time.Second}
	for i, c := range []struct {
		state ledger.Service
		want  time.Duration
	}{{}, {want: time.Second}, {ledger.Service{HoldUntil: noon.Add(time.Minute)}, time.Minute}, {want: 61 * time.Second}, {ledger.Service{Outage: 1}, 0}} {
		if at, taken, err := m.Reserve(t.Context(), service, &c.state, time.Time{}); err != nil || !taken || at.Sub(noon) != c.want {
			t.Errorf("slot %d is at %v (%v, %v), want %v", i, at.Sub(noon), taken, err, c.want)
		}
	}
}

func TestAPlaceIsFreedByItsHolderOrByTime(t *testing.T) {
	m, now := manager(t)
	take := func() *ledger.ServicePlace {
		place, err := m.TakePlace(t.Context(), &workflow.Service{Name: "pay", Concurrency: 1}, "step", now.Now().Add(time.Minute))
		if err != nil {
			t.Fatal(err)
		}
		return place
	}
	first := take()
	if first == nil || take() != nil {
		t.Fatal("the one place was not given exactly once")
	}
	if m.GiveBack(t.Context(), first); take() == nil {
		t.Error("a place that was given back is still taken")
	}
	if now.Advance(time.Minute); take() == nil {
		t.Error("the place of a holder that died is still taken")
	}
}
