// Package step is the handler behind every Task but the last. It takes a step as far as it can go
// now, and names the error that tells the machine where to go next.
//
// Any call may be cut short, repeated, or overtaken by its own repeat. So each one reads the
// ledger, decides, and writes on the condition that nothing has changed; if something has, it
// starts over.
package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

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
	// Closing, once closed, has each Task hand back to its machine before it begins a further step.
	Closing <-chan struct{}
	// MostItemsTaken is how many items a lane takes at once when it keeps colliding with others; 1 if unset.
	MostItemsTaken int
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
	if step != nil && request.Op == task.OpLane { // The machine's state may still name the lane's last item.
		request.Items = request.Items[:min(len(request.Items), len(step.Loops()))]
	}
	if step == nil || len(step.Loops()) != len(request.Items) {
		return reply, fmt.Errorf("version %s of %s has no step %q within %d loops", plan.Version(), plan.Name, request.Step, len(request.Items))
	}
	call := &invocation{h: h, ctx: ctx, walk: request.Run, plan: plan, began: h.Clock.Now()}
	switch scope := ledger.ScopeOf(step, request.Items); request.Op {
	case task.OpAhead:
		err = call.stretch(step, scope, request.Entry)
	case task.OpLane:
		reply, err = (&lane{invocation: call, Lane: *request.Lane, each: step, scope: scope}).run()
	default:
		_, reply, err = call.do(nil, step, scope, request)
	}
	if _, isSignal := errors.AsType[*task.Signal](err); err != nil && !isSignal {
		h.Log.ErrorContext(ctx, "the task failed and will be tried again", "run", request.Run.ID, "step", request.Step, "error", err)
	}
	return reply, err
}

// invocation is one call of a handler, which may take many steps.
type invocation struct {
	h     *Handler
	ctx   context.Context
	walk  task.Run
	plan  *workflow.Plan
	began time.Time
	// ahead is set while steps are taken outside their own states, and busy once one has been.
	ahead, busy bool
	// inLanes is as in task.Request.
	inLanes bool
	// probing is set if a service's keeper makes the step's attempt, while the step's own machine sleeps.
	probing bool
}

// do serves the request for one step, on the view if one is given, and after each conflict on records
// that are read anew. It returns the view that it ended with.
func (c *invocation) do(view *progress.View, step *workflow.Step, scope ledger.Scope, request task.Request) (_ *progress.View, reply task.Reply, err error) {
	var s stepRun
	err = ledger.Retry(c.ctx, func() (err error) {
		if view == nil {
			s, err = c.open(step, scope)
		} else {
			s, view = c.on(view, step, scope), nil
		}
		if err == nil {
			reply, err = s.serve(request)
		}
		if err == nil {
			err = s.CloseMendedLetters()
		}
		return cmp.Or(s.Err(), err) // Whatever was decided after a failed read rests on nothing.
	})
	if request.Op == task.OpStep {
		c.closeIfLate(step, scope, err)
	}
	return s.View, reply, err
}

// stepRun is one try at one step, on the records as they were read for it. After a conflict, there is
// a new one.
type stepRun struct {
	progress.Place
	*invocation
}

func (c *invocation) on(view *progress.View, step *workflow.Step, scope ledger.Scope) stepRun {
	return stepRun{view.At(step, scope), c}
}

// open reads, in one round trip, all that the Task's steps are sure to need, and any other records given.
func (c *invocation) open(step *workflow.Step, scope ledger.Scope, others ...ledger.Record) (stepRun, error) {
	run := &ledger.Run{ID: c.walk.ID}
	s := c.on(progress.New(c.ctx, c.h.Ledger, c.plan, run, nil), step, scope)
	var needed []ledger.Address
	for _, member := range task.GroupOf(step).Steps() {
		needed = append(needed, scope.Of(member))
		for _, ref := range member.Refs().Steps {
			needed = append(needed, scope.Of(c.plan.Step(ref.ID)))
		}
	}
	for _, container := range s.containers() {
		needed = append(needed, container.Address())
	}
	if s.Read(needed, append(others, run)...); len(run.Executions) < c.walk.Execution {
		return s, stop("the run is not on record")
	}
	s.Execution = &run.Executions[c.walk.Execution-1]
	return s, nil
}

// reopen is the same stepRun on records that are read anew.
func (s stepRun) reopen() (stepRun, error) { return s.open(s.Step, s.Scope) }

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
		s.inLanes = request.InLanes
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
	if verdict == progress.Resume && !s.Record().Status.Open() { // The record was read after the run was.
		return task.Reply{}, stop("the step has been cancelled")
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
