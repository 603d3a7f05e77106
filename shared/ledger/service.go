package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger/table"
)

const troubledPartition = "services"

// Service is the state of a service, which all runs share. A healthy step only reads it.
type Service struct {
	Stored
	Name   string `json:"name"`
	Paused bool   `json:"paused,omitempty"`
	Down   bool   `json:"down,omitempty"`
	// Since is when it last went down or up, or was paused or resumed.
	Since time.Time `json:"since,omitzero"`
	// Outage counts the times that it has gone down, and Error is the last failure of that.
	Outage int            `json:"outage,omitempty"`
	Error  *failure.Error `json:"error,omitempty"`
	// Streak names the steps that have failed since the last other answer, the latest at FailedAt.
	Streak   []string  `json:"streak,omitempty"`
	FailedAt time.Time `json:"failed_at,omitzero"`
	// HoldUntil is the end of the wait that a 429 asked for.
	HoldUntil time.Time `json:"hold_until,omitzero"`
	NextProbe time.Time `json:"next_probe,omitzero"`
	// Prober is the last parked step that was a probe.
	Prober *Waiter `json:"prober,omitempty"`
	// Alerts are the changes for which `on_outage` has yet to be started, in order.
	Alerts []Alert `json:"alerts,omitempty"`
	Keeper Keeper  `json:"keeper,omitzero"`
}

// Alert is a service's going down or coming up.
type Alert struct {
	Outage int            `json:"outage"`
	Down   bool           `json:"down,omitempty"`
	At     time.Time      `json:"at"`
	Error  *failure.Error `json:"error,omitempty"`
}

// Keeper is the state of the machine execution that looks after a service.
type Keeper struct {
	Number int `json:"number"`
	// AtWork is set from its start to its end. It next looks at LooksAt, and has looked Looks times.
	AtWork  bool      `json:"at_work,omitempty"`
	LooksAt time.Time `json:"looks_at,omitzero"`
	Looks   int       `json:"looks,omitempty"`
}

// Line names the line of the steps that wait for the service.
func (s *Service) Line() string { return LineOf(ForService, s.Name) }

func servicePartition(name string) string { return "services/" + Derive(name) }

func (s *Service) key() table.Key {
	return table.Key{Partition: servicePartition(s.Name), Sort: "state"}
}

func (s *Service) index(row *table.Row) {
	if s.Paused || s.Down || s.Keeper.AtWork || len(s.Alerts) > 0 {
		row.Entries[byStatus] = table.Key{Partition: troubledPartition, Sort: Derive(s.Name)}
	}
}

// TroubledServices lists the services that are down or paused or have a keeper, declared or not.
func (l *Ledger) TroubledServices(ctx context.Context) ([]*Service, error) {
	rows, err := l.store.QueryIndex(ctx, byStatus, table.Range{Partition: troubledPartition, Limit: 1000})
	return decodeAll[Service](ctx, l, rows, err)
}

// Admission is a step's leave to send to a service that has a rate or a line.
type Admission struct {
	// At is its slot in the rate. An outage since then voids it.
	At     time.Time `json:"at"`
	Outage int       `json:"outage,omitempty"`
	// FromLine is set if the step has waited its turn, and so does not go to the back again.
	FromLine bool `json:"from_line,omitempty"`
}

// Pace holds the first slot of a service's rate that nobody has taken since the given outage.
type Pace struct {
	Stored
	Service string    `json:"service"`
	Next    time.Time `json:"next"`
	Outage  int       `json:"outage,omitempty"`
}

func (p *Pace) key() table.Key {
	return table.Key{Partition: servicePartition(p.Service) + "/pace", Sort: "pace"}
}

// ServicePlace is one of the requests that a service's `concurrency` lets be in flight. It is a
// lease and not a count, so that a process which dies leaks nothing.
type ServicePlace struct {
	Stored
	Service string `json:"service"`
	Number  int    `json:"number"`
	Lease   *Lease `json:"lease"`
	// KeptFor is the Cursor of the waiter for which the keeper has taken it.
	KeptFor string `json:"kept_for,omitempty"`
}

func (p *ServicePlace) key() table.Key {
	return table.Key{Partition: servicePartition(p.Service) + "/places", Sort: fmt.Sprintf("%07d", p.Number)}
}

func (p *ServicePlace) index(row *table.Row) { row.Expires = p.Lease.Until.Add(time.Hour) }

// ServicePlaces reads the places that have been taken and not given back, by number.
func (l *Ledger) ServicePlaces(ctx context.Context, service string) ([]*ServicePlace, error) {
	rows, err := l.queryAll(ctx, table.Range{Partition: servicePartition(service) + "/places"})
	return decodeAll[ServicePlace](ctx, l, rows, err)
}

// ServiceToken is the OAuth token that a service's steps share.
type ServiceToken struct {
	Stored
	Service string `json:"service"`
	// For is a digest of the settings that it was fetched with.
	For     string    `json:"for"`
	Sealed  []byte    `json:"sealed,omitempty"`
	RenewAt time.Time `json:"renew_at,omitzero"`
	// Lease is held while someone fetches a new one.
	Lease *Lease `json:"lease,omitempty"`
}

func (t *ServiceToken) key() table.Key {
	return table.Key{Partition: servicePartition(t.Service), Sort: "token"}
}
