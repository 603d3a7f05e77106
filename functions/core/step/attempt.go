package step

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/services"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

const (
	// leaseMargin is how much longer than its timeout an attempt is taken to be in flight.
	leaseMargin = 30 * time.Second
	// recordTries is how often the result of an attempt is offered to a store that is in trouble.
	// Giving up turns a known result into a doubt.
	recordTries = 7
)

// attempt claims an attempt by putting it on record, checks that the run is still going, sends the
// request, and records the result, in that order.
func (a *actionRun) attempt() error {
	request, failed, err := a.request()
	if errors.Is(err, errChanged) && a.Execution.Terms.AllowRepeats {
		a.takeNewKey()
		request, failed, err = a.request()
	}
	if errors.Is(err, errChanged) {
		return a.fail(a.holdChanged())
	} else if fault := variables.Fault(err, ""); fault != nil {
		return a.fail(fault)
	} else if err != nil {
		return err
	}
	record, now := a.record, a.now()
	since := record.Effect.Since
	if since.IsZero() {
		record.Effect.Since = now
	}
	lease := a.Ledger.Lease(now.Add(request.Timeout + leaseMargin))
	record.Lease, record.NotBefore, record.Admission, record.Effect.Request = lease, time.Time{}, nil, ""
	record.AddAttempt(ledger.Attempt{Number: request.Attempt, Execution: a.Execution.Number, StartedAt: now, Probe: a.probing})
	if err = a.Save(append(a.holdBusinessKey(lease.Until), record)...); errors.Is(err, table.ErrConflict) {
		return err
	}
	if err == nil {
		err = a.recheck()
	}
	if err == nil && a.now().Add(request.Timeout).After(lease.Until) {
		err = errAgain // The attempt could outlast its lease.
	}
	if err != nil {
		// Also if the claim reported an error: it may have landed, and would end as a doubt.
		if stuck := a.underLease(lease, true, func(b *actionRun) error { return b.withdraw(since) }); stuck != nil && !errors.Is(stuck, errAgain) {
			a.h.Log.WarnContext(a.ctx, "an attempt that was never sent stays on record", "run", a.Run.ID, "step", record.Path, "error", stuck)
		}
		return err
	}
	var output value.Encoded
	wentDown := false
	a.busy = true
	if failed == nil {
		output, failed = a.send(a.Step.Kind, request)
		wentDown = a.report(now, failed)
	}
	a.logAttempt(request, failed)
	err = a.underLease(lease, false, func(b *actionRun) error { return b.conclude(output, failed) })
	if _, isSignal := errors.AsType[*task.Signal](err); wentDown && (isSignal || errors.Is(err, errAgain)) {
		return parked(a.Step.Service()) // Only the flow function can start a keeper. The record then leads on from here.
	}
	return err
}

