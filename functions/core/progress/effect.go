package progress

import "github.com/reprise/reprise/shared/ledger"

// EffectState is what an action has done in the world, as far as its record tells.
type EffectState string

// The states of an effect.
const (
	// NoEffect is that of a safe action, and of a write that was skipped with nothing standing.
	NoEffect   EffectState = "none"
	InFlight   EffectState = "in_flight"
	Applied    EffectState = "applied"
	NotApplied EffectState = "not_applied"
	// InDoubt means that the write may have been applied, and Held that it is also not sent
	// again until someone decides.
	InDoubt EffectState = "in_doubt"
	Held    EffectState = "held"
	Undone  EffectState = "undone"
)

// StateOf gives the state of an action's effect. Leased tells whether its attempt may still be at work.
func StateOf(record *ledger.Step, leased bool) EffectState {
	effect, resolution := record.Effect, record.Changes[""].Resolve
	switch {
	case !record.IsWrite():
		return NoEffect
	case record.Undone != nil:
		return Undone
	case record.Status == ledger.Succeeded, resolution != nil && resolution.Applied:
		return Applied
	case resolution != nil:
		return NotApplied
	case leased && !effect.Doubt:
		return InFlight
	case record.Status == ledger.Unknown, effect.IsHeld() && !record.Status.Open():
		return Held
	case effect.Doubt, record.Lease != nil:
		return InDoubt
	case effect.Applied:
		return Applied
	case record.Status == ledger.Skipped:
		return NoEffect
	case record.Status.Open() && record.NotBefore.IsZero() && record.WaitingFor == nil:
		return InFlight
	}
	return NotApplied
}

// IsResolved reports whether the state of the effect rests on someone's word.
func IsResolved(record *ledger.Step) bool {
	return record.Effect.Resolved || record.Changes[""].Resolve != nil
}

// Resolvable reports whether a replay takes a `resolve` for the step.
func Resolvable(record *ledger.Step) bool { return record.InDoubt() || record.StandsAsResolved() }
