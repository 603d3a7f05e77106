package step

import (
	"errors"
	"fmt"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

// errSkipped ends a step whose `if` is false.
var errSkipped = errors.New("skipped")

// begin takes the record, and evaluates `if` unless the step goes on with what it had.
func (t turn) begin(goesOn bool) error {
	if t.claimRecord(goesOn); goesOn || t.Step.If == nil {
		return nil
	}
	holds, err := t.condition(t.Step.If)
	if err == nil && !holds {
		return errSkipped
	}
	return err
}

// claimRecord gives the record to this execution, in memory. What tells of earlier ones stays.
func (t turn) claimRecord(goesOn bool) {
	record := t.Record()
	if record.Lease != nil {
		_ = record.Crash(t.Step, t.now()) // The attempt holds it.
	}
	record.Effect.Request = t.SentRequest() // The input may be about to go.
	next := ledger.Step{
		Stored: record.Stored, Run: record.Run, Address: record.Address, Path: t.Path(), Kind: t.Step.Kind,
		Status: ledger.Running, Execution: t.Execution.Number, Changed: t.Execution.Number, StartedAt: t.now(),
		Attempts: record.Attempts, Lines: record.Lines, Effect: record.Effect, Undone: record.Undone,
		Changes: record.Changes, AmendedIn: record.AmendedIn, Loop: record.Loop, Call: record.Call,
	}
	if t.OnlyRenews() {
		next.Changed = record.Changed
	}
	if goesOn {
		next.Input, next.Deferred, next.Case, next.Entered = record.Input, record.Deferred, record.Case, record.Entered
	}
	*record = next
}

// enter is begin for a container, unless this execution has begun it already.
func (t turn) enter(verdict progress.Verdict) error {
	if verdict == progress.Resume {
		return nil
	}
	return t.begin(verdict == progress.Reenter)
}

func (t turn) eval(value *expression.Value, style expression.Style) (any, error) {
	return t.h.Variables.Eval(t.ctx, variables.At(t.Place), value, style)
}

func (t turn) condition(value *expression.Value) (bool, error) {
	result, err := t.eval(value, expression.Plain)
	holds, isBool := result.(bool)
	if err == nil && !isBool {
		err = failure.New(failure.Expression, "`if` must be true or false, but %v is %s", value.Source(), describe(result))
	}
	return holds, err
}

// describe names a value's type, and shows it if it is short.
func describe(tree any) string {
	switch node := tree.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("the text %.60q", node)
	case *value.File:
		return "a file"
	case *value.Secret:
		return "a value that holds a secret"
	default:
		return fmt.Sprintf("%.60v", fmt.Sprint(node))
	}
}

// keep stores a value for the record.
func (t turn) keep(what string, value any, limit int) (ledger.Value, error) {
	encoded, err := variables.Encode(what, value, limit)
	if err != nil {
		return ledger.Value{}, err
	}
	return t.Ledger.KeepEncoded(t.ctx, t.Run.ID, encoded)
}

// keepOutput is keep for a value that an expression made, which may be of any depth.
func (t turn) keepOutput(value any) (ledger.Value, error) {
	encoded, err := variables.Encode("the output", value, limits.OutputBytes)
	if err != nil {
		return ledger.Value{}, err
	}
	if err := jsonvalue.CheckDepth(encoded.JSON); err != nil {
		return ledger.Value{}, failure.New(failure.TooLarge, "the output's %v", err)
	}
	return t.Ledger.KeepEncoded(t.ctx, t.Run.ID, encoded)
}

func (t turn) keepInput(value any) (err error) {
	t.Record().Input, err = t.keep("the input", value, limits.GatheredBytes)
	return err
}

// succeed waits for no disk: the next claim does, or the end of the run.
func (t turn) succeed(output ledger.Value, with ...ledger.Record) error {
	record := t.Record()
	record.Output = output
	record.End(ledger.Succeeded, t.now())
	return t.SaveUnsynced(append(with, record)...)
}
