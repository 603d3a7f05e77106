// Package deadletter is the `dead_letter` node.
package deadletter

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/value"
)

// longestReason counts characters. A reason is shown in lists; what is long belongs in `data`.
const longestReason = 4000

// Node files its letters in the ledger.
type Node struct {
	Ledger  *ledger.Ledger
	Metrics metrics.Recorder
}

// Attempt implements action.Node. The letter's name follows from the step's key, so that a retry
// files no second one.
func (n Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	reason, badReason := fields.Text("reason")
	data, badData := value.Encode(value.Masked(fields["data"]))
	if err := errors.Join(badReason, badData); err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	if request.Redact != nil {
		reason = request.Redact(reason)
	}
	letter, err := n.address(ctx, request)
	if err == nil {
		letter.Reason = fmt.Sprintf("%.*s", longestReason, reason)
		letter.Data, err = n.Ledger.KeepEncoded(ctx, letter.Run, data)
	}
	if err == nil {
		err = n.Ledger.File(ctx, letter, n.Metrics)
	}
	if err == nil && letter.Source == ledger.FromHandler {
		err = n.closeIfMended(ctx, letter.Run, letter.ID())
	}
	if err != nil {
		return nil, &action.Failure{Category: failure.Unavailable, Message: "file the dead letter: " + err.Error()}
	}
	return map[string]any{"id": letter.ID()}, nil
}

// address begins the letter. That of a handler, or of a run that a handler called, goes to the run
// that failed, and is about that failure.
func (n Node) address(ctx context.Context, request action.Request) (*ledger.Letter, error) {
	run, err := n.Ledger.Run(ctx, request.Run)
	if err != nil {
		return nil, err
	}
	letter := ledger.NodeLetter(run.ID, request.Key)
	letter.Round, letter.Workflow, letter.Source = run.Last().Number, run.Workflow, ledger.FromNode
	letter.Step, letter.Error = request.Path, request.Cause
	address := ledger.ScopeOf(request.Step, request.Slots).Of(request.Step)
	if request.Step.PathOwner() != nil {
		letter.Origin = &address
	}
	// Each failure starts a handler's run of its own, so the step's key would double the letter.
	place := address.String()
	for run.Trigger.Kind == ledger.ByCall {
		place = run.Trigger.Call.String() + "/" + place
		run = &ledger.Run{ID: run.Trigger.Run}
		if err := n.Ledger.Load(ctx, run); err != nil {
			return nil, err
		}
	}
	if run.Trigger.Kind != ledger.ByError {
		return letter, nil
	}
	failed := &ledger.Run{ID: run.Trigger.Run}
	if err := n.Ledger.Load(ctx, failed); err != nil || !failed.Exists() {
		return letter, err
	}
	letter = ledger.LetterOf(failed.ID, "handler", run.Workflow, place)
	letter.Round, letter.HandlerRound, letter.Workflow, letter.Source = run.Trigger.Execution, run.Last().Number, failed.Workflow, ledger.FromHandler
	letter.Error = failed.Executions[run.Trigger.Execution-1].Error
	letter.Step = letter.Error.Step
	return letter, nil
}

// closeIfMended closes the letter of a handler that a replay has overtaken. It looks after the
// letter is filed, so that either it or the end of that replay sees the other.
func (n Node) closeIfMended(ctx context.Context, runID, letterID string) error {
	run, err := n.Ledger.Run(ctx, runID)
	if err != nil || run.Status() != ledger.Succeeded {
		return err
	}
	return n.Ledger.Dismiss(ctx, letterID, ledger.ClosedByReplay)
}
