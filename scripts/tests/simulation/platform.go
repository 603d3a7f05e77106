package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/reprise/reprise/functions/core/runs/inputschema"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

var (
	errThrottled = errors.New("too many requests")
	errEngine    = errors.New("the engine did not answer")
)

// platform is where the product runs: on AWS, where each Lambda dies alone and the engine never
// does, or on a laptop, where all dies at once.
type platform struct {
	onAWS bool
	// core is nil while the laptop is down.
	core   *system.System
	engine *embedded.Engine
	// boots counts the laptop's deaths.
	boots                 int
	spawned, alive, calls int
}

// runaway reports whether the product has made far more calls than any seed needs.
func (p *platform) runaway() bool { return p.calls > 1_000_000 }

func (w *world) boot() {
	w.engine = embedded.New(embedded.Config{
		Clock: w.clock, Random: w.Float64, Invoke: w.deliver, OnEnd: w.announce, KeepEnded: w.onAWS, WholeSeconds: w.onAWS,
		Plan: func(_ context.Context, version string) (*workflow.Plan, error) { return w.plans[version], nil },
	})
	config := system.Config{
		Schemas: &inputschema.Checker{}, Store: faultyStore{w.store}, Engine: faultyEngine{w.engine}, Clock: w.clock, Nodes: w.nodes(),
		Catalog: func(context.Context) (*workflow.Release, error) { return w.release, nil },
		SealKey: func(context.Context) ([]byte, error) { return make([]byte, 32), nil },
	}
	config.Epoch = w.epoch()
	if w.core = system.New(config); w.onAWS {
		w.core.Step.MostItemsTaken = 3
	}
}

func (w *world) epoch() string {
	if w.onAWS {
		return ""
	}
	return "boot " + strconv.Itoa(w.boots)
}

// restart kills the laptop's process, and starts another a little later.
func (w *world) restart() {
	w.engine.Close()
	w.core = nil
	w.boots++
	w.later(w.between(time.Second, 10*time.Minute), func() {
		w.boot()
		w.background("resume", func(ctx context.Context, core *system.System) error { return core.Settle.Resume(ctx) })
	})
}

// later does something after a while. The world is not at rest until it is done.
func (w *world) later(delay time.Duration, do func()) {
	w.planned++
	w.clock.AfterFunc(delay, func() {
		do()
		w.planned--
	})
}

// background does work whose failure nobody hears of.
func (w *world) background(name string, do work) {
	if err := w.spawn(nil, do); err != nil {
		w.tracef("%s: %v", name, err)
	}
}

// deliver stands for Lambda.
func (w *world) deliver(_ context.Context, function string, request task.Request) (_ task.Reply, err error) {
	defer func() {
		if _, isSignal := errors.AsType[*task.Signal](err); err != nil && !isSignal && request.Keeper == nil {
			w.runs[request.Run.ID].crashes++
		}
	}()
	if w.strikes(throttle) {
		return task.Reply{}, errThrottled
	}
	if w.strikes(taskTwice) {
		w.later(w.between(100*time.Microsecond, 10*time.Minute), func() {
			_, _ = w.invoke(function, request) // Nobody waits for the answer to a second delivery.
		})
	}
	return w.invoke(function, request)
}

func (w *world) invoke(function string, request task.Request) (reply task.Reply, err error) {
	number := w.spawned + 1
	w.tracef("p%d is the Task %s %s%v of %s %d.%d", number, request.Op, request.Step, request.Items, short(request.Run.ID), request.Run.Execution, request.Run.Segment)
	err = w.spawn(&request, func(ctx context.Context, core *system.System) (err error) {
		reply, err = core.Invoke(ctx, function, request)
		return err
	})
	answer, _ := json.Marshal(reply) // It is plain data.
	w.tracef("p%d answers %s, %v", number, answer, err)
	return reply, err
}

// announce stands for EventBridge.
func (w *world) announce(ref engine.Ref, state engine.State) {
	reconcile := func() {
		w.tracef("status event: %s is %s", ref.Name, state)
		w.background("reconcile", func(ctx context.Context, core *system.System) error { return core.Settle.Reconcile(ctx, ref.Name) })
	}
	if w.strikes(eventTwice) {
		w.later(w.between(time.Millisecond, time.Hour), reconcile)
	}
	switch {
	case w.strikes(eventLost):
	case w.strikes(eventLate):
		w.later(w.between(time.Second, time.Hour), reconcile)
	default:
		reconcile()
	}
}

// sweepRegularly sweeps each minute, and less often while there is nothing to find.
func (w *world) sweepRegularly() {
	pause := time.Minute
	if w.unsettled == 0 {
		pause = 10 * time.Minute
	}
	w.clock.AfterFunc(pause, func() {
		w.sweepRegularly()
		w.checkParked()
		w.checkAwaits()
		w.checkQueued()
		w.background("sweep", func(ctx context.Context, core *system.System) error { return core.Settle.Sweep(ctx) })
	})
}

// faultyEngine loses calls, and answers.
type faultyEngine struct{ engine.Engine }

func ask(ctx context.Context, call func() error) error {
	p := processOf(ctx)
	if err := p.travel(); err != nil {
		return err
	}
	if p.strikes(engineCallLost) {
		return errEngine
	}
	if err := errors.Join(call(), p.travel()); err != nil || !p.strikes(engineAckLost) {
		return err
	}
	return errEngine
}

func (e faultyEngine) Start(ctx context.Context, ref engine.Ref, input task.Input) error {
	return ask(ctx, func() error { return e.Engine.Start(ctx, ref, input) })
}

func (e faultyEngine) Stop(ctx context.Context, ref engine.Ref, cause string) error {
	return ask(ctx, func() error { return e.Engine.Stop(ctx, ref, cause) })
}

func (e faultyEngine) Wake(ctx context.Context, token string) error {
	return ask(ctx, func() error { return e.Engine.Wake(ctx, token) })
}

func (e faultyEngine) Describe(ctx context.Context, ref engine.Ref) (state engine.State, err error) {
	err = ask(ctx, func() (err error) {
		state, err = e.Engine.Describe(ctx, ref)
		return err
	})
	return state, err
}
