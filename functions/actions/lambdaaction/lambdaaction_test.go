package lambdaaction

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/workflow"
)

const call = `{"function": "charge", "payload": {"price": 19.90}}`

func TestTheKeyGoesInTheClientContext(t *testing.T) {
	node := New(nodetest.AWS(nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		payload, _ := io.ReadAll(r.Body)
		clientContext, _ := base64.StdEncoding.DecodeString(r.Header.Get("X-Amz-Client-Context"))
		region := strings.Split(r.Header.Get("Authorization"), "/")[2]
		_, _ = fmt.Fprintf(w, `[%q, %s, %s]`, region, payload, clientContext)
	})))
	output, failed := node.Attempt(t.Context(), nodetest.Request(t, workflow.ModeKey, "", call))
	nodetest.WantOutput(t, output, failed, `["eu-west-1",{"price":19.90},{"custom":{"attempt":"2","idempotency_key":"key-1","run":"run-1","step":"each[2].send"}}]`)

	output, failed = node.Attempt(t.Context(), nodetest.Request(t, workflow.ModeNone, "", `{"function": "arn:aws:lambda:us-east-2:111122223333:function:f"}`))
	nodetest.WantOutput(t, output, failed, `["us-east-2",{},{"custom":{"attempt":"2","run":"run-1","step":"each[2].send"}}]`)
}

func TestErrorsAreSortedAndNeverRetried(t *testing.T) {
	for _, c := range []struct {
		status     int
		code, body string
		want       action.Failure
	}{
		{200, "", `{"errorType": "KeyError", "errorMessage": "sku"}`, action.Failure{Category: failure.Failed, Message: "KeyError: sku"}},
		{200, "", `{"errorType": "rate_limited", "errorMessage": "slow"}`, action.Failure{Category: failure.RateLimited}},
		{200, "", `{"errorType": "NotFound"}`, action.Failure{Category: failure.NotFound}},
		{200, "", `{"errorType": "RefusedRateLimited"}`, action.Failure{Category: failure.RateLimited, Refused: true}},
		{200, "", `{"errorType": "Refused"}`, action.Failure{Category: failure.Failed, Refused: true}},
		{200, "", `{"errorType": "Runtime.ImportModuleError"}`, action.Failure{Category: failure.Failed, Refused: true}},
		{502, "KMSDisabledException", `{}`, action.Failure{Category: failure.Unavailable, Status: 502, Refused: true}},
		{200, "", `out of memory`, action.Failure{Category: failure.Failed, Message: "out of memory"}},
		{429, "TooManyRequestsException", `{"message": "Rate exceeded"}`, action.Failure{Category: failure.RateLimited, Status: 429, Refused: true, Message: "Rate exceeded"}},
		{502, "EC2ThrottledException", `{}`, action.Failure{Category: failure.RateLimited, Status: 502, Refused: true}},
		{409, "ResourceConflictException", `{}`, action.Failure{Category: failure.Unavailable, Status: 409, Refused: true}},
		{404, "ResourceNotFoundException", `{}`, action.Failure{Category: failure.NotFound, Status: 404, Refused: true}},
		{403, "AccessDeniedException", `{}`, action.Failure{Category: failure.Auth, Status: 403, Refused: true}},
		{500, "ServiceException", `{}`, action.Failure{Category: failure.Unavailable, Status: 500}},
		{503, "", `<html>`, action.Failure{Category: failure.Unavailable, Status: 503}},
		{0, "", "", action.Failure{Category: failure.Network, Message: "connection was lost"}},
	} {
		var calls atomic.Int32
		url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			if _, _ = io.Copy(io.Discard, r.Body); c.status == 0 {
				nodetest.HangUp()
			}
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
			w.Header().Set("X-Amzn-Errortype", c.code)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		_, failed := New(nodetest.AWS(url)).Attempt(t.Context(), nodetest.Request(t, workflow.ModeKey, "", call))
		nodetest.WantFailure(t, failed, c.want)
		if calls.Load() != 1 {
			t.Errorf("%d %s: there were %d calls", c.status, c.code, calls.Load())
		}
	}
}

func TestASensitiveFunctionsErrorShowsNothing(t *testing.T) {
	url := nodetest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		_, _ = io.WriteString(w, `{"errorType": "Card4242", "errorMessage": "card 4242"}`)
	})
	request := nodetest.Request(t, workflow.ModeCareful, "", call)
	request.Step = &workflow.Step{Action: &workflow.Action{Sensitive: true}}
	if _, failed := New(nodetest.AWS(url)).Attempt(t.Context(), request); failed == nil || strings.Contains(failed.Message, "4242") {
		t.Errorf("got %+v", failed)
	}
}

func TestNothingSentIsRefused(t *testing.T) {
	closed := nodetest.AWS("http://" + testtools.FreeAddress(t))
	signedOut := func(ctx context.Context) (aws.Config, error) {
		config, err := closed(ctx)
		config.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{}, errors.New("expired")
		})
		return config, err
	}
	for _, c := range []struct {
		node     *Node
		settings string
		category failure.Category
	}{
		{New(closed), call, failure.Network},
		{New(signedOut), call, failure.Auth},
		{New(closed), `{"payload": 1}`, failure.BadRequest},
		{New(closed), `{"function": "f", "payload": "` + strings.Repeat("x", payloadBytes) + `"}`, failure.TooLarge},
	} {
		_, failed := c.node.Attempt(t.Context(), nodetest.Request(t, workflow.ModeKey, "", c.settings))
		nodetest.WantFailure(t, failed, action.Failure{Category: c.category, Refused: true})
	}
}
