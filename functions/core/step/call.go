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
func (s stepRun) call(verdict progress.Verdict) (task.Reply, error) {
	if verdict != progress.Resume {
		if err := s.startCall(verdict); err != nil {
			return task.Reply{}, err
		}
	}
	record := s.Record()
	child, report, err := s.h.Settle.Settled(s.ctx, record.Call.Run)
	switch {
	case err != nil:
		return task.Reply{}, err
	case child.Status().Open():
		return s.awaitUntil(s.now().Add(longestAwait)), nil
	case report.Busy(): // No edge may be taken while a write of the child could still land.
		return task.Reply{}, s.poll(report.BusySince, nil)
	}
	execution := child.Last()
	record.Call.Execution, record.Call.Incomplete = execution.Number, execution.Incomplete
	switch execution.Status {
	case ledger.Succeeded:
		output, err := s.Ledger.Copy(s.ctx, s.Run.ID, child.Output)
		if err != nil {
			return task.Reply{}, err
		}
		return task.Reply{}, s.succeed(output)
	case ledger.Failed:
		cause := *execution.Error
		cause.InDoubt = cause.InDoubt || execution.InDoubt || s.HoldsDoubt()
		if cause.Step != "" {
			cause.Message = "step " + cause.Step + " of " + child.Workflow + ": " + cause.Message
		}
		return task.Reply{}, &cause
	default:
		cause := failure.New(failure.Failed, "the called run %s was cancelled by %s", child.ID, execution.CancelledBy)
		cause.InDoubt = execution.InDoubt || s.HoldsDoubt()
		return task.Reply{}, cause
	}
}

// startCall writes the record and the child's new execution together, and only while the caller
// is going, so that a cancel finds either both or neither.
func (s stepRun) startCall(verdict progress.Verdict) error {
	terms, inherited := replay.ChildTerms(s.Place, verdict)
	input, err := s.callInput()
	if err != nil {
		return err
	}
	record := s.Record()
	request := runs.Request{
		Workflow: s.Step.Calls, Made: &input, By: "run " + s.Run.ID, Key: s.Run.UniqueID() + "/" + record.String(),
		Trigger: ledger.Trigger{Kind: ledger.ByCall, Run: s.Run.ID, Call: &record.Address},
	}
	before := *record
	record.Call, record.Entered, record.Changes = &ledger.Call{Run: request.ID(), Execution: 1}, true, nil
	if s.Err() != nil {
		return s.Err()
	}
	child, created, err := s.h.Runs.Start(s.ctx, request, s.whileGuarded(record)...)
	if err == nil && !created {
		err = s.replayChild(child, input, terms, inherited)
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
	cause := failure.New(category, "the call of %s: %v", s.Step.Calls, err)
	cause.InDoubt = category == failure.UnknownOutcome
	return cause
}

func (s stepRun) callInput() (encoded value.Encoded, err error) {
	change, keeps := s.Changes()[""], s.KeepsInput()
	if err := s.begin(keeps); err != nil {
		return encoded, err
	}
	var input any = map[string]any{}
	if keeps {
		input, err = s.Ledger.Tree(s.ctx, s.Record().Input)
	} else if s.Step.Settings != nil {
		input, err = s.eval(s.Step.Settings, expression.Plain)
	}
	if err == nil && change.Edit != nil {
		if input, _, err = s.Edit(input, nil, change); errors.Is(err, progress.ErrSecretElsewhere) {
			err = failure.New(failure.BadRequest, "%v", err)
		}
	}
	if err == nil {
		err = s.keepInput(input)
	}
	if err != nil {
		return encoded, err
	}
	return s.Ledger.Encoded(s.ctx, s.Record().Input)
}

func (s stepRun) replayChild(child *ledger.Run, input value.Encoded, terms ledger.Terms, inherited map[string]ledger.Change) error {
	record, number := s.Record(), child.Last().Number
	request := replay.Request{From: terms.From, AllowRepeats: terms.AllowRepeats, Inherited: inherited, Execution: number, By: "run " + s.Run.ID}
	if terms.Latest {
		request.Definition = replay.Latest
	}
	recorded, err := s.Ledger.Bytes(s.ctx, child.Input)
	if err != nil {
		return err
	}
	if !bytes.Equal(recorded, input.JSON) || child.Input.Tagged != input.Tagged {
		request.Made = &input
	}
	record.Call.Execution = number + 1
	_, err = s.h.Replay.Start(s.ctx, child.ID, request, s.whileGuarded(record)...)
	switch {
	case errors.Is(err, replay.ErrInFlight):
		return s.poll(child.Last().EndedAt, nil)
	case errors.Is(err, replay.ErrNotEnded), errors.Is(err, replay.ErrNothingToRun):
		// Someone has replayed the child itself, and its result will do.
		record.Call.Execution = number
		return s.Save(s.whileGuarded(record)...)
	case errors.Is(err, replay.ErrReplayedSince):
		return errAgain
	}
	return err
}
