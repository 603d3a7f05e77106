package step

import (
	"bytes"
	"errors"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/value"
)

// call starts or replays its one child run, then takes the child's result as its own.
func (t turn) call(verdict progress.Verdict) (task.Reply, error) {
	if verdict != progress.Resume {
		if err := t.startCall(verdict); err != nil {
			return task.Reply{}, err
		}
	}
	record := t.Record()
	child, report, err := t.h.Settle.Settled(t.ctx, record.Call.Run)
	switch {
	case err != nil:
		return task.Reply{}, err
	case child.Status().Open():
		return t.awaitUntil(t.now().Add(longestAwait)), nil
	case report.Busy(): // No edge may be taken while a write of the child could still land.
		return task.Reply{}, t.poll(report.BusySince, nil)
	}
	execution := child.Last()
	record.Call.Execution, record.Call.Incomplete = execution.Number, execution.Incomplete
	switch execution.Status {
	case ledger.Succeeded:
		output, err := t.Ledger.Copy(t.ctx, t.Run.ID, child.Output)
		if err != nil {
			return task.Reply{}, err
		}
		return task.Reply{}, t.succeed(output)
	case ledger.Failed:
		cause := *execution.Error
		cause.InDoubt = cause.InDoubt || execution.InDoubt || t.HoldsDoubt()
		if cause.Step != "" {
			cause.Message = "step " + cause.Step + " of " + child.Workflow + ": " + cause.Message
		}
		return task.Reply{}, &cause
	default:
		cause := failure.New(failure.Failed, "the called run %s was cancelled by %s", child.ID, execution.CancelledBy)
		cause.InDoubt = execution.InDoubt || t.HoldsDoubt()
		return task.Reply{}, cause
	}
}

// startCall writes the record and the child's new execution together, and only while the caller
// is going, so that a cancel finds either both or neither.
func (t turn) startCall(verdict progress.Verdict) error {
	terms, inherited := replay.ChildTerms(t.Place, verdict)
	input, err := t.callInput()
	if err != nil {
		return err
	}
	record := t.Record()
	request := runs.Request{
		Workflow: t.Step.Calls, Made: &input, By: "run " + t.Run.ID, Key: t.Run.UniqueID() + "/" + record.String(),
		Trigger: ledger.Trigger{Kind: ledger.ByCall, Run: t.Run.ID, Call: &record.Address},
	}
	before := *record
	record.Call, record.Entered, record.Changes = &ledger.Call{Run: request.ID(), Execution: 1}, true, nil
	if t.Err() != nil {
		return t.Err()
	}
	child, created, err := t.h.Runs.Start(t.ctx, request, t.whileGuarded(record)...)
	if err == nil && !created {
		err = t.replayChild(child, input, terms, inherited)
	}
	category := failure.BadRequest
	switch refusal.KindOf(err) {
	case 0:
		return err
	case refusal.NotFound:
		category = failure.NotFound
	case refusal.TooLarge:
		category = failure.TooLarge
	case refusal.Conflict: // A write of the child has lost its protection since the preview.
		category = failure.UnknownOutcome
	default:
	}
	*record = before
	cause := failure.New(category, "the call of %s: %v", t.Step.Calls, err)
	cause.InDoubt = category == failure.UnknownOutcome
	return cause
}

func (t turn) callInput() (encoded value.Encoded, err error) {
	change, keeps := t.Changes()[""], t.KeepsInput()
	if err := t.begin(keeps); err != nil {
		return encoded, err
	}
	var input any = map[string]any{}
	if keeps {
		input, err = t.Ledger.Tree(t.ctx, t.Record().Input)
	} else if t.Step.Settings != nil {
		input, err = t.eval(t.Step.Settings, expression.Plain)
	}
	if err == nil && change.Edit != nil {
		if input, _, err = t.Edit(input, nil, change); errors.Is(err, progress.ErrSecretElsewhere) {
			err = failure.New(failure.BadRequest, "%v", err)
		}
	}
	if err == nil {
		err = t.keepInput(input)
	}
	if err != nil {
		return encoded, err
	}
	return t.Ledger.Encoded(t.ctx, t.Record().Input)
}

func (t turn) replayChild(child *ledger.Run, input value.Encoded, terms ledger.Terms, inherited map[string]ledger.Change) error {
	record, number := t.Record(), child.Last().Number
	request := replay.Request{From: terms.From, AllowRepeats: terms.AllowRepeats, Inherited: inherited, Execution: number, By: "run " + t.Run.ID}
	if terms.Latest {
		request.Definition = replay.Latest
	}
	recorded, err := t.Ledger.Bytes(t.ctx, child.Input)
	if err != nil {
		return err
	}
	if !bytes.Equal(recorded, input.JSON) || child.Input.Tagged != input.Tagged {
		request.Made = &input
	}
	record.Call.Execution = number + 1
	_, err = t.h.Replay.Start(t.ctx, child.ID, request, t.whileGuarded(record)...)
	switch {
	case errors.Is(err, replay.ErrInFlight):
		return t.poll(child.Last().EndedAt, nil)
	case errors.Is(err, replay.ErrNotEnded), errors.Is(err, replay.ErrNothingToRun):
		// Someone has replayed the child itself, and its result will do.
		record.Call.Execution = number
		return t.Save(t.whileGuarded(record)...)
	case errors.Is(err, replay.ErrReplayedSince):
		return errAgain
	}
	return err
}
