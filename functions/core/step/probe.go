package step

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/services"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// probeTimeout bounds a GET that probes a service which names no timeout.
const probeTimeout = 30 * time.Second

// probe tries a service that is down once, for its keeper: with the attempt of a parked step, or with a GET.
func (h *Handler) probe(ctx context.Context, keeper task.Keeper) error {
	service, err := h.Services.Declared(ctx, keeper.Service)
	if err != nil || service == nil {
		return err
	}
	waiter, due, err := h.Services.TakeProbe(ctx, service)
	switch {
	case err != nil || !due:
		return err
	case waiter == nil:
		return h.probeByGet(ctx, service)
	}
	err = ledger.Retry(ctx, func() error { return h.probeByStep(ctx, waiter) })
	if _, isSignal := errors.AsType[*task.Signal](err); isSignal || errors.Is(err, ledger.ErrNotFound) {
		return nil // The step's own machine reads from the record where to go.
	}
	return err
}

// probeByStep makes the attempt while the step's machine sleeps on, so that no outage adds to its history.
func (h *Handler) probeByStep(ctx context.Context, waiter *ledger.Waiter) error {
	run, err := h.Ledger.Run(ctx, waiter.Run)
	if err != nil {
		return err
	}
	plan, err := h.Ledger.Plan(ctx, run.Last().Version)
	if err != nil || waiter.In(plan) == nil {
		return err
	}
	call := &invocation{h: h, ctx: ctx, walk: run.Walk(run.Last()), plan: plan, probing: true}
	s, err := call.open(waiter.In(plan), waiter.Scope)
	if err == nil {
		err = s.guard()
	}
	if record := s.Record(); err == nil && record.WaitingFor != nil && record.Execution == s.Execution.Number && !h.Ledger.Holds(record.Lease) {
		err = s.failOnFault(s.act(progress.Resume))
	}
	return cmp.Or(s.Err(), err)
}

func (h *Handler) probeByGet(ctx context.Context, service *workflow.Service) error {
	var redactor secret.Redactor
	request := action.Request{
		Step: &workflow.Step{Kind: workflow.HTTP, Action: &workflow.Action{Service: service.Name}}, Path: "probe", Check: true,
		Settings: map[string]any{"path": service.Breaker.Health}, Mode: workflow.ModeSafe, Timeout: cmp.Or(service.Timeout, probeTimeout),
		Redact: redactor.Text, Protect: redactor.Add,
	}
	secrets, failed := h.secrets(ctx, service.Refs().Secrets, service.Refs().Secrets, &redactor)
	if failed == nil {
		release, err := h.Variables.Catalog(ctx)
		if err != nil {
			return err
		}
		env := expression.Env{expression.ClockKey: h.Clock, "vars": release.Vars, "secrets": secrets}
		if request.Service, err = h.serviceOf(service, env, &redactor); err != nil {
			failed = &action.Failure{Message: err.Error()}
		}
		request.Classify = classifier(service.Classify, env, expression.Options{})
	}
	if failed != nil {
		h.Log.WarnContext(ctx, "a service cannot be probed", "service", service.Name, "error", failed.Message)
		return nil
	}
	sending, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	began := h.Clock.Now()
	if _, failed = h.Nodes[workflow.HTTP].Attempt(sending, request); failed != nil {
		failed.Message = redactor.Text(failed.Message)
	}
	_, err := h.Services.Report(ctx, service, services.Answer{Began: began, Failed: failed, Probe: true})
	return err
}
