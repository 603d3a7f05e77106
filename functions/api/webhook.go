package api

import (
	"errors"
	"maps"
	"net/http"

	"github.com/reprise/reprise/functions/triggers/webhook"
	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/view"
)

func (s *server) deliverWebhook(c *call) error {
	release, err := s.Catalog(c.ctx)
	if err != nil {
		return err
	}
	name, q := c.r.PathValue("name"), c.query
	plan := release.Workflows[name].Plan
	if webhook.Of(plan) == nil {
		return problem(http.StatusNotFound, "there is no workflow named %q with a webhook", name)
	}
	wait := q.wait()
	if q.err != nil {
		return q.err
	}
	body, err := readBody(c.r, inputLimit)
	if err != nil {
		return err
	}
	receiver := webhook.Receiver{Runs: s.System.Runs, Secrets: s.Secrets, Clock: s.Clock, Log: s.Log, Retention: s.System.Settle.Retention}
	query := maps.Clone(q.values)
	query.Del("wait")
	receipt, err := receiver.Receive(c.ctx, plan, release.Vars, webhook.Delivery{Delivery: signature.Delivery{Header: c.r.Header, Body: body}, Query: query})
	if rejection, ok := errors.AsType[*webhook.Rejection](err); ok {
		return problem(rejection.Status, "%s", rejection.Reason)
	}
	switch {
	case err != nil:
		return err
	case receipt.Challenge != "":
		return c.answer(http.StatusOK, view.Challenge{Challenge: receipt.Challenge})
	case receipt.Run == nil:
		return c.noContent()
	}
	// Whoever repeats a delivery's id is answered too, and may not be who sent the first.
	run := s.await(c, receipt.Run, wait)
	return c.answer(startStatus(receipt.Created), view.Receipt{ID: run.ID, Status: string(run.Status())})
}
