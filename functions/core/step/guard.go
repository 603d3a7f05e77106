package step

import (
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

func stop(reason string) error { return &task.Signal{Name: task.Stop, Message: reason} }

// containers lists the parallel and foreach steps around this one, any of which can stop it.
func (s stepRun) containers() (around []progress.Place) {
	for step := s.Step; step.Parent() != nil; step = step.Parent() {
		if step.Branch() != nil && step.Parent().Kind != workflow.Switch {
			around = append(around, s.To(step.Parent()))
		}
	}
	return around
}

// guard returns a Stop signal if the Task's execution or segment is no longer the current one, or if the
// run or a container around the step has stopped.
func (s stepRun) guard() error {
	execution := s.Execution
	switch {
	case s.Run.Last().Number != execution.Number || execution.Segment != s.walk.Segment:
		return stop("the run has moved on to another execution")
	case !execution.Status.Open():
		return stop("the run has " + string(execution.Status))
	case !execution.Deadline.IsZero() && !s.now().Before(execution.Deadline):
		return stop("the run has passed its timeout")
	}
	if stopped := s.stoppedContainer(); stopped != nil {
		return stop(stopped.Path + " has stopped")
	}
	return nil
}

func (s stepRun) stoppedContainer() *ledger.Step {
	for _, container := range s.containers() {
		if record := container.Record(); record.Cause != nil || record.Status != ledger.Running || record.Execution != s.Execution.Number {
			return record
		}
	}
	return nil
}

// guarded is the records that guard reads.
func (s stepRun) guarded() []ledger.Record {
	records := []ledger.Record{s.Run}
	for _, container := range s.containers() {
		records = append(records, container.Record())
	}
	return records
}

// recheck is guard on what the ledger holds now.
func (s stepRun) recheck() error {
	current, err := s.Ledger.Current(s.ctx, s.guarded()...)
	if err != nil {
		return err
	}
	if !current {
		if s, err = s.reopen(); s.Err() != nil {
			return s.Err()
		} else if err != nil {
			return err
		}
	}
	return s.guard()
}

// whileGuarded adds to the writes the condition that the run and the containers are unchanged. Without it,
// a cancel could miss a gate that opens or a called run that starts.
func (s stepRun) whileGuarded(writes ...ledger.Record) []ledger.Record {
	for _, record := range s.guarded() {
		if record != writes[0] {
			writes = append(writes, ledger.Unchanged(record))
		}
	}
	return writes
}

func (s stepRun) now() time.Time { return s.h.Clock.Now() }

// longestSleep is what the handler waits out itself: small jitter, and the part of a second that
// Step Functions drops from a Wait. Three more transitions would cost more.
const longestSleep = retry.MaxSmallJitter + 500*time.Millisecond

// pause has the Task start over at the given time.
func (s stepRun) pause(until time.Time) error {
	if deadline := s.Execution.Deadline; !deadline.IsZero() && deadline.Before(until) {
		until = deadline
	}
	left := until.Sub(s.now())
	if left > longestSleep {
		return task.WaitUntil(until)
	}
	if err := s.h.Clock.Sleep(s.ctx, left); err != nil {
		return err
	}
	return errAgain
}

// poll pauses for someone else's work, for longer the longer it has taken, and at most until
// their lease, if given, runs out.
func (s stepRun) poll(since time.Time, lease *ledger.Lease) error {
	now := s.now()
	until := now.Add(min(max(now.Sub(since)/3, 100*time.Millisecond), 5*time.Minute))
	if lease != nil && lease.Until.Before(until) {
		until = lease.Until
	}
	return s.pause(until)
}
