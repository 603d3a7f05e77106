// Package embedded is the engine of a laptop: it runs compiled machines on the interpreter, and
// calls the handlers in this process. It stores nothing, since a run can always be walked again.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/compile"
	"github.com/reprise/reprise/statemachines/interpreter"
)

// ErrClosed is returned by an Engine that is closed.
var ErrClosed = errors.New("the engine has shut down")

// Config is what an Engine needs. Only Plan and Invoke are required.
type Config struct {
	Clock clock.Clock
	// Random gives a number from 0 up to 1, for jitter. On a real clock it is called concurrently.
	Random func() float64
	// Context is given to every Invoke. The engine itself never cancels one.
	Context context.Context
	// Log is told of handlers that crash.
	Log *slog.Logger

	// Plan returns the plan of a version, which is what a Ref has as its Machine.
	Plan func(ctx context.Context, version string) (*workflow.Plan, error)
	// Compile is compile.Machine if nil.
	Compile func(*workflow.Plan) *asl.Machine
	// Invoke stands for Lambda; function is one of task's placeholders. A *task.Signal gives the
	// error that it names. Any other error, or a panic, is a crash.
	Invoke func(ctx context.Context, function string, request task.Request) (task.Reply, error)
	// OnEnd stands for the status event, and is called for every end but success.
	OnEnd func(ref engine.Ref, state engine.State)
	// OnCounts is called for every end, before OnEnd. After a redrive the counts are totals.
	OnCounts func(ref engine.Ref, counts interpreter.Counts)
	// KeepEnded keeps executions for Describe and Redrive. Otherwise one is Missing once OnEnd returns.
	KeepEnded bool
	// WholeSeconds ends a task.WaitUntil up to a second early, as Step Functions does.
	WholeSeconds bool
	// Concurrency, if set, bounds the handlers at work for each machine. The others wait their turn, and
	// hold up no other workflow.
	Concurrency int
}

// Engine implements engine.Engine. It never calls a handler or a hook on its caller's goroutine.
type Engine struct {
	config      Config
	interpreter interpreter.Interpreter

	mu         sync.Mutex
	machines   map[string]*loaded
	executions map[string]*interpreter.Execution
	closed     bool
	// busy counts the calls of handlers and hooks in flight. drained closes at the last, after Close.
	busy    int
	drained chan struct{}
}

// loaded is a machine, with the interpreter that runs it.
type loaded struct {
	interpreter.Interpreter
	machine *interpreter.Machine
}

var _ engine.Engine = (*Engine)(nil)

// New returns an engine with no executions.
func New(config Config) *Engine {
	config.Clock = cmp.Or[clock.Clock](config.Clock, clock.Real{})
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Context == nil {
		config.Context = context.Background()
	}
	if config.Compile == nil {
		config.Compile = compile.Machine
	}
	if config.Random == nil {
		config.Random = rand.Float64
	}
	e := &Engine{
		config:     config,
		machines:   map[string]*loaded{},
		executions: map[string]*interpreter.Execution{},
		drained:    make(chan struct{}),
	}
	e.interpreter = interpreter.Interpreter{
		Clock: config.Clock, Random: config.Random, WholeSeconds: config.WholeSeconds, Invoke: e.invoke, Ended: e.ended,
	}
	return e
}

// Start implements engine.Engine.
func (e *Engine) Start(ctx context.Context, ref engine.Ref, input task.Input) error {
	machine, err := e.machine(ctx, ref.Machine)
	if err != nil {
		return fmt.Errorf("start %s: %w", ref.Name, err)
	}
	data, err := jsonvalue.Marshal(input)
	if err != nil {
		return fmt.Errorf("start %s: %w", ref.Name, err)
	}
	id := idOf(ref)
	execution, err := machine.New(machine.machine, id, ref.Name, data)
	if err != nil {
		return fmt.Errorf("start %s: %w", ref.Name, err)
	}
	added, err := e.add(id, execution)
	if added {
		execution.Start()
	}
	return err
}

