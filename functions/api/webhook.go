package api

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

func (s *server) deliverWebhook(c *call) error {
	release, err := s.Catalog(c.ctx)
	if err != nil {
		return err
	}
	name, q := c.r.PathValue("name"), c.query
	plan := release.Workflows[name].Plan
	hook := webhookOf(plan)
	if hook == nil {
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
	if err := s.verify(c, hook, signature.Delivery{Header: c.r.Header, Body: body}); err != nil {
		return err
	}
	request := runs.Request{Workflow: name, Trigger: ledger.Trigger{Kind: ledger.ByWebhook}, By: "webhook"}
	if request.Input, err = payload(hook, body); err != nil {
		return err
	}
	if id := (signature.Delivery{Header: c.r.Header, Body: request.Input}).ID(hook.Scheme); id != "" {
		request.Key = "delivery " + id
	} else if key := c.r.Header.Get("Idempotency-Key"); key != "" && hook.Public {
		request.Key = "key " + key
	}
	if hook.Dedupe != nil {
		if request.Key, err = s.dedupe(c, request, plan, release.Vars); err != nil {
			return err
		}
	}
	run, created, err := s.System.Runs.Start(c.ctx, request)
	if err != nil {
		return err
	}
	// Whoever repeats a delivery's id is answered too, and may not be who sent the first.
	run = s.await(c, run, wait)
	return c.answer(startStatus(created), view.Receipt{ID: run.ID, Status: string(run.Status())})
}

func webhookOf(plan *workflow.Plan) *workflow.Webhook {
	if plan != nil {
		if i := slices.IndexFunc(plan.Triggers, func(t workflow.Trigger) bool { return t.Webhook != nil }); i >= 0 {
			return plan.Triggers[i].Webhook
		}
	}
	return nil
}

func (s *server) verify(c *call, hook *workflow.Webhook, delivery signature.Delivery) error {
	if hook.Public {
		return nil
	}
	key, err := s.Secrets.Get(c.ctx, hook.Secret)
	if err != nil {
		// The fault is ours, and a 503 has the sender try again once it is mended.
		s.Log.ErrorContext(c.ctx, "cannot verify a webhook", "path", c.r.URL.Path, "error", err)
		if errors.Is(err, secret.ErrMissing) {
			return problem(http.StatusServiceUnavailable, "the webhook's secret %s is not set", hook.Secret)
		}
		return problem(http.StatusServiceUnavailable, "the webhook's secret %s cannot be read", hook.Secret)
	}
	if err := delivery.Verify(hook.Scheme, key, s.Clock.Now()); err != nil {
		return problem(http.StatusUnauthorized, "%v", err)
	}
	return nil
}

// payload is the JSON of a delivery. Unless told otherwise, GitHub sends it as a field of a form.
func payload(hook *workflow.Webhook, body []byte) ([]byte, error) {
	if hook.Scheme == signature.GitHub && bytes.HasPrefix(body, []byte("payload=")) {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, problem(http.StatusBadRequest, "the body is not a form: %v", err)
		}
		body = []byte(form.Get("payload"))
	}
	return asUTF8(body)
}

// dedupe gives the key for a webhook with `dedupe`: a delivery is a repeat by that value, and also
// by the key that it came with. Without a value it keeps that key, since sharing one would lose all
// such deliveries but the first.
func (s *server) dedupe(c *call, request runs.Request, plan *workflow.Plan, vars map[string]any) (string, error) {
	checked, err := s.System.Runs.CheckInput(c.ctx, plan, request.Input, nil)
	if err != nil {
		return "", err
	}
	input, err := checked.Tree()
	if err != nil {
		return "", err
	}
	value, err := webhookOf(plan).Dedupe.Eval(expression.Env{"input": input, "vars": vars}, expression.Options{})
	if err != nil {
		return "", invalid("the webhook's dedupe cannot be evaluated for this body: %v", err)
	}
	key := request.Key
	if value != nil && value != "" {
		text, err := jsonvalue.Marshal(value)
		if err != nil {
			return "", err
		}
		key = "dedupe " + ledger.Derive(string(text))
	}
	if request.Key == "" {
		return key, nil
	}
	return s.System.Ledger.FirstKey(c.ctx, request.ID(), key, s.System.Settle.Retention)
}
