package ledger

import (
	"time"
)

// Lease keeps others off a step, or a business key, until a time.
type Lease struct {
	Owner string    `json:"owner"`
	Until time.Time `json:"until"`
	Epoch string    `json:"epoch,omitempty"`
}

// Lease returns a new lease until the given time.
func (l *Ledger) Lease(until time.Time) *Lease {
	return &Lease{Owner: l.Token(), Until: until, Epoch: l.epoch}
}

// Holds reports whether there is a lease, and its owner may still be at work.
func (l *Ledger) Holds(lease *Lease) bool {
	return lease != nil && lease.Epoch == l.epoch && l.clock.Now().Before(lease.Until)
}
