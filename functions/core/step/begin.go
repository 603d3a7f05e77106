package step

import (
	"errors"
	"fmt"
	"slices"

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

// begin starts the step in this execution, and evaluates its `if`. With goesOn, the step keeps its
// recorded input or branch, and `if` is not evaluated again.
func (s stepRun) begin(goesOn bool) error {
	if s.beginRecord(goesOn); goesOn || s.Step.If == nil {
		return nil
	}
	holds, err := s.condition(s.Step.If)
	if err == nil && !holds {
		return errSkipped
	}
	return err
}

// beginRecord resets the record for this execution, without saving it. The attempts, the effect and the
// log of earlier executions stay.
func (s stepRun) beginRecord(goesOn bool) {
	record := s.Record()
	if record.Status == ledger.Succeeded || record.Status == ledger.Skipped || record.Handling.Absorbed {
		// A later replay may reuse the record without writing it, so only the run can tell that this Task is too late.
		s.RequireUnchanged(s.Run)
	}
	if record.Lease != nil {
		_ = record.Crash(s.Step, s.now()) // The error is recorded on the attempt.
	}
	if used := record.Effect.UsedKey(); used.Key != "" && !slices.Contains(record.LeftKeys, used) {
		record.LeftKeys = append(record.LeftKeys, used)
	}
	record.Effect.Request = s.SentRequest() // Taken now, since the input that it comes from may be replaced.
	next := ledger.Step{
		Stored: record.Stored, Run: record.Run, Address: record.Address, Path: s.Path(), Kind: s.Step.Kind,
		Status: ledger.Running, Execution: s.Execution.Number, Changed: s.Execution.Number, StartedAt: s.now(),
		Lines: record.Lines, ReplayState: record.ReplayState,
		ActionState:    ledger.ActionState{Attempts: record.Attempts, Effect: record.Effect, Undone: record.Undone, LeftKeys: record.LeftKeys},
		ContainerState: ledger.ContainerState{Loop: record.Loop, Call: record.Call},
		WaitState:      ledger.WaitState{Had: record.Had},
	}
	if s.OnlyRenews() {
		next.Changed = record.Changed
	}
	if goesOn {
		next.Input, next.Deferred, next.Case, next.Entered = record.Input, record.Deferred, record.Case, record.Entered
	}
	*record = next
}

// enter is begin for a container, unless this execution has begun it already.
func (s stepRun) enter(verdict progress.Verdict) error {
	if verdict == progress.Resume {
		return nil
	}
	return s.begin(verdict == progress.Reenter)
}

func (s stepRun) eval(value *expression.Value, style expression.Style) (any, error) {
	return s.h.Variables.Eval(s.ctx, variables.At(s.Place), value, style)
}

func (s stepRun) condition(value *expression.Value) (bool, error) {
	return s.conditionAt(variables.At(s.Place), "if", value)
}

func (s stepRun) conditionAt(site variables.Site, setting string, value *expression.Value) (bool, error) {
	result, err := s.h.Variables.Eval(s.ctx, site, value, expression.Plain)
	holds, isBool := result.(bool)
	if err == nil && !isBool {
		err = failure.New(failure.Expression, "`%s` must be true or false, but %v is %s", setting, value.Source(), describe(result))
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
func (s stepRun) keep(what string, value any, limit int) (ledger.Value, error) {
	encoded, err := variables.Encode(what, value, limit)
	if err != nil {
		return ledger.Value{}, err
	}
	return s.Ledger.KeepEncoded(s.ctx, s.Run.ID, encoded)
}

// keepOutput is keep for a value that an expression made, which may be of any depth.
func (s stepRun) keepOutput(value any) (ledger.Value, error) {
	encoded, err := variables.Encode("the output", value, limits.OutputBytes)
	if err != nil {
		return ledger.Value{}, err
	}
	if err := jsonvalue.CheckDepth(encoded.JSON); err != nil {
		return ledger.Value{}, failure.New(failure.TooLarge, "the output's %v", err)
	}
	return s.Ledger.KeepEncoded(s.ctx, s.Run.ID, encoded)
}

func (s stepRun) keepInput(value any) (err error) {
	s.Record().Input, err = s.keep("the input", value, limits.GatheredBytes)
	return err
}

// succeed ends the step with its output. The write is not synced to disk: the next claim, or the end of
// the run, syncs it.
func (s stepRun) succeed(output ledger.Value, with ...ledger.Record) error {
	record := s.Record()
	record.Output, with = output, append(with, s.stopWaiting()...)
	record.End(ledger.Succeeded, s.now())
	return s.SaveUnsynced(append(with, record)...)
}
