package ledger

import (
	"context"
	"strconv"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

const lapsingPartition = "lapsing"

// BusinessKey is the record of a business key: one step's effect across all runs of its workflow.
type BusinessKey struct {
	Stored
	// ID follows from the workflow, the step and the key's value.
	ID         string `json:"id"`
	Generation int    `json:"generation,omitempty"`
	// Holder is the run and step that last took the key. Its Lease lasts through its back-offs.
	Holder string `json:"holder,omitempty"`
	Lease  *Lease `json:"lease,omitempty"`
	// Sending is set while an attempt is in flight. If the lease runs out, that is a doubt.
	Sending bool `json:"sending,omitempty"`
	// Since is when the key was first sent.
	Since time.Time `json:"since,omitzero"`
	Doubt bool      `json:"doubt,omitempty"`
	// Held is as in Effect.
	Held bool `json:"held,omitempty"`
	// Keyless is set if the last attempt was in mode none, so that the service has not seen the key.
	Keyless bool `json:"keyless,omitempty"`
	// Sends counts the attempts under the key, by all runs.
	Sends int `json:"sends,omitempty"`

	// Output is that of the success, which holds until AppliedUntil.
	Output       Value     `json:"output,omitzero"`
	AppliedUntil time.Time `json:"applied_until,omitzero"`
	// KeepUntil is when the service has surely forgotten every key of this record, so that
	// Generation may start again from 0.
	KeepUntil time.Time `json:"keep_until,omitzero"`
}

// Key is the idempotency key that is sent.
func (b *BusinessKey) Key() string { return Derive("business", b.ID, strconv.Itoa(b.Generation)) }

// HolderName is how a step, in the execution in which it last began, appears as a Holder.
func (s *Step) HolderName() string {
	return Derive(s.Run, s.String(), strconv.Itoa(s.Execution))
}

// Forget moves to a new key, once the old one surely has no standing effect or has lapsed.
func (b *BusinessKey) Forget() {
	*b = BusinessKey{Stored: b.Stored, ID: b.ID, Generation: b.Generation + 1, KeepUntil: b.KeepUntil}
}

// The sort key is a stored name, and has nothing to do with the claim of an attempt.
func (b *BusinessKey) key() table.Key { return table.Key{Partition: "keys/" + b.ID, Sort: "claim"} }

func (b *BusinessKey) index(row *table.Row) {
	switch {
	case b.Doubt || b.Sending: // A doubt is never forgotten.
	case b.Output.Blob != "" || b.Output.Folder != "": // The store's own expiry would leave the blobs behind.
		row.Entries[byTime] = table.Key{Partition: lapsingPartition, Sort: timeKey(b.KeepUntil) + "/" + b.ID}
	default:
		row.Expires = b.KeepUntil
	}
}

// KeepForBusinessKey copies a step's output to the business key, which may outlive the run.
func (l *Ledger) KeepForBusinessKey(ctx context.Context, businessKey *BusinessKey, output Value) (err error) {
	businessKey.Output, err = l.copy(ctx, businessKey.folder(), output, inlineInStep)
	return err
}

func (b *BusinessKey) folder() string { return UsedKey{b.ID, b.Key()}.folder() }

// UsedKey is a business key, with the key that a step sent under it.
type UsedKey struct {
	BusinessKey string `json:"business_key"`
	Key         string `json:"key"`
}

// UsedKey is blank for an effect with no business key.
func (e Effect) UsedKey() UsedKey {
	if e.BusinessKey == "" {
		return UsedKey{}
	}
	return UsedKey{e.BusinessKey, e.Key}
}

func (u UsedKey) folder() string { return "keys/" + u.BusinessKey + "/" + u.Key }
