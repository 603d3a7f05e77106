package flowtest

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// scriptedEvent is an event that comes some time after its stage began.
type scriptedEvent struct {
	name, key string
	data      any
	after     time.Duration
}

func (r *reader) events(n *yamldoc.Node) (all []scriptedEvent) {
	for _, item := range oneOrMany(n) {
		r.keys(item, "an event", "event", "key", "data", "after")
		e := scriptedEvent{name: r.text(item.Get("event"), `"event"`), key: r.text(item.Get("key"), `"key"`), after: r.duration(item.Get("after"), `"after"`)}
		_, badKey := workflow.EventKey(e.key)
		if err := cmp.Or(workflow.CheckEventName(e.name), badKey); err != nil && item.Kind == yamldoc.Map {
			r.Errorf(item.Position, `an event needs "event" and "key": %v`, err)
		}
		e.data = r.withFiles(item.Get("data"))
		all = append(all, e)
	}
	return all
}

// arrival reads an answer to an await.
func (r *reader) arrival(n *yamldoc.Node, _ target) answer {
	output, fail := n.Get("output"), n.Get("fail")
	if n.Kind != yamldoc.Invalid && (output == nil) == (fail == nil) {
		r.Errorf(n.Position, "the answer to an await must be {output: the event's data} or {fail: timeout}")
		return answer{}
	}
	r.keys(n, "an answer", "output", "after", "fail")
	a := answer{after: r.duration(n.Get("after"), `"after"`), output: r.withFiles(output)}
	if fail != nil {
		a.fail = failure.Category(r.word(fail, "a way for an await to fail", []string{string(failure.Timeout)}))
	}
	return a
}

func (y *play) emit(ctx context.Context, e scriptedEvent, matters func() bool) {
	y.schedule(e.after, matters, func() error {
		data, err := value.Encode(e.data)
		if err == nil {
			_, err = y.box.Events.Emit(ctx, ledger.Emission{Name: e.name, Key: e.key, Data: data})
		}
		return err
	})
}

// watchAwaits stands between the engine and the handlers, and answers each await as it goes to sleep.
func (y *play) watchAwaits(ctx context.Context, request task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
	reply, err := handle()
	if request.Op == task.OpAwait && err == nil {
		y.note(y.answerAwait(ctx, request))
	}
	return reply, err
}

func (y *play) answerAwait(ctx context.Context, request task.Request) error {
	plan, err := y.box.Ledger.Plan(ctx, request.Run.Plan)
	if err != nil {
		return err
	}
	step := plan.Step(request.Step)
	record, err := y.box.Ledger.Step(ctx, request.Run.ID, ledger.ScopeOf(step, request.Items).Of(step))
	if err != nil || step.Kind != workflow.Await || y.answered[record.HolderName()] {
		return err
	}
	y.answered[record.HolderName()] = true
	from, err := y.origin(ctx, record.Run)
	if err != nil {
		return err
	}
	open := func() bool {
		now, err := y.box.Ledger.Step(ctx, record.Run, record.Address)
		return err == nil && now.Status == ledger.Waiting && now.Execution == record.Execution
	}
	switch a, mocked := y.next(from.site(record.Path), false); {
	case !mocked:
		return y.stopBefore(ctx, record.Run, record.Await.ExpiresAt, open)
	case a.fail == "":
		input, err := y.box.Ledger.Tree(ctx, record.Input)
		y.emit(ctx, scriptedEvent{name: record.WaitingFor.Name, key: fmt.Sprint(jsonvalue.At(input, "key")), data: a.output, after: a.after}, open)
		return err
	}
	return nil
}

// arrivals gives a recorded await its answers.
func (d *draft) arrivals(step recorded) []any {
	answers := d.earlierRefusals(step)
	switch step.Status {
	case view.Succeeded:
		answer := object{}.with("output", d.mocked(step.Output))
		return append(answers, d.timed(answer, step.EndedAt.Sub(step.StartedAt.Time), d.planned(step).Await.Timeout))
	case view.Failed, view.Cancelled:
		return append(answers, object{}.with("fail", string(failure.Timeout)))
	}
	return answers
}
