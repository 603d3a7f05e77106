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
	"github.com/reprise/reprise/functions/core/services"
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
	// Services is for actions and keepers alike.
	Services *services.Manager
	// Calls, and containers that close them, use these three, and through them the engine.
	Runs   *runs.Service
	Replay *replay.Service
	Settle *settle.Service
}

// errAgain has Handle read the ledger anew and start over.
var errAgain = fmt.Errorf("look again: %w", table.ErrConflict)

// Handle does one Task. An error that is not a *task.Signal makes the machine call it again.
func (h *Handler) Handle(ctx context.Context, request task.Request) (reply task.Reply, err error) {
	switch request.Op {
	case task.OpTend:
		return h.Services.Tend(ctx, *request.Keeper)
	case task.OpProbe:
		return reply, h.probe(ctx, *request.Keeper)
	}
	plan, err := h.Ledger.Plan(ctx, request.Run.Plan)
	if err != nil {
		return reply, err
	}
	step := plan.Step(request.Step)
	if step == nil || len(step.Loops()) != len(request.Items) {
		return reply, fmt.Errorf("version %s of %s has no step %q within %d loops", plan.Version(), plan.Name, request.Step, len(request.Items))
	}
	err = ledger.Retry(ctx, func() error {
		s, err := h.open(ctx, plan, step, request)
		if err == nil {
			reply, err = s.serve(request)
		}
		if err == nil {
			err = s.CloseMendedLetters()
		}
		// Whatever was decided after a failed read rests on nothing.
		if s.Err() != nil {
			return s.Err()
		}
		return err
	})
	h.closeIfLate(ctx, plan, step, request, err)
	if _, isSignal := errors.AsType[*task.Signal](err); err != nil && !isSignal {
		h.Log.ErrorContext(ctx, "the task failed and will be tried again", "run", request.Run.ID, "step", request.Step, "error", err)
	}
	return reply, err
}

// stepRun is one try at one step, on the records as they were read for it. After a conflict, Handle makes
// a new one.
type stepRun struct {
	progress.Place
	h    *Handler
	ctx  context.Context
	walk task.Run
	// probing is set if a service's keeper makes the step's attempt, while the step's own machine sleeps.
	probing bool
}

// open reads, in one round trip, all that the Task's steps are sure to need.
func (h *Handler) open(ctx context.Context, plan *workflow.Plan, step *workflow.Step, request task.Request) (stepRun, error) {
	run, scope := &ledger.Run{ID: request.Run.ID}, ledger.ScopeOf(step, request.Items)
	s := stepRun{Place: progress.New(ctx, h.Ledger, plan, run, nil).At(step, scope), h: h, ctx: ctx, walk: request.Run}
	var needed []ledger.Address
	for _, member := range task.GroupOf(step).Steps() {
		needed = append(needed, scope.Of(member))
		for _, ref := range member.Refs().Steps {
			needed = append(needed, scope.Of(plan.Step(ref.ID)))
		}
	}
	for _, container := range s.containers() {
		needed = append(needed, container.Address())
	}
	if s.Read(needed, run); len(run.Executions) < request.Run.Execution {
		return s, stop("the run is not on record")
	}
	s.Execution = &run.Executions[request.Run.Execution-1]
	return s, nil
}

// reopen is the same stepRun on records that are read anew.
func (s stepRun) reopen() (stepRun, error) {
	fresh, err := s.h.open(s.ctx, s.Plan, s.Step, task.Request{Run: s.walk, Items: s.Scope.Slots()})
	fresh.probing = s.probing
	return fresh, err
}

func (s stepRun) to(step *workflow.Step) stepRun {
	s.Place = s.To(step)
	return s
}

func (s stepRun) serve(request task.Request) (task.Reply, error) {
	if err := s.guard(); err != nil {
		return task.Reply{}, err
	}
	switch request.Op {
	case task.OpStep:
		return s.group()
	case task.OpClose:
		return task.Reply{}, s.close()
	case task.OpEdge:
		return task.Reply{}, edgeRun{s}.endPath(request.Edge)
	case task.OpAwait:
		return task.Reply{}, s.await(request.Token)
	default:
		return task.Reply{}, fmt.Errorf("the step handler has no operation %q", request.Op)
	}
}

// group runs the Task's step, and the inline steps before and after it that share its Task.
func (s stepRun) group() (reply task.Reply, err error) {
	group := task.GroupOf(s.Step)
	for _, member := range group.Before {
		if _, err := s.to(member).take(); err != nil {
			return reply, err
		}
	}
	if reply, err = s.take(); err != nil || len(group.After) == 0 {
		return reply, err
	}
	// The action took time, in which the run may have been stopped.
	if err := s.recheck(); err != nil {
		return reply, err
	}
	for _, member := range group.After {
		if _, err := s.to(member).take(); err != nil {
			return reply, err
		}
	}
	return reply, nil
}

// take moves one step on.
func (s stepRun) take() (task.Reply, error) {
	verdict := s.Verdict()
	if verdict == progress.Done || verdict == progress.Failed {
		return s.answer(verdict)
	}
	reply, err := handlerOf(s.Step.Kind)(s, verdict)
	return reply, s.failOnFault(err)
}

// answer gives the machine what is on record for a step that has ended.
func (s stepRun) answer(verdict progress.Verdict) (task.Reply, error) {
	if verdict == progress.Failed {
		return task.Reply{}, s.route()
	}
	if s.Step.Kind == workflow.Switch && s.Record().Ends {
		_, number, _ := s.Case() // The way to the end leads through the case.
		return task.Reply{Enter: number}, nil
	}
	return task.Reply{}, nil
}
