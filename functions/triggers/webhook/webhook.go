// Package webhook is the `webhook` trigger: it verifies a delivery, and starts one run for it.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// Rejection is a delivery that starts no run. Its reason is fit to show to the sender.
type Rejection struct {
	Status int
	Reason string
}

func (r *Rejection) Error() string { return r.Reason }

func reject(status int, format string, args ...any) error {
	return &Rejection{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// Of gives a plan's webhook. It is nil if there is none, or no plan.
func Of(plan *workflow.Plan) *workflow.Webhook {
	if plan != nil {
		if i := slices.IndexFunc(plan.Triggers, is); i >= 0 {
			return plan.Triggers[i].Webhook
		}
	}
	return nil
}

// Receiver takes deliveries.
type Receiver struct {
	Runs    *runs.Service
	Secrets secret.Source
	Clock   clock.Clock
	Log     *slog.Logger
	// Retention is how long a delivery's id is remembered beside its `dedupe` value.
	Retention time.Duration
}

// Receive starts the run of a delivery to a plan that has a webhook, or finds the run that it repeats.
func (r Receiver) Receive(ctx context.Context, plan *workflow.Plan, vars map[string]any, delivery signature.Delivery) (run *ledger.Run, created bool, err error) {
	if err := r.verify(ctx, plan, delivery); err != nil {
		return nil, false, err
	}
	hook := Of(plan)
	request := runs.Request{Workflow: plan.Name, Trigger: ledger.Trigger{Kind: ledger.ByWebhook}, By: "webhook"}
	if request.Input, err = payload(hook, delivery.Body); err != nil {
		return nil, false, err
	}
	request.Key = keyOf(hook, signature.Delivery{Header: delivery.Header, Body: request.Input})
	if hook.Dedupe != nil {
		if request.Key, err = r.dedupe(ctx, request, plan, vars); err != nil {
			return nil, false, err
		}
	}
	return r.Runs.Start(ctx, request)
}

func (r Receiver) verify(ctx context.Context, plan *workflow.Plan, delivery signature.Delivery) error {
	hook := Of(plan)
	if hook.Public {
		return nil
	}
	key, err := r.Secrets.Get(ctx, hook.Secret)
	if err != nil {
		// The fault is ours, and a 503 has the sender try again once it is mended.
		r.Log.ErrorContext(ctx, "cannot verify a webhook", "path", pathOf(plan), "error", err)
		if errors.Is(err, secret.ErrMissing) {
			return reject(http.StatusServiceUnavailable, "the webhook's secret %s is not set", hook.Secret)
		}
		return reject(http.StatusServiceUnavailable, "the webhook's secret %s cannot be read", hook.Secret)
	}
	if err := delivery.Verify(hook.Scheme, key, r.Clock.Now()); err != nil {
		return reject(http.StatusUnauthorized, "%v", err)
	}
	return nil
}

// payload is the JSON of a delivery. Unless told otherwise, GitHub sends it as a field of a form.
func payload(hook *workflow.Webhook, body []byte) ([]byte, error) {
	if hook.Scheme == signature.GitHub && bytes.HasPrefix(body, []byte("payload=")) {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, reject(http.StatusBadRequest, "the body is not a form: %v", err)
		}
		body = []byte(form.Get("payload"))
	}
	text, err := jsonvalue.UTF8(body)
	if err != nil {
		return nil, reject(http.StatusBadRequest, "the body is not JSON: %v", err)
	}
	return text, nil
}

// keyOf is what the sender repeats with a delivery, or "". No signature covers Idempotency-Key, so
// only a public webhook heeds it.
func keyOf(hook *workflow.Webhook, delivery signature.Delivery) string {
	if id := delivery.ID(hook.Scheme); id != "" {
		return "delivery " + id
	}
	if key := delivery.Header.Get("Idempotency-Key"); key != "" && hook.Public {
		return "key " + key
	}
	return ""
}

// dedupe gives the key for a webhook with `dedupe`: a delivery is a repeat by that value, and also
// by the key that it came with. Without a value it keeps that key, since sharing one would lose all
// such deliveries but the first.
func (r Receiver) dedupe(ctx context.Context, request runs.Request, plan *workflow.Plan, vars map[string]any) (string, error) {
	checked, err := r.Runs.CheckInput(ctx, plan, request.Input, nil)
	if err != nil {
		return "", err
	}
	input, err := checked.Tree()
	if err != nil {
		return "", err
	}
	value, err := Of(plan).Dedupe.Eval(expression.Env{"input": input, "vars": vars}, expression.Options{})
	if err != nil {
		return "", reject(http.StatusUnprocessableEntity, "the webhook's dedupe cannot be evaluated for this body: %v", err)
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
	return r.Runs.Ledger.FirstKey(ctx, request.ID(), key, r.Retention)
}
