package embedded

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/interpreter"
)

// The JSON of the lambda:invoke integration.
type (
	invocation struct {
		FunctionName string
		Payload      task.Request
	}
	response struct {
		Payload    task.Reply
		StatusCode int
	}
	functionError struct {
		Message string `json:"errorMessage"`
		Type    string `json:"errorType"`
	}
)

// invoke does for a Task what Lambda does.
func (e *Engine) invoke(call interpreter.Call) ([]byte, *interpreter.Failure) {
	if !e.enter() {
		return nil, failureOf(ErrClosed)
	}
	defer e.leave()
	result, err := e.handle(call.Input)
	if err == nil {
		return result, nil
	}
	failure := failureOf(err)
	if failure.Error == asl.ErrorLambdaUnknown {
		e.config.Log.Warn("a handler crashed", "state", call.State, "error", err)
	}
	return nil, failure
}

func (e *Engine) handle(input string) (result []byte, err error) {
	defer func() {
		if value := recover(); value != nil {
			e.config.Log.Error("a handler panicked", "panic", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	var in invocation
	if err := json.Unmarshal([]byte(input), &in); err != nil {
		return nil, fmt.Errorf("read the payload: %w", err)
	}
	reply, err := e.config.Invoke(e.config.Context, in.FunctionName, in.Payload)
	if err != nil {
		return nil, err
	}
	return json.Marshal(response{Payload: reply, StatusCode: 200})
}

func failureOf(err error) *interpreter.Failure {
	reported := functionError{Type: asl.ErrorLambdaUnknown, Message: err.Error()}
	if signal, ok := errors.AsType[*task.Signal](err); ok {
		reported = functionError{Type: signal.Name, Message: signal.Message}
	}
	cause, _ := jsonvalue.Marshal(reported) // Two strings always encode.
	return &interpreter.Failure{Error: reported.Type, Cause: string(cause)}
}
