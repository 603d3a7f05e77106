// Package sandbox runs the real compiler, interpreter and handlers on a store in memory and a
// virtual clock. Nothing in it waits, and nothing reaches the network unless a node does.
package sandbox

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/runs/inputschema"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// BaseURL starts the links to a sandbox's runs.
const BaseURL = "https://reprise.example"

// Dawn is where a clock that the sandbox makes begins.
var Dawn = time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)

// Config describes a sandbox. Only Plans is required.
type Config struct {
	Plans    []*workflow.Plan
	Vars     map[string]any
	Services map[string]*workflow.Service
	Nodes    action.Nodes
	Secrets  secret.Source

	// Clock and Store are made if nil. The sandbox closes the clock either way.
	Clock *clock.Virtual
	Store table.Store
	// Engine holds the options and hooks of the engine. Its Clock, Plan and Invoke are filled in,
	// and a nil OnEnd passes status events on to settle.
	Engine embedded.Config
	// Export is as in system.Config.
	Export func(ctx context.Context, view *progress.View)
	// Around, if set, stands between the engine and the handlers.
	Around func(ctx context.Context, request task.Request, handle func() (task.Reply, error)) (task.Reply, error)
}

// Sandbox is a whole system. The goroutine that made it drives its Clock.
type Sandbox struct {
	*system.System
	Clock   *clock.Virtual
	Engine  *embedded.Engine
	History history.Reader

	release *workflow.Release
	started int
}

// New returns a sandbox in which nothing has run. Close it when done.
func New(config Config) *Sandbox {
	s := &Sandbox{Clock: cmp.Or(config.Clock, clock.NewVirtual(Dawn))}
	s.Deploy(config.Plans, config.Vars, config.Services)

	options := config.Engine
	options.Clock = s.Clock
	options.Plan = func(ctx context.Context, version string) (*workflow.Plan, error) { return s.Ledger.Plan(ctx, version) }
	options.Invoke = func(ctx context.Context, function string, request task.Request) (task.Reply, error) {
		handle := func() (task.Reply, error) { return s.Invoke(ctx, function, request) }
		if config.Around == nil {
			return handle()
		}
		return config.Around(ctx, request, handle)
	}
	if options.Random == nil {
		options.Random = rand.New(rand.NewPCG(1, 1)).Float64
	}
	if options.OnEnd == nil {
		// An event that cannot be acted on is one that was lost, which the sweep makes up for.
		options.OnEnd = func(ref engine.Ref, _ engine.State) { _ = s.Settle.Reconcile(context.Background(), ref.Name) }
	}
	s.Engine = embedded.New(options)
	s.System = system.New(system.Config{
		Schemas: &inputschema.Checker{}, Store: cmp.Or[table.Store](config.Store, inmemory.New()), Engine: s.Engine, Clock: s.Clock, BaseURL: BaseURL,
		Catalog: func(context.Context) (*workflow.Release, error) { return s.release, nil },
		Nodes:   config.Nodes, Secrets: config.Secrets, Export: config.Export,
		SealKey: func(context.Context) ([]byte, error) { return make([]byte, 32), nil },
	})
	s.History = history.Reader{Ledger: s.Ledger, Clock: s.Clock, Prefix: "/v1"}
	return s
}

// Deploy replaces the current workflows, vars and services.
func (s *Sandbox) Deploy(plans []*workflow.Plan, vars map[string]any, services map[string]*workflow.Service) {
	s.release = &workflow.Release{Workflows: map[string]workflow.Deployed{}, Vars: vars, Services: services}
	for _, plan := range plans {
		s.release.Workflows[plan.Name] = workflow.Deployed{Plan: plan, Machine: plan.Version()}
	}
}

// Start stores a run, whose id depends only on how many were started before. It takes its first
// step when the clock next runs.
func (s *Sandbox) Start(ctx context.Context, name string, input []byte) (*ledger.Run, error) {
	return s.StartBy(ctx, runs.Request{Workflow: name, Input: input, Trigger: ledger.Trigger{Kind: ledger.ByAPI}})
}

// StartBy is Start for any trigger.
func (s *Sandbox) StartBy(ctx context.Context, request runs.Request) (*ledger.Run, error) {
	s.started++
	request.By, request.Key = "local", strconv.Itoa(s.started)
	run, _, err := s.Runs.Start(ctx, request)
	return run, err
}

// RunWhile runs the clock until the condition stops holding for the run, or nothing is left to
// happen, and returns the run. All that is due at that same moment happens too.
func (s *Sandbox) RunWhile(ctx context.Context, id string, holds func(*ledger.Run) bool) (run *ledger.Run, err error) {
	saved, stop := s.Ledger.Watch(id)
	defer stop()
	for idle := false; ; s.Clock.Advance(0) {
		if run, err = s.Ledger.Run(ctx, id); err != nil || idle || !holds(run) {
			return run, err
		}
		idle = !s.Clock.RunUntil(func() bool {
			select {
			case <-saved:
				return true
			default:
				return false
			}
		})
	}
}

// Close ends whatever is still running.
func (s *Sandbox) Close() {
	s.Engine.Close()
	s.Clock.Close()
}
