package step

import (
	"time"

	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// doing is a turn at an action.
type doing struct {
	turn
	record *ledger.Step
	// input is the recorded input, once it has been evaluated or read.
	input any
	// claim is the business key's record, and holding whether this step is to write it.
	claim   *ledger.Claim
	holding bool
	// redactor masks the secrets that the attempt has seen.
	redactor secret.Redactor
}

// act is read, claim, check, do, record: one attempt at most.
func (t turn) act(verdict progress.Verdict) error {
	a := &doing{turn: t, record: t.Record()}
	record := a.record
	if t.Ledger.Holds(record.Lease) {
		return t.poll(record.Attempts[len(record.Attempts)-1].StartedAt, record.Lease)
	}
	switch {
	case verdict != progress.Resume:
		if ended, err := a.start(); ended || err != nil {
			return err
		}
	case record.Lease != nil:
		a.rejoinClaim()
		return a.afterFailure(record.Crash(t.now()), &action.Failure{})
	case t.now().Before(record.NotBefore):
		return t.pause(record.NotBefore)
	}
	if ended, err := a.takeClaim(verdict != progress.Resume); ended || err != nil {
		return err
	}
	if ended, err := a.faceDoubt(); ended || err != nil {
		return err
	}
	return a.attempt()
}

// start begins the action in this execution: its input, its mode and its key. It reports whether
// the step has ended with that.
func (a *doing) start() (ended bool, err error) {
	// All three rest on the record as the earlier execution left it.
	edit, keeps, now := a.Changes()[""].Edit, a.KeepsInput(), a.now()
	outlooks := map[workflow.Mode]progress.Outlook{}
	if a.record.Exists() {
		for _, mode := range []workflow.Mode{workflow.ModeSafe, workflow.ModeKey, workflow.ModeCareful, workflow.ModeNone} {
			outlooks[mode] = a.Outlook(mode, now)
		}
	}
	resolution, earlier := a.Changes()[""].Resolve, a.record.Effect
	if settled := outlooks[workflow.ModeKey].Settled; settled != nil {
		return true, a.settle(settled, outlooks[workflow.ModeKey].Effect)
	}
	if resolution != nil && resolution.Applied && earlier.Claim != "" {
		if err := a.resolveClaim(resolution); err != nil {
			return true, err
		}
	}
	if a.record.Undone != nil { // Even if the step now fails or is skipped, it is no longer one that is undone.
		a.record.Effect, a.record.Undone = outlooks[workflow.ModeKey].Effect, nil
	}
	if err := a.begin(keeps); err != nil {
		return true, err
	}
	if err := a.prepareInput(keeps, edit); err != nil {
		return true, err
	}
	claim := earlier.Claim
	if !keeps {
		if claim, err = a.claimID(); err != nil {
			return true, err
		}
	}
	mode := a.Step.ModeFor(a.input)
	outlook := outlooks[mode]
	if outlook.Unresolved || outlook.Repeats && !a.Execution.Terms.AllowRepeats {
		return true, unknown("an earlier request may have been applied, and nothing would keep a new one from being applied too")
	}
	effect := outlook.Effect
	if outlook.Repeats { // Someone chose this, so the key's past no longer holds the step back.
		effect.Since, effect.Doubt, effect.Applied = time.Time{}, false, true
	}
	effect.Mode, effect.Claim = mode, claim
	if claim == "" {
		effect.Key = a.ownKey(effect.Generation)
	} else if claim != earlier.Claim {
		effect.Doubt, effect.Applied = false, false
	}
	a.record.Effect, a.record.Undone, a.record.Changes = effect, nil, nil
	if resolution != nil && !resolution.Applied {
		a.record.Note(now, "info", "resolved as not applied by "+a.Execution.By)
	}
	if claim != "" && claim == earlier.Claim && (outlook.Repeats || resolution != nil) {
		a.waiveClaim(earlier, resolution != nil && !resolution.Applied)
	}
	return false, nil
}

// settle finishes the step with the output that someone found out.
func (a *doing) settle(resolution *ledger.Resolution, effect ledger.Effect) error {
	a.claimRecord(true)
	a.record.Effect, a.record.Undone, a.record.Changes = effect, nil, nil
	a.record.Note(a.now(), "info", "resolved as applied by "+a.Execution.By)
	a.holding = a.claimLacksResult()
	output, err := a.store(resolution.Output)
	if err != nil {
		return err
	}
	return a.succeed(output)
}

func unknown(message string) *failure.Error {
	return &failure.Error{Category: failure.UnknownOutcome, Message: message, InDoubt: true}
}

// faceDoubt keeps a request from leaving if nothing would stop it being applied a second time.
func (a *doing) faceDoubt() (ended bool, err error) {
	effect, settings := a.record.Effect, a.Step.Action.Idempotency
	switch {
	case effect.Mode == workflow.ModeNone && effect.Doubt && settings.Check != nil:
		return a.check()
	case effect.Mode == workflow.ModeNone && effect.Doubt:
		return true, a.fail(unknown("an earlier request under the same business key may have been applied"))
	case effect.Mode == workflow.ModeKey && effect.Doubt && a.claim != nil && a.claim.Keyless:
		return true, a.fail(unknown("an earlier request under the same business key may have been applied, and it carried no key"))
	case effect.Mode == workflow.ModeKey && (effect.Doubt || effect.Applied) && !effect.Since.IsZero() && !a.now().Before(effect.Since.Add(settings.Window)):
		return true, a.fail(unknown("an earlier request may have been applied, and its key is older than the window of " +
			workflow.FormatDuration(settings.Window) + " for which the service remembers it"))
	}
	return false, nil
}

// fail ends the action with a failure, and lets go of its business key.
func (a *doing) fail(cause *failure.Error) error {
	placed := *cause
	placed.Step, placed.InDoubt = a.record.Path, a.record.InDoubt()
	return a.turn.fail(&placed, a.claimUntil(time.Time{})...)
}

// succeed ends the action. What follows from a success is written with it, since a crash or a
// cancel in between would leave a step that was undone looking as if it stood.
func (a *doing) succeed(output ledger.Value) error {
	a.record.Effect.Applied, a.record.Effect.Doubt = true, false
	with, err := a.applyClaim(output)
	if err != nil {
		return err
	}
	return a.turn.succeed(output, append(with, a.Undo(a.Execution.Number, a.now())...)...)
}
