package embedded_test

import (
	"context"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
	"github.com/reprise/reprise/statemachines/compile"
)

var (
	epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	run   = task.Run{ID: "01JGZ8Q4M5N6P7R8S9T0V1W2X3", Execution: 1, Plan: "0123456789abcdef"}
	ref   = engine.Ref{Machine: run.Plan, Name: engine.Name(run, "")}
	input = task.Input{Run: run, Items: []int{}}
)

type handler func(request task.Request) (task.Reply, error)

// rig is an engine on a virtual clock, with one handler for all functions.
type rig struct {
	*embedded.Engine
	t      *testing.T
	clock  *clock.Virtual
	handle handler
	// log holds "what@time" for each request and each end.
	log []string
}

func newRig(t *testing.T, config embedded.Config, steps ...*workflow.Step) *rig {
	r := &rig{t: t, clock: clock.NewVirtual(epoch), handle: func(task.Request) (task.Reply, error) { return task.Reply{}, nil }}
	t.Cleanup(r.clock.Close)
	config.Clock, config.Plan, config.Compile = r.clock, planOf(t, steps...), compile.StepByStep
	config.Invoke = func(_ context.Context, _ string, request task.Request) (task.Reply, error) {
		r.note(string(request.Op) + ":" + request.Step)
		return r.handle(request)
	}
	config.OnEnd = func(ended engine.Ref, state engine.State) {
		expect(t, "ref in OnEnd", ended, ref)
		expect(t, "state described in OnEnd", r.state(), state)
		r.note(string(state))
	}
	r.Engine = embedded.New(config)
	must(t, r.Start(t.Context(), ref, input))
	return r
}

func (r *rig) note(what string) {
	r.log = append(r.log, fmt.Sprint(what, "@", r.clock.Now().Sub(epoch)))
}

func (r *rig) state() engine.State {
	state, err := r.Describe(r.t.Context(), ref)
	must(r.t, err)
	return state
}

// expectLog runs the clock until it is idle, and compares the log.
func (r *rig) expectLog(want ...string) {
	r.t.Helper()
	r.clock.RunUntilIdle()
	expect(r.t, "log", r.log, want)
}

func planOf(t testing.TB, steps ...*workflow.Step) func(context.Context, string) (*workflow.Plan, error) {
	plan := &workflow.Plan{Name: "test", Steps: steps}
	must(t, plan.Seal())
	return func(context.Context, string) (*workflow.Plan, error) { return plan, nil }
}

func action(id string) *workflow.Step {
	return &workflow.Step{ID: id, Kind: workflow.HTTP, Action: &workflow.Action{Retry: retry.Default()}}
}

func gate(id string) *workflow.Step { return &workflow.Step{ID: id, Kind: workflow.Gate} }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
