package ledger

import (
	"encoding/json"
	"time"
)

// ReplayState is the part of a Step that holds what replays ask of it.
type ReplayState struct {
	// Changes go by the path in the step's called run; "" is the step itself.
	Changes map[string]Change `json:"changes,omitempty"`
	// AmendedIn is the last execution whose changes have been noted.
	AmendedIn int `json:"amended_in,omitempty"`
}

// Change is a replay's `edit` and `resolve` for one step.
type Change struct {
	Edit json.RawMessage `json:"edit,omitempty"`
	// Tagged is as in Value, for Edit.
	Tagged  bool        `json:"tagged,omitempty"`
	Resolve *Resolution `json:"resolve,omitempty"`
}

// Resolution settles a doubt.
type Resolution struct {
	Applied bool            `json:"applied"`
	Output  json.RawMessage `json:"output,omitempty"`
	// Tagged is as in Value.
	Tagged bool `json:"tagged,omitempty"`
	// GivenAt tells which attempts it speaks of.
	GivenAt time.Time `json:"given_at,omitzero"`
}

// Outdated reports whether the step has made an attempt since the resolution was given. One that a call
// keeps for its child is, once someone has replayed that child by itself.
func (r *Resolution) Outdated(step *Step) bool {
	return !r.GivenAt.IsZero() && len(step.Attempts) > 0 && step.Attempts[len(step.Attempts)-1].StartedAt.After(r.GivenAt)
}

// Patch is the edit as a value.
func (c Change) Patch() Value { return Value{JSON: c.Edit, Tagged: c.Tagged} }

// Value is the output as a value.
func (r *Resolution) Value() Value {
	if len(r.Output) == 0 {
		return Value{JSON: json.RawMessage("null")}
	}
	return Value{JSON: r.Output, Tagged: r.Tagged}
}

// Amendment is the Changes for one record.
type Amendment struct {
	Address
	Changes map[string]Change `json:"changes"`
}
