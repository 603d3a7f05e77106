// Package sfn is the engine on AWS Step Functions. A Ref's Machine is a state machine version's ARN.
package sfn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	states "github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/task"
)

// Client is the part of the SDK's client that the engine calls. Each call may be sent twice
// without harm, so the SDK's own retries stay on.
type Client interface {
	StartExecution(context.Context, *states.StartExecutionInput, ...func(*states.Options)) (*states.StartExecutionOutput, error)
	StopExecution(context.Context, *states.StopExecutionInput, ...func(*states.Options)) (*states.StopExecutionOutput, error)
	DescribeExecution(context.Context, *states.DescribeExecutionInput, ...func(*states.Options)) (*states.DescribeExecutionOutput, error)
	SendTaskSuccess(context.Context, *states.SendTaskSuccessInput, ...func(*states.Options)) (*states.SendTaskSuccessOutput, error)
}

// maxCause is the longest cause that StopExecution takes.
const maxCause = 32768

// Engine implements engine.Engine.
type Engine struct{ client Client }

// New returns an engine that calls Step Functions through the client.
func New(client Client) *Engine { return &Engine{client} }

// Start implements engine.Engine.
func (e *Engine) Start(ctx context.Context, ref engine.Ref, input task.Input) error {
	if input.Items == nil {
		input.Items = []int{}
	}
	encoded, err := jsonvalue.Marshal(input)
	if err != nil {
		return fmt.Errorf("encode the input of %s: %w", ref.Name, err)
	}
	_, err = e.client.StartExecution(ctx, &states.StartExecutionInput{
		StateMachineArn: &ref.Machine, Name: &ref.Name, Input: aws.String(string(encoded)),
	})
	if is[*types.StateMachineDoesNotExist](err) || is[*types.StateMachineDeleting](err) {
		err = fmt.Errorf("%w: %w", engine.ErrNoMachine, err)
	}
	// The name belongs to one segment of one execution of one run, so whoever took it did our
	// work. If that execution has failed since, the sweep finds out through Describe.
	if err != nil && !is[*types.ExecutionAlreadyExists](err) {
		return fmt.Errorf("start the execution %s: %w", ref.Name, err)
	}
	return nil
}

// Stop implements engine.Engine.
func (e *Engine) Stop(ctx context.Context, ref engine.Ref, cause string) error {
	execution, err := executionARN(ref)
	if err != nil {
		return err
	}
	cause = strings.ToValidUTF8(cause[:min(len(cause), maxCause)], "")
	_, err = e.client.StopExecution(ctx, &states.StopExecutionInput{
		ExecutionArn: &execution, Error: aws.String(task.Stop), Cause: &cause,
	})
	if err != nil && !is[*types.ExecutionDoesNotExist](err) {
		return fmt.Errorf("stop the execution %s: %w", ref.Name, err)
	}
	return nil
}

// Wake implements engine.Engine.
func (e *Engine) Wake(ctx context.Context, token string) error {
	_, err := e.client.SendTaskSuccess(ctx, &states.SendTaskSuccessInput{TaskToken: &token, Output: aws.String("{}")})
	spent := is[*types.TaskTimedOut](err) || is[*types.TaskDoesNotExist](err) || is[*types.InvalidToken](err)
	if err != nil && !spent {
		return fmt.Errorf("answer a task token: %w", err)
	}
	return nil
}

// Describe implements engine.Engine. The answer may lag: a new execution can still be Missing.
func (e *Engine) Describe(ctx context.Context, ref engine.Ref) (engine.State, error) {
	execution, err := executionARN(ref)
	if err != nil {
		return "", err
	}
	found, err := e.client.DescribeExecution(ctx, &states.DescribeExecutionInput{ExecutionArn: &execution})
	switch {
	case is[*types.ExecutionDoesNotExist](err):
		return engine.Missing, nil
	case err != nil:
		return "", fmt.Errorf("describe the execution %s: %w", ref.Name, err)
	case found.Status == types.ExecutionStatusPendingRedrive:
		return engine.Running, nil
	}
	return engine.Refine(engine.State(found.Status), aws.ToString(found.Error), aws.ToString(found.Cause)), nil
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
