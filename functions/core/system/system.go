// Package system wires the core. A laptop and each Lambda differ only in the Config that they give it.
package system

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"time"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/core/events"
	"github.com/reprise/reprise/functions/core/incidents"
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/services"
	"github.com/reprise/reprise/functions/core/settle"
	"github.com/reprise/reprise/functions/core/step"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// DefaultRetention is how long ended runs are kept unless someone says otherwise.
const DefaultRetention = 90 * 24 * time.Hour

// Config is what differs from place to place.
type Config struct {
	Store table.Store
	// Engine and Schemas may be nil where only actions run.
	Engine  engine.Engine
	Schemas runs.Schemas
	Catalog workflow.Catalog
	// Clock is the real one if nil.
	Clock clock.Clock

	// Nodes and Secrets are needed only where actions run. The actions that work on the ledger are
	// added unless Nodes has them.
	Nodes   action.Nodes
	Secrets secret.Source
	// SealKey gives the 32 bytes that encrypt the secrets in values.
	SealKey secret.Sealer

	// BaseURL is the console's address, without a slash at its end.
	BaseURL string
	// Epoch differs for each start of a laptop's process, and is empty on AWS.
	Epoch     string
	Retention time.Duration
	// ServiceCache is how old the state of a service may be that a step goes by. It is 0 where reads are cheap.
	ServiceCache time.Duration
	// AtOnce is how many round trips one job may have under way, such as the sweep's deletions. Leave it 0 on a virtual clock.
	AtOnce int
	// Closing, once closed, has Tasks stop running ahead.
	Closing <-chan struct{}
	// Export, if set, is given each execution that has ended, to make spans of it.
	Export func(ctx context.Context, view *progress.View)
	// Log drops everything if nil.
	Log     *slog.Logger
	Metrics metrics.Recorder
}

// System is the wired core.
type System struct {
	Ledger    *ledger.Ledger
	Step      *step.Handler
	Settle    *settle.Service
	Runs      *runs.Service
	Replay    *replay.Service
	Services  *services.Manager
	Events    *events.Service
	Incidents *incidents.Service
}

// New wires a system. It reads and writes nothing.
func New(config Config) *System {
	now := cmp.Or[clock.Clock](config.Clock, clock.Real{})
	log := cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	records := ledger.New(config.Store, now, config.Epoch)
	records.Sealer, records.Settings, records.Catalog = config.SealKey, actions.All.Settings(), config.Catalog
	records.AtOnce = config.AtOnce
	source := variables.Source{Clock: now, Catalog: config.Catalog, BaseURL: config.BaseURL}
	s := &System{Ledger: records, Events: &events.Service{Ledger: records, Engine: config.Engine, Clock: now, Log: log}}
	nodes := actions.All.Nodes(action.Env{Clock: now, Ledger: records, Emit: s.Events.Emit, Metrics: config.Metrics}, action.Ledger)
	maps.Copy(nodes, config.Nodes)
	s.Runs = &runs.Service{
		Ledger: records, Engine: config.Engine, Catalog: config.Catalog, Schemas: config.Schemas, Variables: source,
		Clock: now, Log: log, Metrics: config.Metrics, Traced: config.Export != nil,
	}
	s.Incidents = &incidents.Service{Ledger: records, Clock: now}
	s.Services = &services.Manager{
		Ledger: records, Catalog: config.Catalog, Clock: now, Log: log, Metrics: config.Metrics, Engine: config.Engine, Runs: s.Runs,
		CacheFor: config.ServiceCache,
	}
	s.Settle = &settle.Service{
		Services: s.Services, Events: s.Events,
		Ledger: records, Engine: config.Engine, Runs: s.Runs, Variables: source, Clock: now, Log: log, Metrics: config.Metrics,
		Retention: cmp.Or(config.Retention, DefaultRetention), Redrive: s.redrive, Export: config.Export,
	}
	s.Replay = &replay.Service{Ledger: records, Runs: s.Runs, Settle: s.Settle, Clock: now}
	s.Step = &step.Handler{
		Ledger: records, Variables: source, Clock: now, Log: log, Metrics: config.Metrics,
		Nodes: nodes, Secrets: config.Secrets, Services: s.Services, Runs: s.Runs, Replay: s.Replay, Settle: s.Settle, Closing: config.Closing,
	}
	if config.AtOnce > 0 { // Round trips are slow here, and one row would hold the lanes to a hundred items a second.
		s.Step.MostItemsTaken = 8
	}
	return s
}

func (s *System) redrive(ctx context.Context, run string, execution int) error {
	_, err := s.Replay.Start(ctx, run, replay.Request{Execution: execution, By: "a Redrive in Step Functions"})
	return err
}

// Invoke serves a Task of any of the functions that package task names.
func (s *System) Invoke(ctx context.Context, function string, request task.Request) (task.Reply, error) {
	if function == task.SettleFunction {
		return s.Settle.Handle(ctx, request)
	}
	return s.Step.Handle(ctx, request)
}
