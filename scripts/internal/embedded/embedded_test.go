package embedded_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/interpreter"
)

func TestARunThatSucceedsStartsOnceAndLeavesMemory(t *testing.T) {
	var counts []interpreter.Counts
	onCounts := func(_ engine.Ref, c interpreter.Counts) { counts = append(counts, c) }
	r := newRig(t, embedded.Config{OnCounts: onCounts}, action("a"), action("b"))
	must(t, r.Start(t.Context(), ref, input))
	expect(t, "state", r.state(), engine.Running)
	r.expectLog("step:a@0s", "step:b@0s", "settle:@0s")
	expect(t, "counts", counts, []interpreter.Counts{{States: 4, Events: 2 + 2 + 3*5}})
	expect(t, "state", r.state(), engine.Missing)
	must(t, r.Stop(t.Context(), ref, "too late"))
	must(t, r.Wake(t.Context(), "no token"))
}

func TestSignalsPickClausesAndAllElseIsACrash(t *testing.T) {
	r := newRig(t, embedded.Config{}, action("a"))
	var caught *task.Caught
	r.handle = func(request task.Request) (task.Reply, error) {
		switch len(r.log) {
		case 1:
			return task.Reply{}, fmt.Errorf("wrapped: %w", &task.Signal{Name: task.Retry})
		case 2:
			return task.Reply{}, task.WaitUntil(epoch.Add(10 * time.Second))
		case 3:
			return task.Reply{}, errors.New("the disk is full")
		case 4:
			panic("broken")
		case 5:
			return task.Reply{}, &task.Signal{Name: task.Failed, Message: `it said "no"`}
		}
		caught = request.Caught
		return task.Reply{}, &task.Signal{Name: task.FailureName(failure.Categories()[0])}
	}
	r.expectLog("step:a@0s", "step:a@2s", "step:a@10s", "step:a@11s", "step:a@13s", "settle:@13s", "FAILED@13s")
	expect(t, "caught", caught, &task.Caught{Error: task.Failed, Cause: `{"errorMessage":"it said \"no\"","errorType":"Reprise.Failed"}`})
	expect(t, "state", r.state(), engine.Missing)
}

func TestWholeSecondsEndAWaitEarly(t *testing.T) {
	for whole, at := range map[bool]string{false: "@2.75s", true: "@2s"} {
		r := newRig(t, embedded.Config{WholeSeconds: whole}, action("a"))
		r.handle = func(task.Request) (task.Reply, error) {
			if len(r.log) == 1 {
				return task.Reply{}, task.WaitUntil(epoch.Add(2750 * time.Millisecond))
			}
			return task.Reply{}, nil
		}
		r.expectLog("step:a@0s", "step:a"+at, "settle:"+at)
	}
}

func TestAGateWaitsForItsTokenOrItsTimeout(t *testing.T) {
	r := newRig(t, embedded.Config{}, gate("g"))
	var tokens []string
	r.handle = func(request task.Request) (task.Reply, error) {
		if request.Op == task.OpAwait {
			tokens = append(tokens, request.Token)
		}
		if len(tokens) < 2 {
			return task.Reply{Enter: 1, Seconds: 20}, nil
		}
		return task.Reply{}, nil
	}
	for i := range 2 {
		r.clock.AfterFunc(time.Duration(25+i)*time.Second, func() { must(t, r.Wake(t.Context(), tokens[i])) })
	}
	r.expectLog("step:g@0s", "await:g@0s", "step:g@20s", "await:g@20s", "step:g@26s", "settle:@26s")
}

func TestAForeachGivesEachItemItsSlots(t *testing.T) {
	r := newRig(t, embedded.Config{}, &workflow.Step{
		ID: "each", Kind: workflow.ForEach, Foreach: &workflow.Foreach{Concurrency: 2},
		Branches: []*workflow.Branch{{Steps: []*workflow.Step{action("a")}}},
	})
	var items [][]int
	r.handle = func(request task.Request) (task.Reply, error) {
		expect(t, "run", request.Run, run)
		if request.Step == "a" {
			items = append(items, request.Items)
			return task.Reply{}, r.clock.Sleep(t.Context(), time.Second)
		}
		if items == nil {
			return task.Reply{Enter: 1, Batch: [][]int{{4}, {7}, {9}}}, nil
		}
		return task.Reply{}, nil
	}
	r.expectLog("step:each@0s", "step:a@0s", "step:a@0s", "step:a@1s", "step:each@2s", "settle:@2s")
	expect(t, "items", items, [][]int{{4}, {7}, {9}})
}

