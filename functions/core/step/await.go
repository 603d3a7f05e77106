package step

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/waiting"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// awaitRun is a stepRun whose step is an await.
type awaitRun struct{ stepRun }

// advance takes the next event, waits for one, or times out.
func (a awaitRun) advance(verdict progress.Verdict) (reply task.Reply, err error) {
	record, name := a.Record(), ""
	if verdict != progress.Resume {
		if name, err = a.openAwait(); err != nil {
			return reply, err
		}
		if had := record.Had; had != nil && had.Line == record.Await.Line {
			return reply, a.succeed(had.Data)
		}
	}
	event, taken, err := a.nextEvent()
	switch {
	case err != nil:
		return reply, err
	case event != nil:
		return reply, a.takeEvent(event, taken)
	case verdict != progress.Resume:
		record.Note(a.now(), "info", "waiting for the event "+name)
		_, writes := waiting.Join(a.Place, ledger.WaitingFor{Kind: ledger.ForEvent, Name: name, Line: record.Await.Line}, a.now())
		return a.awaitUntil(record.Await.ExpiresAt), a.Save(a.whileGuarded(append(writes, record)...)...)
	case a.now().Before(record.Await.ExpiresAt):
		return a.awaitUntil(record.Await.ExpiresAt), nil
	}
	return reply, failure.New(failure.Timeout, "no event %s came within %s", record.WaitingFor.Name, workflow.FormatDuration(a.Step.Await.Timeout))
}

// openAwait begins the step, and gives the name of its event.
func (a awaitRun) openAwait() (name string, err error) {
	if err := a.begin(false); err != nil {
		return "", err
	}
	settings, err := a.eval(a.Step.Settings, expression.Plain)
	if err == nil {
		err = a.keepInput(settings)
	}
	if err != nil {
		return "", err
	}
	key, badKey := workflow.EventKey(jsonvalue.At(settings, "key"))
	if errors.Is(badKey, workflow.ErrLongEventKey) {
		return "", failure.New(failure.TooLarge, "%v", badKey)
	} else if bad := cmp.Or(workflow.CheckEventName(jsonvalue.At(settings, "event")), badKey); bad != nil {
		return "", failure.New(failure.Expression, "%v", bad)
	}
	topmost := a.Run
	for topmost.Trigger.Kind == ledger.ByCall {
		if topmost, err = a.Ledger.Run(a.ctx, topmost.Trigger.Run); err != nil {
			return "", err
		}
	}
	name = fmt.Sprint(jsonvalue.At(settings, "event"))
	a.Record().Await = &ledger.Await{
		Line: ledger.LineOf(ledger.ForEvent, name, key), Since: topmost.StartedAt().Add(-a.Step.Await.Lookback), ExpiresAt: a.now().Add(a.Step.Await.Timeout),
	}
	return name, nil
}

// nextEvent finds the oldest event that the run has not taken, if there is one.
func (a awaitRun) nextEvent() (*ledger.Event, *ledger.Taken, error) {
	wanted := a.Record().Await
	taken := &ledger.Taken{Run: a.Run.ID, Line: wanted.Line}
	a.Read(nil, taken)
	for from := wanted.Since; ; {
		event, err := a.Ledger.FirstEvent(a.ctx, wanted.Line, taken.Skip(from))
		if event == nil || taken.Skip(event.At).Equal(event.At) {
			return event, taken, err
		}
		from = event.At
	}
}

// takeEvent ends the step in the write that marks the event, so that no two steps of the run get it.
func (a awaitRun) takeEvent(event *ledger.Event, taken *ledger.Taken) error {
	data, err := a.Ledger.Copy(a.ctx, a.Run.ID, event.Data)
	if err != nil {
		return err
	}
	taken.Add(a.Record().Await.Since, event)
	a.Record().Had = &ledger.HadEvent{Line: event.Line, At: event.At, Data: data}
	return a.succeed(data, taken)
}
