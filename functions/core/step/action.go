package step

import (
	"cmp"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// actionRun is a stepRun whose step is an action.
type actionRun struct {
	stepRun
	record *ledger.Step
	// input is the recorded input, once it has been evaluated or read.
	input any
	// businessKey is the business key's record. holding is set while this step has taken it, and so saves it
	// with its own.
	businessKey *ledger.BusinessKey
	holding     bool
	// redactor masks the secrets that the attempt has seen.
	redactor secret.Redactor
	// sealer has fetched its key before the attempt, so that a success can always be stored.
	sealer secret.Sealer
	// service is the step's, if it names one, and place the one that it holds of its `concurrency`.
	service *workflow.Service
	place   *ledger.ServicePlace
}

// act makes at most one attempt of the action. The machine calls again for the next.
func (s stepRun) act(verdict progress.Verdict) error {
	a := &actionRun{stepRun: s, record: s.Record()}
	record := a.record
	if s.Ledger.Holds(record.Lease) {
		return s.poll(record.Attempts[len(record.Attempts)-1].StartedAt, record.Lease)
	}
	switch {
	case !s.hasTimeFor(s.Step.Action.Timeout):
		return task.WaitUntil(s.now())
	case verdict != progress.Resume:
		if ended, err := a.start(); ended || err != nil {
			return err
		}
	case record.Lease != nil:
		a.rejoinBusinessKey()
		return a.afterFailure(record.Crash(s.Step, s.now()), &action.Failure{})
	case record.Unwaited:
		return a.startBackOff()
	case s.probing && s.now().Before(record.NotBefore):
		return nil
	case s.probing:
	case record.Status == ledger.Waiting:
		return cmp.Or(a.stayOrLeave(), errAgain)
	case s.now().Before(record.NotBefore):
		return s.pause(record.NotBefore)
	}
	if ended, err := a.takeBusinessKey(verdict != progress.Resume); ended || err != nil {
		return err
	}
	if s.Step.Service() != "" {
		defer func() { s.h.Services.GiveBack(s.ctx, a.place) }()
		if err := a.admit(); err != nil || !record.Status.Open() {
			return err
		}
	}
	if ended, err := a.holdIfInDoubt(); ended || err != nil {
		return err
	}
	return a.attempt()
}

// start begins the action in this execution: its input, its mode and its key. It reports whether
// the step has ended with that.
func (a *actionRun) start() (ended bool, err error) {
	// These rest on the record as the earlier execution left it.
	now, change, keeps, earlier := a.now(), a.Changes()[""], a.KeepsInput(), a.record.Effect
	past, resolution, keepsBusinessKey := a.Past(now), change.Resolve, a.KeepsBusinessKey()
	if past.Settled != nil {
		return true, a.settle(past)
	}
	if resolution != nil && resolution.Applied && earlier.BusinessKey != "" {
		if err := a.resolveBusinessKey(resolution); err != nil {
			return true, err
		}
	}
	if a.record.Undone != nil { // Even if the step now fails or is skipped, it is no longer one that is undone.
		a.record.Effect, a.record.Undone = past.Effect, nil
	}
	if err := a.begin(keeps); err != nil {
		return true, err
	}
	if err := a.prepareInput(keeps, change); err != nil {
		return true, err
	}
	next := progress.Intent{Mode: a.Step.ModeFor(a.input), BusinessKey: earlier.BusinessKey}
	if past.Effect.Stands() {
		next.Request = a.RequestDigest(a.Step.Kind, a.input, a.record.Deferred)
	}
	if !keepsBusinessKey {
		if next.BusinessKey, err = a.h.Variables.BusinessKey(a.ctx, a.Place); err != nil {
			return true, err
		}
	}
	decision := past.Decide(next, now)
	switch {
	case decision.Changed && !a.Execution.Terms.AllowRepeats:
		return true, a.holdChanged()
	case decision.Unresolved || decision.Repeats && !a.Execution.Terms.AllowRepeats:
		return true, progress.Hold(a.record, "an earlier request may have been applied, and nothing would keep a new one from being applied too")
	}
	waives := next.BusinessKey != "" && next.BusinessKey == earlier.BusinessKey && (decision.Repeats || resolution != nil)
	if waives && a.requestHasChanged() && a.othersSentSince(earlier) {
		// The key stays in doubt, so the changed request cannot have it. The next replay knows of those attempts.
		a.record.Effect.Sends, a.record.Changes = a.businessKey.Sends, nil
		return true, a.holdChanged()
	}
	effect := decision.Effect
	if next.BusinessKey != "" && next.BusinessKey != earlier.BusinessKey {
		effect = ledger.Effect{Generation: effect.Generation}
	}
	effect.Mode, effect.BusinessKey, effect.Resolved = next.Mode, next.BusinessKey, false
	if next.BusinessKey == "" {
		effect.Key = a.ownKey(effect.Generation)
	}
	a.record.Effect, a.record.Undone, a.record.Changes = effect, nil, nil
	notApplied := resolution != nil && !resolution.Applied
	if notApplied {
		a.record.Note(now, "info", "resolved as not applied by "+a.Execution.By)
	}
	if waives {
		a.waiveBusinessKey(earlier, notApplied || decision.Changed)
	}
	return false, nil
}

// requestHasChanged compares the input of a step that has just begun with what it sent under its key.
func (a *actionRun) requestHasChanged() bool {
	sent := a.record.Effect.Request
	return sent != "" && sent != a.RequestDigest(a.Step.Kind, a.input, a.record.Deferred)
}

func (a *actionRun) holdChanged() *failure.Error {
	return &failure.Error{Category: failure.UnknownOutcome, InDoubt: true, Message: "the request has changed since its key was used for one that " +
		"succeeded or is in doubt. Replay with `allow_repeats` to send it under a new key, or settle the step with `resolve`"}
}

// settle finishes the step with the output of a `resolve`, and sends nothing.
func (a *actionRun) settle(past progress.Past) error {
	past.Effect.Request, past.Effect.Resolved = a.SentRequest(), true
	a.beginRecord(true)
	a.record.Effect, a.record.Undone, a.record.Changes = past.Effect, nil, nil
	a.record.Note(a.now(), "info", "resolved as applied by "+a.Execution.By)
	a.holding = a.businessKeyLacksResult()
	output, err := a.keepResolved(past.Settled)
	if err != nil {
		return err
	}
	return a.succeed(output)
}

// hold ends the step as unknown.
func (a *actionRun) hold(reason string) error { return a.fail(progress.Hold(a.record, reason)) }

// holdIfInDoubt keeps a request from leaving if nothing would stop it being applied a second time.
func (a *actionRun) holdIfInDoubt() (ended bool, err error) {
	effect, settings := a.record.Effect, a.Step.Action.Idempotency
	keyless := effect.Mode.SendsKey() && effect.Doubt && a.businessKey != nil && a.businessKey.Keyless
	switch {
	case effect.IsHeld() && settings.Check != nil:
		return a.check()
	case effect.IsHeld():
		return true, a.hold("an earlier request under the same business key may have been applied")
	case keyless:
		return true, a.hold("an earlier request under the same business key may have been applied, and it carried no key")
	case effect.Mode.SendsKey() && effect.Stands() && !effect.Since.IsZero() && !a.now().Before(effect.Since.Add(settings.Window)):
		return true, a.hold("an earlier request may have been applied, and its key is older than the window of " +
			workflow.FormatDuration(settings.Window) + " for which the service remembers it")
	}
	return false, nil
}

// fail ends the action with a failure, and lets go of its business key.
func (a *actionRun) fail(cause *failure.Error) error {
	placed := *cause
	placed.Step, placed.InDoubt = a.record.Path, a.record.InDoubt()
	return a.stepRun.fail(&placed, a.holdBusinessKey(time.Time{})...)
}

// succeed ends the action. The business key and the step that it undoes are saved in the same write, since
// a crash or a cancel in between would leave an undone step to be reused.
func (a *actionRun) succeed(output ledger.Value) error {
	a.record.Effect.Applied, a.record.Effect.Doubt, a.record.Effect.Held = true, false, false
	with, err := a.shareSuccess(output)
	if err != nil {
		return err
	}
	return a.stepRun.succeed(output, append(with, a.Undo(a.Execution.Number, a.now())...)...)
}
