// Package runs starts runs, hands their executions to the engine, and takes decisions at gates.
package runs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/tracecontext"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// Grace is how long the sweep leaves fresh work to the handler that is doing it.
const Grace = time.Minute

// Service starts runs.
type Service struct {
	Ledger  *ledger.Ledger
	Engine  engine.Engine
	Catalog workflow.Catalog
	Clock   clock.Clock
	Log     *slog.Logger
	Metrics metrics.Recorder
	Schemas Schemas
	// Variables evaluates what a workflow says of a run as it starts.
	Variables variables.Source
	// Traced is set if spans are exported.
	Traced bool
}

// Request asks for a run.
type Request struct {
	Workflow string
	// Input is JSON text as it was sent; empty stands for {}.
	Input []byte
	// Made, if set, stands in for Input. It is a value that a run has made, and may hold files and secrets.
	Made    *value.Encoded
	Trigger ledger.Trigger
	By      string
	// Delivery holds what expressions see under `trigger` besides its kind. What it marks as private is sealed.
	Delivery map[string]any
	// Labels are inherited from the caller, or from the run that failed.
	Labels map[string]string
	Trace  tracecontext.Parent
	// Key, if set, makes the start happen once for this workflow and kind of trigger, for as long
	// as the run is kept.
	Key string
}

// ID is the id that a request with a Key gives its run.
func (r Request) ID() string { return ledger.Derive("run", r.Workflow, string(r.Trigger.Kind), r.Key) }

// Start stores a run durably, together with any other records given, and launches it. For a Key
// seen before it returns the first run and false. A bad request gets a *refusal.Error.
func (s *Service) Start(ctx context.Context, request Request, with ...ledger.Record) (run *ledger.Run, created bool, err error) {
	now := s.Clock.Now()
	run = &ledger.Run{ID: request.ID(), Workflow: request.Workflow, Trigger: request.Trigger}
	if request.Key == "" {
		run.ID = ulid.MustNew(ulid.Timestamp(now), rand.Reader).String()
	} else {
		if err := s.lookUp(ctx, run); err != nil {
			return nil, false, err
		}
		if run.Exists() {
			return run, false, s.checkRepeat(ctx, run, request)
		}
		run.Life, run.StartedWith = strconv.FormatInt(now.UnixMilli(), 36), request.inputDigest()
	}
	deployed, err := s.Deployed(ctx, request.Workflow)
	if err != nil {
		return nil, false, err
	}
	input, unfit, err := s.inputOf(ctx, deployed.Plan, request)
	if err != nil {
		return nil, false, err
	}
	if run.Input, err = s.Ledger.KeepForRun(ctx, run.ID, input); err != nil {
		return nil, false, err
	}
	if run.Trigger.Delivery, err = s.keepDelivery(ctx, run.ID, request.Delivery); err != nil {
		return nil, false, err
	}
	if err := s.Ledger.Register(ctx, deployed, now); err != nil {
		return nil, false, err
	}
	run.Labels, run.Trace = request.Labels, request.Trace
	err = s.Accept(ctx, run, deployed, ledger.Execution{By: request.By, Unfit: unfit, Terms: ledger.Terms{From: ledger.FromStart}}, with...)
	if errors.Is(err, table.ErrConflict) && len(with) == 0 {
		first := &ledger.Run{ID: run.ID}
		if unread := s.Ledger.Load(ctx, first); unread != nil || !first.Exists() {
			return nil, false, cmp.Or(unread, err)
		}
		return first, false, s.checkRepeat(ctx, first, request)
	}
	if err != nil {
		return nil, false, err
	}
	s.Metrics.Count(metrics.RunsStarted, run.Workflow)
	return run, true, nil
}

func (s *Service) keepDelivery(ctx context.Context, run string, delivery map[string]any) (ledger.Value, error) {
	sealed, err := s.Ledger.Sealer.SealMarked(ctx, delivery)
	if err != nil || len(delivery) == 0 {
		return ledger.Value{}, err
	}
	encoded, err := value.Encode(sealed)
	if err != nil {
		return ledger.Value{}, err
	}
	return s.Ledger.KeepForRun(ctx, run, encoded)
}

// lookUp reads the run of a key. It refuses while an expired run of that id is still being deleted, since
// the new run would take the old steps for its own. It leaves their removal to the sweep: a second remover
// could delete the new run's steps too.
func (s *Service) lookUp(ctx context.Context, run *ledger.Run) error {
	if err := s.Ledger.Load(ctx, run); err != nil || run.Erasure != ledger.Expired {
		return err
	}
	return fmt.Errorf("%w: an expired run with the same key is still being deleted", table.ErrUnavailable)
}

// Deployed returns the current version of a workflow, or a refusal.
func (s *Service) Deployed(ctx context.Context, name string) (workflow.Deployed, error) {
	release, err := s.Catalog(ctx)
	if err != nil {
		return workflow.Deployed{}, err
	}
	deployed, found := release.Workflows[name]
	if !found {
		return deployed, refusal.New(refusal.NotFound, "there is no workflow named %q", name)
	}
	deployed.Plan, err = release.WithServices(deployed.Plan)
	return deployed, err
}
