package step

import (
	"strconv"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// ownKey is the key of a step that has no business key. The execution is no part of it, so a replay sends
// the same key.
func (a *actionRun) ownKey(generation int) string {
	return ledger.Derive("key", a.Run.UniqueID(), a.record.String(), strconv.Itoa(generation))
}

// takeNewKey leaves the old key's effect behind, for a changed request that someone has allowed.
func (a *actionRun) takeNewKey() {
	old := a.record.Effect
	effect := old.UnderNewKey()
	effect.Mode, effect.BusinessKey, effect.Key = old.Mode, old.BusinessKey, a.ownKey(effect.Generation)
	if a.holding {
		a.businessKey.Forget()
		a.businessKey.Holder, effect.Key = a.record.HolderName(), a.businessKey.Key()
	}
	a.record.Effect = effect
}

func (a *actionRun) loadBusinessKey() {
	if a.businessKey == nil && a.record.Effect.BusinessKey != "" {
		a.businessKey = &ledger.BusinessKey{ID: a.record.Effect.BusinessKey}
		a.Read(nil, a.businessKey)
	}
}

// rejoinBusinessKey reads the business key after an attempt. Another run may have taken it since.
func (a *actionRun) rejoinBusinessKey() {
	a.loadBusinessKey()
	a.holding = a.businessKey != nil && a.businessKey.Holder == a.record.HolderName() && a.businessKey.Key() == a.record.Effect.Key
}

// businessKeyLacksResult reports whether the business key still has the step's key, and no success under it.
func (a *actionRun) businessKeyLacksResult() bool {
	a.loadBusinessKey()
	return a.businessKey != nil && a.businessKey.Key() == a.record.Effect.Key && !a.now().Before(a.businessKey.AppliedUntil)
}

// resolveBusinessKey tells the business key that its write was applied, ahead of a step that begins
// again all the same. That step then finds it done, as any other run would.
func (a *actionRun) resolveBusinessKey(resolution *ledger.Resolution) error {
	defer func() { a.businessKey, a.holding = nil, false }() // The step may go on under another key.
	if a.holding = a.businessKeyLacksResult(); !a.holding {
		return nil
	}
	output, err := a.keepResolved(resolution)
	if err != nil {
		return err
	}
	if _, err := a.shareSuccess(output); err != nil {
		return err
	}
	a.businessKey.Doubt, a.businessKey.Sending = false, false
	return a.Save(a.businessKey)
}

// waiveBusinessKey clears the business key's doubt after a `resolve` or `allow_repeats`. It does nothing
// if another run has sent since this step did, because the replay's author did not know of that attempt.
func (a *actionRun) waiveBusinessKey(meant ledger.Effect, newKey bool) {
	a.loadBusinessKey()
	if shared := a.businessKey; shared.Key() == meant.Key && shared.AppliedUntil.IsZero() && !a.othersSentSince(meant) {
		if newKey {
			shared.Forget()
		}
		shared.Since, shared.Doubt, shared.Sending = time.Time{}, false, false
	}
}

// othersSentSince reports whether another run has used the effect's key since, or is about to, with no success yet.
func (a *actionRun) othersSentSince(meant ledger.Effect) bool {
	a.loadBusinessKey()
	shared := a.businessKey
	return shared.Key() == meant.Key && shared.AppliedUntil.IsZero() && (shared.Sends != meant.Sends || a.Ledger.Holds(shared.Lease))
}

// takeBusinessKey makes this step the business key's holder, and takes over its key and its doubt. It
// reports whether the step has ended, with another run's output. While another run holds the key, it
// waits.
func (a *actionRun) takeBusinessKey(justBegun bool) (ended bool, err error) {
	if a.loadBusinessKey(); a.businessKey == nil {
		return false, nil
	}
	shared, effect, now := a.businessKey, &a.record.Effect, a.now()
	mine := shared.Holder == a.record.HolderName()
	if now.Before(shared.AppliedUntil) {
		output, err := a.Ledger.Copy(a.ctx, a.Run.ID, shared.Output)
		if err != nil {
			return true, err
		}
		effect.Key, effect.Since = shared.Key(), shared.Since
		a.record.Note(now, "info", "already done under the same business key; its output is reused")
		return true, a.succeed(output)
	}
	if !mine && a.Ledger.Holds(shared.Lease) {
		if a.probing {
			return true, nil
		}
		if justBegun {
			a.record.Note(now, "info", "waiting for another run with the same business key")
			if err := a.saveOpen(); err != nil {
				return true, err
			}
		}
		return true, a.poll(a.record.StartedAt, shared.Lease)
	}
	doubt := ledger.Effect{Mode: effect.Mode, Doubt: shared.Doubt, Held: shared.Held}
	if shared.Sending {
		doubt.AddDoubt(a.Step, &failure.Error{Category: failure.Crash, InDoubt: true})
	}
	shared.Doubt, shared.Held, shared.Sending = doubt.Doubt, doubt.Held, false
	// A service may answer a key that it has refused with that refusal again.
	if refused := !mine && !shared.Doubt && !shared.Since.IsZero(); refused || !shared.AppliedUntil.IsZero() {
		shared.Forget()
	}
	if effect.Key != shared.Key() {
		effect.Applied, effect.Filled = false, ""
	}
	effect.Key, effect.Since, effect.Doubt, effect.Held, effect.Sends = shared.Key(), shared.Since, shared.Doubt, shared.Held, shared.Sends
	shared.Holder, a.holding = a.record.HolderName(), true
	return false, nil
}

// holdBusinessKey brings the business key into line with the record, and holds it until the given
// time; the zero time lets go of it. It returns what to write with the record.
func (a *actionRun) holdBusinessKey(until time.Time) []ledger.Record {
	if !a.holding {
		return nil
	}
	shared, effect := a.businessKey, a.record.Effect
	if a.record.Lease != nil {
		shared.Sends++
		a.record.Effect.Sends, shared.Keyless = shared.Sends, effect.Mode == workflow.ModeNone
	}
	shared.Since, shared.Doubt, shared.Held, shared.Sending, shared.Lease = effect.Since, effect.Doubt, effect.Held, a.record.Lease != nil, nil
	if !until.IsZero() {
		shared.Lease = a.Ledger.Lease(until)
	}
	settings := a.Step.Action.Idempotency
	shared.KeepUntil = a.now().Add(settings.TTL + settings.Window + settings.Window)
	return []ledger.Record{shared}
}

// shareSuccess leaves a success with the business key, for other runs to reuse.
func (a *actionRun) shareSuccess(output ledger.Value) ([]ledger.Record, error) {
	if !a.holding {
		return nil, nil
	}
	a.businessKey.AppliedUntil = a.now().Add(a.Step.Action.Idempotency.TTL)
	return a.holdBusinessKey(time.Time{}), a.Ledger.KeepForBusinessKey(a.ctx, a.businessKey, output)
}
