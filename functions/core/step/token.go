package step

import (
	"math"
	"time"

	"github.com/reprise/reprise/functions/core/waiting"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// longestAwait bounds the wait for one token, so that even a wake that is lost costs only time.
const longestAwait = 12 * time.Hour

// awaitUntil has the machine wait for a token, at most until the given time.
func (s stepRun) awaitUntil(until time.Time) task.Reply {
	return task.Reply{Enter: 1, Seconds: max(int(math.Ceil(min(until.Sub(s.now()), longestAwait).Seconds())), 1)}
}

// await stores the task token for whoever ends the gate or the call. If that has happened already, nobody
// would answer the token, so await returns the Wake signal itself.
func (s stepRun) await(token string) error {
	record, wake := s.Record(), &task.Signal{Name: task.Wake, Message: "there is nothing left to wait for"}
	if s.Step.Service() != "" || record.WaitingFor != nil {
		return s.awaitInLine(token, wake)
	}
	if !record.Status.Open() {
		return wake
	}
	record.Token = token // On a laptop, it ends with the process in any case.
	if err := s.SaveUnsynced(record); err != nil || s.Step.Kind != workflow.Call {
		return err
	}
	child, err := s.Ledger.Run(s.ctx, record.Call.Run)
	if err == nil && !child.Status().Open() {
		return wake
	}
	return err
}

// awaitInLine leaves the token with the step's entry in its line. That write fails if the entry
// has been woken in the meantime, so no wake falls between the look and the sleep.
func (s stepRun) awaitInLine(token string, wake error) error {
	var waiter *ledger.Waiter
	if s.Record().WaitingFor != nil {
		if entry := waiting.Entry(s.Place); entry.Exists() && entry.WokenAt.IsZero() && !entry.Over {
			waiter = entry
			entry.SleepOn(token)
			if err := s.SaveUnsynced(entry); err != nil {
				return err
			}
		}
	}
	if s.Step.Service() != "" {
		if err := s.summonKeeper(waiter); err != nil {
			return err
		}
	}
	if waiter == nil {
		return wake
	}
	if s.Step.Kind != workflow.Await {
		return nil
	}
	// Whoever stores an event from now on finds the token.
	event, _, err := awaitRun{s}.nextEvent()
	if event != nil {
		return wake
	}
	return err
}

// stopWaiting gives what to write with a step that ends, if it was waiting.
func (s stepRun) stopWaiting() []ledger.Record {
	if s.Step.Service() != "" {
		return waiting.EndAsleep(s.Place)
	}
	return waiting.End(s.Place)
}
