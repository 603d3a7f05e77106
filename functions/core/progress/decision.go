package progress

import (
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// Past is what earlier executions left of an action that begins again. Decide needs nothing else from the
// ledger.
type Past struct {
	// Effect is what the action may have done, under the key that it would go on with.
	Effect ledger.Effect
	// Settled is set if a resolution finishes the step with no request.
	Settled *ledger.Resolution
	// Resolved is set if someone has said whether the write was applied.
	Resolved bool
	// Unknown is set if the step ended as unknown.
	Unknown bool
	// KeyMoved is set if the definition has changed the business key or the key's header, so that a repeat
	// would not be recognised.
	KeyMoved bool
	// Reusable is set if the business key holds a success.
	Reusable bool
	Window   time.Duration
	Terms    ledger.Terms
}

// Intent is the request that an action is about to make. A preview leaves Request and BusinessKey empty
// where it cannot know them yet.
type Intent struct {
	Mode workflow.Mode
	// Request is the RequestDigest, and BusinessKey the id of the business key.
	Request, BusinessKey string
}

// Decision is what becomes of an action that begins again. The handler acts on it, and the preview shows it.
type Decision struct {
	// Effect is what the action goes on with, if it is sent.
	Effect ledger.Effect
	// Unresolved means that someone must first say whether the write was applied.
	Unresolved bool
	// Repeats means that the write could happen twice, and so needs allow_repeats.
	Repeats bool
	// Changed means that it repeats with another request, which must not go under the old key.
	Changed bool
}

// Decide says whether the action is sent, and under which key.
func (p Past) Decide(next Intent, now time.Time) Decision {
	effect := p.Effect
	switch {
	case effect.Mode == workflow.ModeSafe && next.Mode != workflow.ModeSafe: // A read that has become a write starts afresh.
		return Decision{Effect: effect.UnderNewKey()}
	case effect.Mode == workflow.ModeSafe || !effect.Stands():
		return Decision{Effect: effect}
	}
	changed := next.Request != "" && next.Request != effect.Request
	// The definition now says that the service honours the key which it was sent.
	nowTrusted := effect.Mode == workflow.ModeCareful && next.Mode == workflow.ModeKey && (p.Terms.Latest || !changed)
	held := (p.Unknown || effect.IsHeld()) && !p.Resolved && !nowTrusted
	// In mode key, a step that is held for its key's age can only be resolved.
	waivable := effect.Mode == workflow.ModeCareful || effect.Mode == workflow.ModeKey && (changed || now.Before(effect.Since.Add(p.Window)))
	switch {
	case held && (!p.Terms.AllowRepeats || !waivable):
		return Decision{Effect: effect, Unresolved: true, Repeats: changed && waivable}
	case !held && p.protects(next, changed, now):
		return Decision{Effect: effect}
	case changed:
		return Decision{Effect: effect.UnderNewKey(), Repeats: true, Changed: true}
	}
	// This effect is used only with allow_repeats. Its window and its doubt are cleared, or they would hold
	// the step again.
	effect.Since, effect.Doubt, effect.Held, effect.Applied = time.Time{}, false, false, true
	return Decision{Effect: effect, Repeats: true}
}

// protects reports whether the action can be sent again without taking effect a second time.
func (p Past) protects(next Intent, changed bool, now time.Time) bool {
	effect := p.Effect
	switch {
	case p.KeyMoved:
		return false
	case next.BusinessKey != "" && next.BusinessKey != effect.BusinessKey:
		return !effect.Doubt && next.Request != effect.Request
	case p.Reusable: // Another run's success under the business key settles this one's doubt too.
		return true
	case effect.BusinessKey != "" && effect.Applied:
		return p.Resolved
	case changed || !effect.Mode.SendsKey() || !now.Before(effect.Since.Add(p.Window)):
		return false
	case next.Mode == workflow.ModeCareful: // The key is trusted only after a 503, or a doubt that the step's own retry covers.
		return effect.Mode == workflow.ModeCareful && !effect.Applied && !effect.Held
	}
	return next.Mode == workflow.ModeKey
}

// Hold is the failure of a write that is not sent again, with the ways to go on.
func Hold(record *ledger.Step, reason string) *failure.Error {
	message := strings.TrimSuffix(reason, ".") + ". Find out whether it was applied, and say so with `resolve` in a replay"
	if record.Effect.IsHeld() && slices.Contains([]workflow.Kind{workflow.HTTP, workflow.Lambda, workflow.Uses}, record.Kind) {
		message += ". If the service honours keys, `idempotency: key` on the step avoids this hold"
	}
	return &failure.Error{Step: record.Path, Category: failure.UnknownOutcome, Message: message, InDoubt: true}
}
