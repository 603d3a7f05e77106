// Package webhook is the `webhook` trigger: it verifies a delivery, and starts one run for it.
package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/tracecontext"
	"github.com/reprise/reprise/shared/value"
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

// Receipt is what came of a delivery. Run is nil if it was filtered out, or only asked for the Challenge.
type Receipt struct {
	Run       *ledger.Run
	Created   bool
	Challenge string
}

// Receive starts the run of a delivery to a plan that has a webhook, or finds the run that it repeats.
func (r Receiver) Receive(ctx context.Context, plan *workflow.Plan, vars map[string]any, delivery Delivery) (receipt Receipt, err error) {
	if err := r.verify(ctx, plan, delivery.Delivery); err != nil {
		return receipt, err
	}
	hook := Of(plan)
	request := runs.Request{Workflow: plan.Name, Trigger: ledger.Trigger{Kind: ledger.ByWebhook}, By: "webhook", Delivery: delivery.kept(hook)}
	request.Trace = tracecontext.Read(delivery.Header)
	if request.Input, request.Made, err = delivery.input(hook); err != nil {
		return receipt, err
	}
	isPing := hook.Scheme == signature.GitHub && delivery.Header.Get("X-GitHub-Event") == "ping"
	if receipt.Challenge = challenge(hook, request.Input); receipt.Challenge != "" || isPing {
		return receipt, nil
	}
	request.Key = keyOf(hook, signature.Delivery{Header: delivery.Header, Body: request.Input})
	if hook.If != nil || hook.Dedupe != nil {
		env, err := r.env(ctx, request, delivery.seen(hook), vars)
		if err != nil {
			return receipt, err
		}
		if passes, err := filter(hook, env); !passes {
			return receipt, err
		}
		if request.Key, err = r.dedupe(ctx, request, plan, env); err != nil {
			return receipt, err
		}
	}
	receipt.Run, receipt.Created, err = r.Runs.Start(ctx, request)
	return receipt, err
}

// env gives the variables of `if` and `dedupe`. It leaves the input schema aside, since a filter is there for other kinds of event.
func (r Receiver) env(ctx context.Context, request runs.Request, seen, vars map[string]any) (expression.Env, error) {
	checked, err := r.Runs.CheckInput(ctx, &workflow.Plan{}, request.Input, request.Made)
	if err != nil {
		return nil, err
	}
	input, err := checked.Tree()
	return expression.Env{
		expression.ClockKey: r.Clock, expression.ContextKey: ctx,
		"input": input, "vars": vars, "trigger": variables.Trigger(ledger.ByWebhook, seen),
	}, err
}

// filter refuses a delivery that it cannot judge, so that its sender does not take it for received.
func filter(hook *workflow.Webhook, env expression.Env) (passes bool, err error) {
	if hook.If == nil {
		return true, nil
	}
	result, err := hook.If.Eval(env, expression.Options{})
	passes, isBool := result.(bool)
	if err != nil || !isBool {
		return false, reject(http.StatusUnprocessableEntity, "the webhook's `if` cannot be evaluated for this delivery: %v", cmp.Or(err, errors.New("it gives neither true nor false")))
	}
	return passes, nil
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
	if err := delivery.Verify(hook, key, r.Clock.Now()); err != nil {
		return reject(http.StatusUnauthorized, "%v", err)
	}
	return nil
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
// such deliveries but the first. For the same reason, a value that lacks a part counts only with the same body.
func (r Receiver) dedupe(ctx context.Context, request runs.Request, plan *workflow.Plan, env expression.Env) (string, error) {
	if Of(plan).Dedupe == nil {
		return request.Key, nil
	}
	if _, err := r.Runs.CheckInput(ctx, plan, request.Input, request.Made); err != nil {
		return "", err
	}
	lacksPart := false
	see := func(part any) { lacksPart = lacksPart || variables.IsBlank(part) }
	result, err := Of(plan).Dedupe.Eval(env, expression.Options{Ingredient: see, Observe: func(_ expression.Refs, part any, _ bool) { see(part) }})
	if err != nil {
		return "", reject(http.StatusUnprocessableEntity, "the webhook's dedupe cannot be evaluated for this body: %v", err)
	}
	key := request.Key
	if result != nil && result != "" {
		if lacksPart {
			result = []any{result, env["input"]}
		}
		encoded, err := value.Encode(result) // This names a file by its content.
		if err != nil {
			return "", err
		}
		key = "dedupe " + ledger.Derive(string(encoded.JSON))
	}
	if request.Key == "" {
		return key, nil
	}
	return r.Runs.Ledger.FirstKey(ctx, request.ID(), key, r.Retention)
}
