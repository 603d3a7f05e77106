package step

import (
	"strconv"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// ownKey is the key of a step that has no business key. It never follows from the execution.
func (a *doing) ownKey(generation int) string {
	return ledger.Derive("key", a.Run.UniqueID(), a.record.String(), strconv.Itoa(generation))
}

// takeNewKey leaves the old key's effect behind, for a changed request that someone has allowed.
func (a *doing) takeNewKey() {
	old := a.record.Effect
	effect := old.UnderNewKey()
	effect.Mode, effect.Claim, effect.Key = old.Mode, old.Claim, a.ownKey(effect.Generation)
	if a.holding {
		a.claim.Forget()
		a.claim.Holder, effect.Key = a.record.HolderName(), a.claim.Key()
	}
	a.record.Effect = effect
}

func (a *doing) loadClaim() {
	if a.claim == nil && a.record.Effect.Claim != "" {
		a.claim = &ledger.Claim{ID: a.record.Effect.Claim}
		a.Read(nil, a.claim)
	}
}

// rejoinClaim reads the business key after an attempt. Another run may have taken it since.
func (a *doing) rejoinClaim() {
	a.loadClaim()
	a.holding = a.claim != nil && a.claim.Holder == a.record.HolderName() && a.claim.Key() == a.record.Effect.Key
}

// claimLacksResult reports whether the business key still has the step's key, and no success under it.
func (a *doing) claimLacksResult() bool {
	a.loadClaim()
	return a.claim != nil && a.claim.Key() == a.record.Effect.Key && !a.now().Before(a.claim.AppliedUntil)
}

// resolveClaim tells the business key that its write was applied, ahead of a step that begins
// again all the same. That step then finds it done, as any other run would.
func (a *doing) resolveClaim(resolution *ledger.Resolution) error {
	defer func() { a.claim, a.holding = nil, false }() // The step may go on under another key.
	if a.holding = a.claimLacksResult(); !a.holding {
		return nil
	}
	output, err := a.keepResolved(resolution)
	if err != nil {
		return err
	}
	if _, err := a.applyClaim(output); err != nil {
		return err
	}
	a.claim.Doubt, a.claim.Sending = false, false
	return a.Save(a.claim)
}

// waiveClaim passes a replay's word on the step's doubt to its business key, if that is still
// the doubt that was meant: not applied, or to be sent again regardless. It says nothing of what
// another run has sent since.
func (a *doing) waiveClaim(meant ledger.Effect, newKey bool) {
	a.loadClaim()
	if claim := a.claim; claim.Key() == meant.Key && claim.Sends == meant.Sends && claim.AppliedUntil.IsZero() && !a.Ledger.Holds(claim.Lease) {
		if newKey {
			claim.Forget()
		}
		claim.Since, claim.Doubt, claim.Sending = time.Time{}, false, false
	}
}

// takeClaim joins the step to its business key's effect. It reports whether the step has ended,
// with another run's output. While another run is at work it waits.
func (a *doing) takeClaim(justBegun bool) (ended bool, err error) {
	if a.loadClaim(); a.claim == nil {
		return false, nil
	}
	claim, effect, now := a.claim, &a.record.Effect, a.now()
	mine := claim.Holder == a.record.HolderName()
	if now.Before(claim.AppliedUntil) {
		output, err := a.Ledger.Copy(a.ctx, a.Run.ID, claim.Output)
		if err != nil {
			return true, err
		}
		effect.Key, effect.Since = claim.Key(), claim.Since
		a.record.Note(now, "info", "already done under the same business key; its output is reused")
		return true, a.succeed(output)
	}
	if !mine && a.Ledger.Holds(claim.Lease) {
		if justBegun {
			a.record.Note(now, "info", "waiting for another run with the same business key")
			if err := a.saveOpen(); err != nil {
				return true, err
			}
		}
		return true, a.poll(a.record.StartedAt, claim.Lease)
	}
	shared := ledger.Effect{Mode: effect.Mode, Doubt: claim.Doubt, Held: claim.Held}
	if claim.Sending {
		shared.AddDoubt(a.Step, &failure.Error{Category: failure.Crash, InDoubt: true})
	}
	claim.Doubt, claim.Held, claim.Sending = shared.Doubt, shared.Held, false
	// A service may answer a key that it has refused with that refusal again.
	if refused := !mine && !claim.Doubt && !claim.Since.IsZero(); refused || !claim.AppliedUntil.IsZero() {
		claim.Forget()
	}
	if effect.Key != claim.Key() {
		effect.Applied, effect.Filled = false, ""
	}
	effect.Key, effect.Since, effect.Doubt, effect.Held, effect.Sends = claim.Key(), claim.Since, claim.Doubt, claim.Held, claim.Sends
	claim.Holder, a.holding = a.record.HolderName(), true
	return false, nil
}

// claimUntil brings the business key into line with the record, and holds it until the given
// time; the zero time lets go of it. It returns what to write with the record.
func (a *doing) claimUntil(until time.Time) []ledger.Record {
	if !a.holding {
		return nil
	}
	claim, effect := a.claim, a.record.Effect
	if a.record.Lease != nil {
		claim.Sends++
		a.record.Effect.Sends, claim.Keyless = claim.Sends, effect.Mode == workflow.ModeNone
	}
	claim.Since, claim.Doubt, claim.Held, claim.Sending, claim.Lease = effect.Since, effect.Doubt, effect.Held, a.record.Lease != nil, nil
	if !until.IsZero() {
		claim.Lease = a.Ledger.Lease(until)
	}
	settings := a.Step.Action.Idempotency
	claim.KeepUntil = a.now().Add(settings.TTL + settings.Window + settings.Window)
	return []ledger.Record{claim}
}

// applyClaim leaves a success with the business key, for other runs to reuse.
func (a *doing) applyClaim(output ledger.Value) ([]ledger.Record, error) {
	if !a.holding {
		return nil, nil
	}
	a.claim.AppliedUntil = a.now().Add(a.Step.Action.Idempotency.TTL)
	return a.claimUntil(time.Time{}), a.Ledger.KeepForClaim(a.ctx, a.claim, output)
}
