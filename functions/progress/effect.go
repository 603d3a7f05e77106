package progress

import (
	"time"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// Outlook is what it means, for its effect in the world, that an action begins again.
type Outlook struct {
	// Effect is what still stands, under the key that the action goes on with.
	Effect ledger.Effect
	// Settled is set if a resolution finishes the step with no request.
	Settled *ledger.Resolution
	// Unresolved means that someone must first say whether the write was applied.
	Unresolved bool
	// Repeats means that the write could happen twice.
	Repeats bool
}

// Outlook decides for an action that is about to begin in the given mode.
func (p Place) Outlook(mode workflow.Mode, now time.Time) Outlook {
	record, resolution := p.Record(), p.Changes()[""].Resolve
	effect := record.Effect
	effect.Doubt = effect.Doubt || record.Lease != nil
	if resolution != nil && resolution.Applied {
		effect.Doubt, effect.Applied = false, true
		if (!p.rewound() || p.outlastsRewind()) && !p.targetRanAgain() {
			return Outlook{Effect: effect, Settled: resolution}
		}
	}
	if effect.Mode == workflow.ModeSafe && mode != workflow.ModeSafe { // What was safe leaves the write no past.
		return Outlook{Effect: ledger.Effect{Generation: effect.Generation + 1}}
	}
	refused := !effect.Since.IsZero() && !effect.Doubt && !effect.Applied
	spent := effect.Applied && p.targetRanAgain()
	if refused || spent || record.Undone != nil || resolution != nil && !resolution.Applied {
		return Outlook{Effect: ledger.Effect{Generation: effect.Generation + 1}}
	}
	outlook := Outlook{Effect: effect}
	if record.IsWrite() && (effect.Doubt || effect.Applied) {
		outlook.Unresolved = resolution == nil && (record.Status == ledger.Unknown || effect.Doubt && effect.Mode == workflow.ModeNone)
		outlook.Repeats = !outlook.Unresolved && !p.protected(effect, mode, now)
	}
	return outlook
}

// protected reports whether sending the action again cannot add to its standing effect.
func (p Place) protected(effect ledger.Effect, mode workflow.Mode, now time.Time) bool {
	settings := p.Step.Action.Idempotency
	if (effect.Claim != "") != (settings.Key != nil) {
		return false
	}
	if effect.Claim != "" {
		claim := &ledger.Claim{ID: effect.Claim}
		p.Read(nil, claim)
		// Another run's success under the business key settles this one's doubt too.
		if reused := now.Before(claim.AppliedUntil); reused || effect.Applied {
			return reused || p.Changes()[""].Resolve != nil
		}
	}
	return mode == workflow.ModeKey && effect.Mode == workflow.ModeKey && now.Before(effect.Since.Add(settings.Window))
}
