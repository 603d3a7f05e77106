package lambdas

import (
	"context"
	"errors"

	"github.com/aws/aws-lambda-go/lambda/messages"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/reprise/reprise/shared/task"
)

// crash is the errorType of every error that is not a signal or a throttle. The runtime logs it.
const crash = "Reprise.Crash"

// Task is the handler of a machine's Task.
type Task = Handler[task.Request, task.Reply]

// Tasks names a handler's errors for the machine's Retry and Catch clauses. Left alone, the
// runtime would name each after its outermost Go type.
func Tasks(handle Task) Task {
	return func(ctx context.Context, request task.Request) (task.Reply, error) {
		reply, err := handle(ctx, request)
		if err == nil {
			return reply, nil
		}
		// The runtime keeps the name only of this very type: by value, and not wrapped.
		if signal, ok := errors.AsType[*task.Signal](err); ok {
			return reply, messages.InvokeResponse_Error{Type: signal.Name, Message: signal.Message}
		}
		name := crash
		if retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() {
			name = task.Throttled
		}
		return reply, messages.InvokeResponse_Error{Type: name, Message: "run " + request.Run.ID + ": " + err.Error()}
	}
}
