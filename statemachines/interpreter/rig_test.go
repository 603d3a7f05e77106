package interpreter_test

import (
	"context"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/interpreter"
)

const year = 365 * 24 * time.Hour

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// rig runs one execution on a virtual clock, and notes what it does.
type rig struct {
	t         *testing.T
	clock     *clock.Virtual
	execution *interpreter.Execution
	// invoke answers Tasks. By default a Task gives back its input.
	invoke  func(interpreter.Call) ([]byte, *interpreter.Failure)
	entered []string
	// calls holds "state@time" for each attempt of a Task.
	calls []string
	ends  []interpreter.Status
}

func newRig(t *testing.T, now time.Time) *rig {
	r := &rig{t: t, clock: clock.NewVirtual(now), invoke: echo}
	t.Cleanup(r.clock.Close)
	return r
}

func echo(call interpreter.Call) ([]byte, *interpreter.Failure) { return []byte(call.Input), nil }

func (r *rig) start(machine *interpreter.Machine, input string) *rig {
	r.t.Helper()
	began := r.clock.Now()
	in := &interpreter.Interpreter{
		Clock:   r.clock,
		Random:  func() float64 { return 0.25 },
		Entered: func(state string) { r.entered = append(r.entered, state) },
		Ended:   func(_ *interpreter.Execution, status interpreter.Status) { r.ends = append(r.ends, status) },
		Invoke: func(call interpreter.Call) ([]byte, *interpreter.Failure) {
			r.calls = append(r.calls, call.State+"@"+r.clock.Now().Sub(began).String())
			return r.invoke(call)
		},
	}
	var err error
	r.execution, err = in.New(machine, "id", "exec", []byte(input))
	must(r.t, err)
	r.execution.Start()
	return r
}

// finish runs the clock until it is idle.
func (r *rig) finish() interpreter.Status {
	r.clock.RunUntilIdle()
	return r.execution.Status()
}

func (r *rig) sleep(d time.Duration) { _ = r.clock.Sleep(context.Background(), d) }

// shorthand keeps the definitions in tests short.
var shorthand = strings.NewReplacer(
	"TASK", `"Type":"Task","Resource":"`+asl.LambdaInvoke+`"`,
	"AWAIT", `"Type":"Task","Resource":"`+asl.LambdaInvokeAndAwait+`"`,
)

// machineOf loads the given states, starting at "A".
func machineOf(t testing.TB, states string) *interpreter.Machine {
	t.Helper()
	machine, err := load(definitionOf(states))
	must(t, err)
	return machine
}

func definitionOf(states string) string {
	return `{"StartAt":"A","States":{` + shorthand.Replace(states) + "}}"
}

func load(text string) (*interpreter.Machine, error) {
	definition, err := asl.Unmarshal([]byte(text))
	if err != nil {
		return nil, err
	}
	return interpreter.Load(definition)
}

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

// failing returns an invoke whose attempts fail with the given errors in turn, and then echo.
func failing(names ...string) func(interpreter.Call) ([]byte, *interpreter.Failure) {
	return func(call interpreter.Call) ([]byte, *interpreter.Failure) {
		if len(names) == 0 {
			return echo(call)
		}
		name := names[0]
		names = names[1:]
		return nil, &interpreter.Failure{Error: name, Cause: "why"}
	}
}
