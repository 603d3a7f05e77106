package step

import (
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

// callRun is a stepRun whose step is a call.
type callRun struct{ stepRun }

// advance starts or replays its one child run, then takes the child's result as its own.
func (c callRun) advance(verdict progress.Verdict) (task.Reply, error) {
	if verdict != progress.Resume {
		if err := c.startCall(verdict); err != nil {
			return task.Reply{}, err
		}
	}
	record := c.Record()
	child, report, err := c.h.Settle.Settled(c.ctx, record.Call.Run)
	switch {
	case err != nil:
		return task.Reply{}, err
	case child.Status() == ledger.Queued:
		return c.awaitUntil(c.now().Add(longestAwait)), c.refuseDeadlock(child)
	case child.Status().Open():
		return c.awaitUntil(c.now().Add(longestAwait)), nil
	case report.Busy(): // No edge may be taken while a write of the child could still land.
		return task.Reply{}, c.poll(report.BusySince, nil)
	}
	execution := child.Last()
	record.Call.Execution, record.Call.Incomplete = execution.Number, execution.Incomplete
	switch execution.Status {
	case ledger.Succeeded:
		output, err := c.Ledger.Copy(c.ctx, c.Run.ID, child.Output)
		if err != nil {
			return task.Reply{}, err
		}
		return task.Reply{}, c.succeed(output)
	case ledger.Failed:
		cause := *execution.Error
		cause.InDoubt = cause.InDoubt || execution.InDoubt || c.HoldsDoubt()
		if cause.Step != "" {
			cause.Message = "step " + cause.Step + " of " + child.Workflow + ": " + cause.Message
		}
		return task.Reply{}, &cause
	default:
		cause := failure.New(failure.Failed, "the called run %s was cancelled by %s", child.ID, execution.CancelledBy)
		cause.InDoubt = execution.InDoubt || c.HoldsDoubt()
		return task.Reply{}, cause
	}
}

// startCall writes the record and the child's new execution together, and only while the caller
// is going, so that a cancel finds either both or neither.
func (c callRun) startCall(verdict progress.Verdict) error {
	terms, inherited := replay.ChildTerms(c.Place, verdict)
	input, err := c.callInput()
	if err != nil {
		return err
	}
	record := c.Record()
	request := runs.Request{
		Workflow: c.Step.Calls, Made: &input, By: "run " + c.Run.ID, Key: c.Run.UniqueID() + "/" + record.String(),
		Trigger: ledger.Trigger{Kind: ledger.ByCall, Run: c.Run.ID, Call: &record.Address},
		Labels:  c.Run.Labels, Trace: c.Run.TraceWithin(c.Execution, record.Address, 0),
	}
	before := *record
	record.Call, record.Entered, record.Changes = record.Call.Then(request.ID()), true, nil
	if c.Err() != nil {
		return c.Err()
	}
	child, created, err := c.h.Runs.Start(c.ctx, request, c.whileGuarded(record)...)
	if err == nil && !created {
		err = c.replayChild(child, input, terms, inherited)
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
	cause := failure.New(category, "the call of %s: %v", c.Step.Calls, err)
	cause.InDoubt = category == failure.UnknownOutcome
	return cause
}

func (c callRun) callInput() (encoded value.Encoded, err error) {
	change, keeps := c.Changes()[""], c.KeepsInput()
	if err := c.begin(keeps); err != nil {
		return encoded, err
	}
	var input any = map[string]any{}
	if keeps {
		input, err = c.Ledger.Tree(c.ctx, c.Record().Input)
	} else if c.Step.Settings != nil {
		input, err = c.eval(c.Step.Settings, expression.Plain)
	}
	if err == nil && change.Edit != nil {
		if input, _, err = c.Edit(input, nil, change); errors.Is(err, progress.ErrSecretElsewhere) {
			err = failure.New(failure.BadRequest, "%v", err)
		}
	}
	if err == nil {
		err = c.keepInput(input)
	}
	if err != nil {
		return encoded, err
	}
	return c.Ledger.Encoded(c.ctx, c.Record().Input)
}

func (c callRun) replayChild(child *ledger.Run, input value.Encoded, terms ledger.Terms, inherited map[string]ledger.Change) error {
	record, number := c.Record(), child.Last().Number
	request := replay.Request{
		From: terms.From, AllowRepeats: terms.AllowRepeats, SpareDismissed: terms.SpareDismissed, Inherited: inherited, Execution: number, By: "run " + c.Run.ID,
	}
	if terms.Latest {
		request.Definition = replay.Latest
	}
	differs, err := c.Ledger.Differs(c.ctx, child.Input, input)
	if err != nil {
		return err
	}
	if differs {
		request.Made = &input
	}
	record.Call.Execution = number + 1
	_, err = c.h.Replay.Start(c.ctx, child.ID, request, c.whileGuarded(record)...)
	switch {
	case errors.Is(err, replay.ErrInFlight):
		return c.poll(child.Last().EndedAt, nil)
	case errors.Is(err, replay.ErrNotEnded), errors.Is(err, replay.ErrNothingToRun), errors.Is(err, replay.ErrDismissed):
		// Someone has replayed the child itself, or dismissed it, and its result will do.
		record.Call.Execution = number
		return c.Save(c.whileGuarded(record)...)
	case errors.Is(err, replay.ErrReplayedSince):
		return errAgain
	}
	return err
}

// refuseDeadlock cancels a child whose turn can never come, which fails the call.
func (c callRun) refuseDeadlock(child *ledger.Run) error {
	if stuck, err := c.h.Runs.Deadlocked(c.ctx, child); err != nil || !stuck {
		return err
	}
	_, err := c.h.Settle.Cancel(c.ctx, child.ID, "Reprise, since the runs that hold the places of its `concurrency` wait for it")
	if err != nil && refusal.KindOf(err) == 0 {
		return err
	}
	return errAgain
}
