package services

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// alert starts `on_outage` for each change that is owed it, once however often this is repeated.
func (s *shift) alert(ctx context.Context, service *workflow.Service, state *ledger.Service) error {
	for len(state.Alerts) > 0 {
		alert := state.Alerts[0]
		if err := s.startAlert(ctx, service, state, alert); refusal.KindOf(err) != 0 {
			s.Log.ErrorContext(ctx, "the service's on_outage could not start", "service", service.Name, "error", err)
		} else if err != nil {
			return err
		}
		state.Alerts = state.Alerts[1:]
		if err := s.Ledger.Save(ctx, state); err != nil {
			return err
		}
		if alert.Down {
			s.Metrics.Count(metrics.Outages, service.Name)
			s.Log.WarnContext(ctx, "a service is down, and its steps are parked", "service", service.Name, "error", alert.Error.Message)
		} else {
			s.Log.InfoContext(ctx, "a service is up again", "service", service.Name)
		}
	}
	return nil
}

func (s *shift) startAlert(ctx context.Context, service *workflow.Service, state *ledger.Service, alert ledger.Alert) error {
	if service.OnOutage == "" {
		return nil
	}
	parked, err := s.countLine(ctx, state)
	if err != nil {
		return err
	}
	word := Up
	if alert.Down {
		word = Down
	}
	input, err := value.Encode(map[string]any{
		"service": service.Name, "state": word, "since": alert.At.UTC().Format(variables.TimeLayout), "waiting": parked, "error": alert.Error.Value(),
	})
	if err == nil {
		_, _, err = s.Runs.Start(ctx, runs.Request{
			Workflow: service.OnOutage, Made: &input, Trigger: ledger.Trigger{Kind: ledger.ByOutage},
			By: "service " + service.Name, Key: fmt.Sprintf("%s/%d/%s", service.Name, alert.Outage, word),
		})
	}
	return err
}
