// Package step is the handler behind every Task but the last. It takes a step as far as it can go
// now, and names the error that tells the machine where to go next.
//
// Any call may be cut short, repeated, or overtaken by its own repeat. So each one reads the
// ledger, decides, and writes on the condition that nothing has changed; if something has, it
// starts over.
package step

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/settle"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// Handler serves the step function and the flow function.
type Handler struct {
	Ledger    *ledger.Ledger
	Variables variables.Source
	Clock     clock.Clock
	Log       *slog.Logger
	Metrics   metrics.Recorder

	// Actions use these two.
	Nodes   action.Nodes
	Secrets secret.Source

	// Calls, and containers that close them, use these three, and through them the engine.
	Runs   *runs.Service
	Replay *replay.Service
	Settle *settle.Service
}

// errAgain has Handle read the ledger anew and start over.
var errAgain = fmt.Errorf("look again: %w", table.ErrConflict)

// Handle does one Task. An error that is not a *task.Signal makes the machine call it again.
func (h *Handler) Handle(ctx context.Context, request task.Request) (reply task.Reply, err error) {
	plan, err := h.Ledger.Plan(ctx, request.Run.Plan)
	if err != nil {
		return reply, err
	}
	step := plan.Step(request.Step)
	if step == nil || len(step.Loops()) != len(request.Items) {
		return reply, fmt.Errorf("version %s of %s has no step %q within %d loops", plan.Version(), plan.Name, request.Step, len(request.Items))
	}
	err = ledger.Retry(ctx, func() error {
		t, err := h.open(ctx, plan, step, request)
		if err == nil {
			reply, err = t.serve(request)
		}
		// Whatever was decided after a failed read rests on nothing.
		if t.Err() != nil {
			return t.Err()
		}
		return err
	})
	h.closeIfLate(ctx, plan, step, request, err)
	if _, isSignal := errors.AsType[*task.Signal](err); err != nil && !isSignal {
		h.Log.ErrorContext(ctx, "the task failed and will be tried again", "run", request.Run.ID, "step", request.Step, "error", err)
	}
	return reply, err
}

// turn is one look at one step.
type turn struct {
	progress.Place
	h    *Handler
	ctx  context.Context
	walk task.Run
}

// open reads, in one round trip, all that the Task's steps are sure to need.
func (h *Handler) open(ctx context.Context, plan *workflow.Plan, step *workflow.Step, request task.Request) (turn, error) {
	run, scope := &ledger.Run{ID: request.Run.ID}, ledger.ScopeOf(step, request.Items)
	t := turn{Place: progress.New(ctx, h.Ledger, plan, run, nil).At(step, scope), h: h, ctx: ctx, walk: request.Run}
	var needed []ledger.Address
	for _, rider := range task.GroupOf(step).Steps() {
		needed = append(needed, scope.Of(rider))
		for _, ref := range rider.Refs().Steps {
			needed = append(needed, scope.Of(plan.Step(ref.ID)))
		}
	}
	for _, container := range t.containers() {
		needed = append(needed, container.Address())
	}
	if t.Read(needed, run); len(run.Executions) < request.Run.Execution {
		return t, stop("the run is not on record")
	}
	t.Execution = &run.Executions[request.Run.Execution-1]
	return t, nil
}

// reopen is the same turn on records that are read anew.
func (t turn) reopen() (turn, error) {
	return t.h.open(t.ctx, t.Plan, t.Step, task.Request{Run: t.walk, Items: t.Scope.Slots()})
}

func (t turn) to(step *workflow.Step) turn {
	t.Place = t.To(step)
	return t
}

func (t turn) serve(request task.Request) (task.Reply, error) {
	if err := t.guard(); err != nil {
		return task.Reply{}, err
	}
	switch request.Op {
	case task.OpStep:
		return t.group()
	case task.OpClose:
		return task.Reply{}, t.close()
	case task.OpEdge:
		return task.Reply{}, t.endPath(request.Edge)
	case task.OpAwait:
		return task.Reply{}, t.await(request.Token)
	default:
		return task.Reply{}, fmt.Errorf("the step handler has no operation %q", request.Op)
	}
}

// group takes the Task's step, and the steps that ride along before and after it.
func (t turn) group() (reply task.Reply, err error) {
	group := task.GroupOf(t.Step)
	for _, rider := range group.Before {
		if _, err := t.to(rider).take(); err != nil {
			return reply, err
		}
	}
	if reply, err = t.take(); err != nil || len(group.After) == 0 {
		return reply, err
	}
	// The action took time, in which the run may have been stopped.
	if err := t.recheck(); err != nil {
		return reply, err
	}
	for _, rider := range group.After {
		if _, err := t.to(rider).take(); err != nil {
			return reply, err
		}
	}
	return reply, nil
}

// take moves one step on.
func (t turn) take() (reply task.Reply, err error) {
	verdict := t.Verdict()
	switch kind := t.Step.Kind; {
	case verdict == progress.Done || verdict == progress.Failed:
		return t.answer(verdict)
	case kind.IsAction():
		err = t.act(verdict)
	case kind.IsInline():
		err = t.inline()
	case kind == workflow.Wait:
		err = t.wait(verdict)
	case kind == workflow.Gate:
		reply, err = t.gate(verdict)
	case kind == workflow.Call:
		reply, err = t.call(verdict)
	case kind == workflow.Switch:
		reply, err = t.choose(verdict)
	case kind == workflow.Parallel:
		reply, err = t.parallel(verdict)
	default:
		reply, err = t.foreach(verdict)
	}
	return reply, t.failOnFault(err)
}

// answer gives the machine what is on record for a step that has ended.
func (t turn) answer(verdict progress.Verdict) (task.Reply, error) {
	if verdict == progress.Failed {
		return task.Reply{}, t.route()
	}
	if t.Step.Kind == workflow.Switch && t.Record().Ends {
		_, number, _ := t.Case() // The way to the end leads through the case.
		return task.Reply{Enter: number}, nil
	}
	return task.Reply{}, nil
}