// underLease calls write to end an attempt. After a conflict or a store error it reads the record again
// and retries, for as long as the lease on record is this one. stale has it read before the first try too.
func (a *actionRun) underLease(lease *ledger.Lease, stale bool, write func(*actionRun) error) (err error) {
	for try := 0; ; try++ {
		b := a
		if err = nil; stale || try > 0 {
			var s stepRun
			s, err = a.reopen()
			b = &actionRun{stepRun: s, record: s.Record()}
			b.rejoinBusinessKey()
			if s.Err() != nil {
				err = s.Err()
			} else if err == nil && (b.record.Lease == nil || b.record.Lease.Owner != lease.Owner) {
				return errAgain
			}
		}
		if err == nil {
			if err = write(b); err == nil && b != a {
				return errAgain // What the call has in hand lacks this write.
			}
		}
		if errors.Is(err, table.ErrUnavailable) && try < recordTries {
			err = a.h.Clock.Sleep(a.ctx, 100*time.Millisecond<<try)
		} else if !errors.Is(err, table.ErrConflict) || errors.Is(err, errAgain) {
			return err
		} else {
			err = a.ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}

// withdraw takes back an attempt that was never sent.
func (a *actionRun) withdraw(since time.Time) error {
	record := a.record
	record.Attempts, record.Lease, record.Effect.Since = slices.Clip(record.Attempts[:len(record.Attempts)-1]), nil, since
	return a.Save(append(a.holdBusinessKey(time.Time{}), record)...)
}

// send makes the request, and returns the output with its secrets sealed.
func (a *actionRun) send(kind workflow.Kind, request action.Request) (output value.Encoded, failed *action.Failure) {
	node := a.h.Nodes[kind]
	if node == nil {
		return output, &action.Failure{Category: failure.BadRequest, Message: "this build has no " + string(kind) + " node", Refused: true}
	}
	ctx, cancel := context.WithTimeout(a.ctx, request.Timeout)
	defer cancel()
	answer, failed := node.Attempt(ctx, request)
	if failed != nil {
		masked := *failed
		masked.Message = shorten(a.redactor.Text(failed.Message))
		return output, &masked
	}
	output, err := a.sealOutput(answer)
	if err != nil {
		fault := cmp.Or(variables.Fault(err, ""), failure.New(failure.Failed, "the output cannot be kept: %v", err))
		return output, &action.Failure{Category: fault.Category, Message: a.redactor.Text(fault.Message), Applied: true}
	}
	return output, nil
}

func (a *actionRun) logAttempt(request action.Request, failed *action.Failure) {
	if !a.h.Log.Enabled(a.ctx, slog.LevelInfo) {
		return
	}
	fields := []any{"run", request.Run, "workflow", request.Workflow, "step", request.Path, "attempt", request.Attempt}
	if failed == nil {
		a.h.Log.InfoContext(a.ctx, "attempt succeeded", fields...)
	} else {
		a.h.Log.InfoContext(a.ctx, "attempt failed", append(fields, "category", failed.Category, "error", failed.Message)...)
	}
}

// conclude records the result of the attempt in flight.
func (a *actionRun) conclude(output value.Encoded, failed *action.Failure) error {
	record := a.record
	if failed == nil {
		kept, err := a.store(output)
		if err != nil {
			return err
		}
		record.EndAttempt(nil, a.now())
		return a.succeed(kept)
	}
	cause := &failure.Error{
		Step: record.Path, Category: failed.Category, Message: failed.Message, Status: failed.Status,
		InDoubt: record.IsWrite() && !failed.Refused,
	}
	if !failed.Refused {
		record.Effect.AddDoubt(a.Step, cause)
	}
	record.EndAttempt(cause, a.now())
	return a.afterFailure(cause, failed)
}

// afterFailure ends the step, or sets the time of its next attempt or its check.
func (a *actionRun) afterFailure(cause *failure.Error, failed *action.Failure) error {
	record, policy, now := a.record, a.Step.Action.Retry, a.now()
	toCheck := record.Effect.IsHeld()
	switch {
	case record.Attempts[len(record.Attempts)-1].Probe && !toCheck && (cause.Category == failure.Crash || services.IsOutage(failed)):
		return cmp.Or(a.Save(append(a.holdBusinessKey(time.Time{}), record)...), parked(a.Step.Service()))
	case toCheck && (a.Step.Action.Idempotency.Check == nil || failed.Applied):
		held := progress.Hold(record, "it is not known whether the request was applied ("+string(cause.Category)+"): "+cause.Message)
		held.Status = cause.Status
		return a.fail(held)
	case !toCheck && (failed.Applied || !a.mayRetry(cause)):
		return a.fail(cause)
	}
	made, asked := max(record.AttemptsIn(a.Execution.Number), 1), min(failed.RetryAfter, limits.RetryAfter)
	due := now.Add(max(policy.Jittered(made, a.draw()), asked))
	var signal error = &task.Signal{Name: task.Retry, Message: summary(cause)}
	record.NotBefore = due
	if full := policy.Jitter == retry.JitterFull; toCheck || a.Step.Service() != "" || asked > policy.Backoff(made) || full && asked > 0 {
		signal = errAgain // The machine's Retry would wait the wrong time; act starts over and pauses until NotBefore.
	} else if full {
		record.NotBefore, due = time.Time{}, now.Add(policy.Backoff(made)) // The machine's Retry picks the random wait.
	}
	if !toCheck {
		record.Attempts[len(record.Attempts)-1].RetryAt = due
	}
	record.Unwaited = a.ahead && !errors.Is(signal, errAgain)
	if err := a.Save(append(a.holdBusinessKey(due.Add(leaseMargin)), record)...); err != nil {
		return err
	}
	if !toCheck {
		a.h.Metrics.Count(metrics.Retries, a.Plan.Name)
	}
	return signal
}

// startBackOff asks for the wait after an attempt that was made while running ahead. Only the step's
// own Task has the Retry that does it, and that must count every attempt to make the later waits right.
func (a *actionRun) startBackOff() error {
	last := a.record.Attempts[len(a.record.Attempts)-1]
	retry := &task.Signal{Name: task.Retry, Message: summary(last.Error)}
	if a.ahead {
		return retry
	}
	a.record.Unwaited = false
	// After a restart, much of the wait may be over.
	if err := a.SaveUnsynced(a.record); err != nil || a.now().Sub(last.EndedAt) > last.RetryAt.Sub(last.EndedAt)/2 {
		return cmp.Or(err, errAgain)
	}
	return retry
}

func (a *actionRun) mayRetry(cause *failure.Error) bool {
	policy := a.Step.Action.Retry
	return a.record.AttemptsIn(a.Execution.Number) < policy.Attempts && policy.When.Matches(cause)
}

// draw gives a number from 0 to 1 for jitter. It is a hash and not random, so that a simulated run repeats
// exactly.
func (a *actionRun) draw() float64 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(ledger.Derive(a.record.HolderName(), strconv.Itoa(len(a.record.Attempts))))) // A hash never fails.
	return float64(hash.Sum32()) / (1 << 32)
}
