package uses

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/workflow"
)

type order struct {
	Count int `json:"count"`
	Price any `json:"price"`
}

func attempt(t *testing.T, with string, run func(context.Context, node.Call, order) (any, error)) (any, *action.Failure) {
	t.Helper()
	registry, err := node.NewRegistry(node.Define("reserve", run))
	if err != nil {
		t.Fatal(err)
	}
	request := nodetest.Request(t, workflow.ModeKey, "", with)
	request.Step = &workflow.Step{Action: &workflow.Action{Uses: "reserve"}}
	return Node{Registry: registry}.Attempt(t.Context(), request)
}

func TestANodeGetsItsCallAndItsInput(t *testing.T) {
	echo := func(_ context.Context, call node.Call, in order) (any, error) {
		return []any{fmt.Sprint(call), in}, nil
	}
	output, failed := attempt(t, `{"count": 2, "price": 19.90}`, echo)
	nodetest.WantOutput(t, output, failed, `["{key-1 run-1 shop each[2].send 2}",{"count":2,"price":19.90}]`)
	output, failed = attempt(t, `null`, echo)
	nodetest.WantOutput(t, output, failed, `["{key-1 run-1 shop each[2].send 2}",{"count":0,"price":null}]`)

	for with, words := range map[string]string{
		`{"cuont": 2}`: `unknown field "cuont"`, `{"count": "2"}`: "with.count must be a whole number", `[]`: "with must be an object",
	} {
		_, failed := attempt(t, with, echo)
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Refused: true, Message: words})
	}
}

func TestMarksKeepTheirMeaningWhenWrapped(t *testing.T) {
	cause := errors.New("no stock")
	for _, c := range []struct {
		err  error
		want action.Failure
	}{
		{cause, action.Failure{Category: failure.Failed}},
		{node.Retriable(cause), action.Failure{Category: failure.Unavailable, Refused: true}},
		{node.Permanent(cause), action.Failure{Category: failure.Failed, Refused: true}},
		{node.InDoubt(cause), action.Failure{Category: failure.Unavailable}},
		{node.RetryAfter(cause, time.Minute), action.Failure{Category: failure.RateLimited, Refused: true, RetryAfter: time.Minute}},
		{node.InDoubt(node.Fail(node.Timeout, cause)), action.Failure{Category: failure.Timeout}},
		{node.Permanent(node.InDoubt(node.Retriable(cause))), action.Failure{Category: failure.Failed}},
		{errors.Join(node.Fail(node.Auth, cause), node.InDoubt(cause)), action.Failure{Category: failure.Auth}},
		{node.Fail("nonsense", cause), action.Failure{Category: failure.Failed, Refused: true}},
	} {
		_, failed := attempt(t, `{}`, func(context.Context, node.Call, order) (any, error) { return nil, fmt.Errorf("reserve: %w", c.err) })
		c.want.Message = "reserve: no stock"
		nodetest.WantFailure(t, failed, c.want)
	}
}

func TestANodeThatMisbehaves(t *testing.T) {
	for want, misbehave := range map[action.Failure]func(context.Context) (any, error){
		{Category: failure.Crash, Message: "reserve panicked: oops (uses_test.go:"}: func(context.Context) (any, error) { panic("oops") },
		{Category: failure.Crash, Message: "without returning"}: func(context.Context) (any, error) {
			runtime.Goexit()
			return nil, nil
		},
		{Category: failure.Failed, Applied: true, Message: "NaN"}: func(context.Context) (any, error) { return math.NaN(), nil },
		{Category: failure.Timeout, Message: "within 1m0s"}: func(ctx context.Context) (any, error) {
			<-ctx.Done()
			return nil, fmt.Errorf("query: %w", ctx.Err())
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, failed := attempt(t, `{}`, func(ctx context.Context, _ node.Call, _ order) (any, error) { return misbehave(ctx) })
			nodetest.WantFailure(t, failed, want)
		})
	}
}

func TestANodeThatIgnoresItsContextTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan any)
		defer close(release)
		_, failed := attempt(t, `{}`, func(context.Context, node.Call, order) (any, error) { return <-release, nil })
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.Timeout})
	})
}
