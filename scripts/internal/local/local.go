// Package local is Reprise on a laptop: the API, the console, the engine and the ledger in one
// process. The handlers are those that run on AWS; only what stands around them differs.
package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/api"
	"github.com/reprise/reprise/functions/console"
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/functions/core/runs/inputschema"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/functions/core/tracing"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/room"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
)

// Config describes a server. Only Dir and Data are required.
type Config struct {
	// Dir is the project's folder. If Files is set, it is only the name by which problems call it.
	Dir   string
	Files fs.FS
	// Data is the folder of the ledger, made if it is missing.
	Data string
	// Listen is DefaultListen if empty. An address beyond loopback needs a Token.
	Listen string
	Token  string
	// BaseURL starts the links to runs, if the address that is listened on does not.
	BaseURL string
	// Retention is how long ended runs are kept.
	Retention time.Duration
	// Env names one of the environments of reprise.yaml, if any.
	Env string

	Nodes node.Registry
	// Queues has the server read the SQS queues that the workflows name.
	Queues bool
	// Secrets and Getenv, which gives REPRISE_VAR_ overrides, are the environment's if nil.
	Secrets secret.Source
	Getenv  func(string) (string, bool)

	// Out gets the project's problems, the reloads and the log, in Color if that is set.
	Out   io.Writer
	Color bool
}

// Server is a project that is ready to serve.
type Server struct {
	// URL is the address of the console and of the API.
	URL string

	config   Config
	clock    clock.Clock
	log      *slog.Logger
	project  *project
	data     *dataFolder
	listener net.Listener
	engine   *embedded.Engine
	system   *system.System
	bulk     *bulk.Service
	room     *room.Room
	http     *http.Server
	// exportSpans is set if runs are traced.
	exportSpans func(context.Context)

	// life ends when the server begins to shut down, and workers are those who watch it.
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup
}

// Start loads the project, takes the data folder and listens. The caller must then call Serve.
func Start(config Config) (*Server, error) {
	config.Out = cmp.Or(config.Out, io.Discard)
	config.Secrets = cmp.Or[secret.Source](config.Secrets, secret.Env{})
	if config.Files == nil {
		config.Files = filesOf(config.Dir)
	}
	address, err := resolve(cmp.Or(config.Listen, DefaultListen), config.Token)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, clock: clock.Real{}, log: slog.New(slog.NewTextHandler(config.Out, &slog.HandlerOptions{Level: slog.LevelWarn}))}
	s.project = &project{
		files: config.Files, label: config.Dir, out: config.Out, color: config.Color,
		options: parse.Options{Actions: actions.All, Triggers: triggers.All, Nodes: config.Nodes.Names(), Getenv: config.Getenv, Env: config.Env},
	}
	if err := s.project.load(); err != nil {
		return nil, err
	}
	if s.data, err = openData(config.Data); err != nil {
		return nil, err
	}
	if s.listener, s.URL, err = listen(address); err != nil {
		return nil, errors.Join(err, s.data.close())
	}
	s.room = room.New(largeAtWork)
	s.life, s.end = context.WithCancel(context.Background())
	s.wire(api.Guard{Token: config.Token, Exposed: !address.IP.IsLoopback()})
	return s, nil
}

func (s *Server) wire(guard api.Guard) {
	baseURL := strings.TrimSuffix(cmp.Or(s.config.BaseURL, s.URL), "/")
	s.engine = embedded.New(embedded.Config{Clock: s.clock, Log: s.log, Plan: s.plan, Invoke: s.invoke, OnEnd: s.reconcile, Concurrency: mostAtWork})
	var export func(context.Context, *progress.View)
	if spans := tracing.FromEnvironment(s.log); spans != nil {
		export, s.exportSpans = spans.Queue()
	}
	s.system = system.New(system.Config{
		Schemas: &inputschema.Checker{}, Store: s.data.store, Engine: s.engine, Catalog: s.project.catalog, Clock: s.clock,
		Nodes: actions.Local(s.clock, s.config.Nodes), Secrets: s.config.Secrets,
		SealKey: func(context.Context) ([]byte, error) { return s.data.sealKey, nil },
		BaseURL: baseURL, Epoch: rand.Text()[:8], Retention: s.config.Retention, Log: s.log, Export: export, Closing: s.life.Done(),
	})
	s.system.Settle.Pace, s.system.Settle.Rest = s.pace, sweepRest
	s.bulk = &bulk.Service{Ledger: s.system.Ledger, Clock: s.clock, Replayer: bulk.Singly(s.system.Replay), Kick: s.kick, Log: s.log}
	s.http = &http.Server{
		Handler: guard.Wrap(api.New(api.Config{
			System: s.system, Bulk: s.bulk, Catalog: s.project.catalog, Clock: s.clock, Secrets: s.config.Secrets,
			BaseURL: baseURL, Console: console.Handler(console.Config{}), ReloadErrors: s.project.reloadErrors, Closing: s.life.Done(), Log: s.log,
		})),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
}

func (s *Server) plan(ctx context.Context, version string) (*workflow.Plan, error) {
	return s.system.Ledger.Plan(ctx, version)
}

// invoke stands in for Lambda.
func (s *Server) invoke(ctx context.Context, function string, request task.Request) (task.Reply, error) {
	ctx = s.room.Enter(ctx)
	defer room.Leave(ctx)
	return s.system.Invoke(ctx, function, request)
}

// reconcile stands in for the status event.
func (s *Server) reconcile(ref engine.Ref, _ engine.State) {
	s.report("settle an execution", s.system.Settle.Reconcile(s.life, ref.Name))
}

// kick stands in for the asynchronous call of the replay function.
func (s *Server) kick(_ context.Context, id string) error {
	if err := s.life.Err(); err != nil {
		return err
	}
	s.workers.Go(func() { s.report("work on a bulk replay", s.bulk.Work(s.life, id)) })
	return nil
}

// report logs the fault of background work, unless a shutdown caused it.
func (s *Server) report(work string, err error) {
	if err != nil && s.life.Err() == nil {
		s.log.Error("could not "+work, "error", err)
	}
}