func TestAStoppedExecutionCanBeRedrivenIfItIsKept(t *testing.T) {
	r := newRig(t, embedded.Config{KeepEnded: true}, action("a"), action("b"))
	var redrive *task.Context
	r.handle = func(request task.Request) (task.Reply, error) {
		if len(r.log) == 2 {
			must(t, r.Stop(t.Context(), ref, "cancelled"))
		}
		redrive = request.Context
		return task.Reply{}, nil
	}
	r.clock.Advance(time.Minute)
	must(t, r.Start(t.Context(), ref, input))
	expect(t, "state", r.state(), engine.Aborted)
	must(t, r.Redrive(ref))
	r.expectLog("step:a@0s", "step:b@0s", "ABORTED@0s", "step:b@1m0s", "settle:@1m0s")
	expect(t, "context", redrive, &task.Context{RedriveCount: 1, RedriveTime: new(epoch.Add(time.Minute))})
	expect(t, "state", r.state(), engine.Succeeded)
	expect(t, "redrive of another refused", r.Redrive(engine.Ref{Name: "other"}) != nil, true)
}

func TestCloseLetsOnlyCallsInFlightFinish(t *testing.T) {
	r := newRig(t, embedded.Config{}, action("a"), action("b"))
	r.handle = func(task.Request) (task.Reply, error) {
		defer r.note("returned")
		return task.Reply{}, r.clock.Sleep(t.Context(), time.Minute)
	}
	r.clock.Advance(time.Second)
	r.Close()
	r.Close()
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, "Wait", r.Wait(impatient), context.Canceled)
	expect(t, "in flight", r.InFlight(), 1)

	r.expectLog("step:a@0s", "returned@1m0s")
	expect(t, "time once idle", r.clock.Now().Sub(epoch), time.Minute)
	must(t, r.Wait(t.Context()))
	expect(t, "Start", r.Start(t.Context(), ref, input), embedded.ErrClosed)
	_, err := r.Describe(t.Context(), ref)
	expect(t, "Describe", err, embedded.ErrClosed)
}

func TestStartFailsWithoutThePlan(t *testing.T) {
	missing := errors.New("no such plan")
	e := embedded.New(embedded.Config{Plan: func(context.Context, string) (*workflow.Plan, error) { return nil, missing }})
	if err := e.Start(t.Context(), ref, input); !errors.Is(err, missing) {
		t.Errorf("got %v", err)
	}
}

func TestWakesRaceWithTheirInvocationsOnTheRealClock(t *testing.T) {
	const executions = 200
	ended := make(chan interpreter.Counts, executions)
	waking := make(chan string)
	woken := make([]bool, executions)
	e := embedded.New(embedded.Config{
		Plan:     planOf(t, gate("g")),
		OnCounts: func(_ engine.Ref, counts interpreter.Counts) { ended <- counts },
		Invoke: func(_ context.Context, _ string, request task.Request) (task.Reply, error) {
			if request.Op == task.OpAwait {
				woken[request.Run.Segment] = true
				waking <- request.Token
			} else if !woken[request.Run.Segment] {
				return task.Reply{Enter: 1, Seconds: 3600}, nil
			}
			return task.Reply{}, nil
		},
	})
	for i := range executions {
		numbered := task.Run{Segment: i}
		must(t, e.Start(t.Context(), engine.Ref{Name: engine.Name(numbered, "")}, task.Input{Run: numbered}))
	}
	for range executions {
		must(t, e.Wake(t.Context(), <-waking))
	}
	for range executions {
		expect(t, "states entered", (<-ended).States, 7)
	}
	e.Close()
	must(t, e.Wait(t.Context()))
}
