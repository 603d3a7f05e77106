package ledger

import (
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

// Effect is what an action may have done in the world under its current key.
type Effect struct {
	Mode workflow.Mode `json:"mode,omitempty"`
	// Key follows from Generation, which goes up each time that the step takes a new key.
	Key        string `json:"key,omitempty"`
	Generation int    `json:"generation,omitempty"`
	// BusinessKey is the id of the business key's record, if the step has one.
	BusinessKey string `json:"claim,omitempty"`
	// Sends is that record's count of attempts, as the step last saw it.
	Sends int `json:"sends,omitempty"`
	// Since is when the key was first sent.
	Since time.Time `json:"since,omitzero"`
	Doubt bool      `json:"doubt,omitempty"`
	// Held is set if the Doubt is one that mode careful does not retry.
	Held    bool `json:"held,omitempty"`
	Applied bool `json:"applied,omitempty"`
	// Resolved is set if it is Applied because a `resolve` said so.
	Resolved bool `json:"resolved,omitempty"`

	// Request is a digest of what was sent under the key. It is empty while the step's Input still holds that
	// request.
	Request string `json:"request,omitempty"`
	// Filled is a digest of the request's deferred fields, as execution FilledIn sent them.
	Filled   string `json:"filled,omitempty"`
	FilledIn int    `json:"filled_in,omitempty"`
}

// Stands reports whether the action has, or may have, taken effect under the key.
func (e Effect) Stands() bool { return e.Doubt || e.Applied }

// IsHeld reports whether a doubt keeps the action from being sent again.
func (e Effect) IsHeld() bool {
	return e.Doubt && (e.Mode == workflow.ModeNone || e.Mode == workflow.ModeCareful && e.Held)
}

// AddDoubt notes an attempt of the step that failed, and may have been applied.
func (e *Effect) AddDoubt(step *workflow.Step, cause *failure.Error) {
	holds := e.Mode == workflow.ModeCareful && (step.Action == nil || step.Action.HoldsDoubt(cause))
	e.Doubt, e.Held = true, e.Doubt && e.Held || holds
}

// UnderNewKey is the effect under the next key, of which nothing has been sent.
func (e Effect) UnderNewKey() Effect { return Effect{Generation: e.Generation + 1} }
