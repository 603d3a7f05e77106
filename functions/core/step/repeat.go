package step

import (
	"cmp"
	"fmt"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
)

// repeatRun is a stepRun whose step is a repeat. Rounds stay in the loop's batch until they fill a
// page, so that a round costs the same however many came before it.
type repeatRun struct{ loopRun }

// advance looks at the round that has just run, and starts the next or ends the repeat.
func (r repeatRun) advance(verdict progress.Verdict) (task.Reply, error) {
	if err := r.enter(verdict); err != nil {
		return task.Reply{}, err
	}
	record := r.Record()
	if verdict == progress.Start {
		slots := cmp.Or(record.Loop, &ledger.Loop{}).Slots
		placed, err := r.placeItems(slots)
		if err != nil {
			return task.Reply{}, err
		}
		record.Loop, record.Entered = &ledger.Loop{Listing: r.Execution.Number, Slots: slots, Rounds: &ledger.Rounds{}, Placed: placed}, true
	}
	loop := record.Loop
	if verdict != progress.Resume {
		loop.Rounds.Limit, loop.Rounds.Judged = loop.Succeeded+r.Step.Repeat.Max, false
	}
	round, err := r.unfinishedRound()
	if err == nil && record.Cause == nil && round == loop.Total && round > 0 {
		err = r.judge(verdict)
	}
	switch {
	case err != nil:
		return task.Reply{}, err
	case record.Cause != nil:
		return task.Reply{}, r.failContainer()
	case round < loop.Total || !loop.Rounds.Done:
		return r.runRound(round, verdict)
	}
	if err := r.count(); err != nil {
		return task.Reply{}, err
	}
	loop.Outdated = nil
	return task.Reply{}, r.succeed(r.Ledger.OutputOf(record))
}

// unfinishedRound gives the round that a restart has cut short, or else the next in which a replay
// has work, or else the number of a new one. A round that has failed becomes the Cause.
func (r repeatRun) unfinishedRound() (int, error) {
	record := r.Record()
	loop := record.Loop
	if spans := len(loop.Batch); spans > 0 {
		round := loop.Batch[spans-1][1] - 1
		r.ReadItems(record.Address, []int{round})
		if outcome := r.Follow(r.Step.Body(), record.Item(round)); outcome.Status != ledger.Succeeded {
			record.Cause = cmp.Or(record.Cause, outcome.Error)
			return round, nil
		}
	}
	left, err := r.unfinished()
	if err != nil || len(left) == 0 {
		loop.Next = loop.Total
		return loop.Total, err
	}
	return left[0], nil
}

// judge evaluates `until` for the last round. Unless that holds, it waits for the time of the next.
func (r repeatRun) judge(verdict progress.Verdict) error {
	record, settings := r.Record(), r.Step.Repeat
	loop, rounds := record.Loop, record.Loop.Rounds
	justJudged := !rounds.Done && !rounds.Judged
	if justJudged {
		site := variables.At(r.Place)
		site.Scope = record.Item(loop.Total - 1)
		holds, err := r.conditionAt(site, "until", settings.Until)
		if record.Cause = variables.Fault(err, record.Path); record.Cause != nil {
			return nil
		} else if err != nil {
			return err
		}
		if rounds.Done, rounds.Judged = holds, true; rounds.NextAt.IsZero() {
			rounds.NextAt = r.now().Add(settings.Every)
		}
	}
	switch {
	case rounds.Done:
	case loop.Total >= rounds.Limit:
		record.Cause = &failure.Error{Step: record.Path, Category: failure.Failed, Message: fmt.Sprintf(
			"`until` has not held within the `max` of %d rounds; a replay goes on for %[1]d more", settings.Max)}
	case r.now().Before(rounds.NextAt):
		if justJudged {
			if err := r.save(verdict); err != nil {
				return err
			}
		}
		return r.pause(rounds.NextAt)
	}
	return nil
}

// runRound hands one round to the machine.
func (r repeatRun) runRound(round int, verdict progress.Verdict) (task.Reply, error) {
	record := r.Record()
	loop := record.Loop
	if len(loop.Batch) > 0 && loop.Batch[0][0]/ledger.PageSize != round/ledger.PageSize {
		if err := r.count(); err != nil {
			return task.Reply{}, err
		}
	}
	if _, err := r.reserve(1, 1, task.BatchEvents); err != nil {
		return task.Reply{}, err
	}
	loop.Outdated = r.OutdatedAt(round)
	if round == loop.Total-1 { // What `until` reads may change.
		loop.Rounds.Done, loop.Rounds.Judged = false, false
	}
	if round == loop.Total {
		loop.Total, loop.Slots, loop.Rounds = round+1, max(loop.Slots, round+1), &ledger.Rounds{Limit: loop.Rounds.Limit}
	}
	if round >= loop.Next {
		loop.Batch.Add(round)
	}
	loop.Next, loop.Walk = round+1, engine.Name(r.walk, "")
	return task.Reply{Enter: 1, Batch: [][]int{record.Item(round).Slots()}}, r.save(verdict)
}