// Stop implements engine.Engine.
func (e *Engine) Stop(_ context.Context, ref engine.Ref, cause string) error {
	execution, err := e.find(idOf(ref))
	if execution != nil {
		execution.Stop(cause)
	}
	return err
}

// Wake implements engine.Engine.
func (e *Engine) Wake(_ context.Context, token string) error {
	execution, err := e.find(interpreter.TokenOwner(token))
	if execution != nil {
		execution.Answer(token, []byte("{}"), nil)
	}
	return err
}

// Describe implements engine.Engine.
func (e *Engine) Describe(_ context.Context, ref engine.Ref) (engine.State, error) {
	execution, err := e.find(idOf(ref))
	if execution == nil {
		return engine.Missing, err
	}
	status := execution.Status()
	return engine.Refine(status.State, status.Failure.Error, status.Failure.Cause), nil
}

// OpenCounts gives the counts so far of each execution that has not ended.
func (e *Engine) OpenCounts() (all []interpreter.Counts) {
	e.mu.Lock()
	executions := slices.Collect(maps.Values(e.executions))
	e.mu.Unlock()
	for _, execution := range executions {
		if status := execution.Status(); status.State == engine.Running {
			all = append(all, status.Counts)
		}
	}
	return all
}

// Redrive does what the button in the AWS console does. It needs KeepEnded.
func (e *Engine) Redrive(ref engine.Ref) error {
	execution, err := e.find(idOf(ref))
	if execution == nil {
		return cmp.Or(err, fmt.Errorf("there is no execution %s to redrive", ref.Name))
	}
	return execution.Redrive()
}

func (e *Engine) machine(ctx context.Context, version string) (*loaded, error) {
	e.mu.Lock()
	machine := e.machines[version]
	e.mu.Unlock()
	if machine != nil {
		return machine, nil
	}
	definition, err := e.compile(ctx, version)
	if err != nil {
		return nil, err
	}
	machine = &loaded{Interpreter: e.interpreter}
	if machine.machine, err = interpreter.Load(definition); err != nil {
		return nil, fmt.Errorf("load the machine %s: %w", version, err)
	}
	if e.config.Concurrency > 0 {
		machine.Clock = &pool{Clock: e.config.Clock, free: e.config.Concurrency}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.machines[version] = cmp.Or(e.machines[version], machine)
	return e.machines[version], nil
}

func (e *Engine) compile(ctx context.Context, version string) (*asl.Machine, error) {
	if version == task.KeeperMachine {
		return compile.Keeper(), nil
	}
	plan, err := e.config.Plan(ctx, version)
	if err != nil {
		return nil, err
	}
	return e.config.Compile(plan), nil
}

func (e *Engine) add(id string, execution *interpreter.Execution) (bool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return false, ErrClosed
	}
	if e.executions[id] != nil {
		return false, nil
	}
	e.executions[id] = execution
	return true, nil
}

func (e *Engine) find(id string) (*interpreter.Execution, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, ErrClosed
	}
	return e.executions[id], nil
}

func (e *Engine) ended(execution *interpreter.Execution, status interpreter.Status) {
	if !e.enter() {
		return
	}
	defer e.leave()
	ref := refOf(execution.ID())
	if e.config.OnCounts != nil {
		e.config.OnCounts(ref, status.Counts)
	}
	if e.config.OnEnd != nil && status.State != engine.Succeeded {
		e.config.OnEnd(ref, status.State)
	}
	if !e.config.KeepEnded && execution.Status().State != engine.Running {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.executions, execution.ID())
	}
}

// idOf joins a Ref by a character that an execution's name cannot have.
func idOf(ref engine.Ref) string { return ref.Name + ":" + ref.Machine }

func refOf(id string) engine.Ref {
	name, machine, _ := strings.Cut(id, ":")
	return engine.Ref{Machine: machine, Name: name}
}
