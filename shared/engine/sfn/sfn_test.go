package sfn_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	states "github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/aws/smithy-go"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/engine/sfn"
	"github.com/reprise/reprise/shared/task"
)

const (
	machines  = "arn:aws:states:eu-west-1:123456789012:stateMachine:"
	execution = "arn:aws:states:eu-west-1:123456789012:execution:Checkout-abc:RUN-2-0"
)

var (
	ref       = engine.Ref{Machine: machines + "Checkout-abc:7", Name: "RUN-2-0"}
	throttled = &smithy.GenericAPIError{Code: "ThrottlingException"}
)

// service keeps the last request of each kind, and fails every call with err, wrapped as the SDK does.
type service struct {
	err       error
	status    types.ExecutionStatus
	started   *states.StartExecutionInput
	stopped   *states.StopExecutionInput
	described *states.DescribeExecutionInput
	woken     *states.SendTaskSuccessInput
}

func (s *service) failure() error {
	if s.err == nil {
		return nil
	}
	return &smithy.OperationError{ServiceID: "SFN", Err: s.err}
}

func (s *service) StartExecution(_ context.Context, in *states.StartExecutionInput, _ ...func(*states.Options)) (*states.StartExecutionOutput, error) {
	s.started = in
	return nil, s.failure()
}

func (s *service) StopExecution(_ context.Context, in *states.StopExecutionInput, _ ...func(*states.Options)) (*states.StopExecutionOutput, error) {
	s.stopped = in
	return nil, s.failure()
}

func (s *service) DescribeExecution(_ context.Context, in *states.DescribeExecutionInput, _ ...func(*states.Options)) (*states.DescribeExecutionOutput, error) {
	s.described = in
	return &states.DescribeExecutionOutput{Status: s.status}, s.failure()
}

func (s *service) SendTaskSuccess(_ context.Context, in *states.SendTaskSuccessInput, _ ...func(*states.Options)) (*states.SendTaskSuccessOutput, error) {
	s.woken = in
	return nil, s.failure()
}

func TestStartNamesTheVersionAndSendsEveryField(t *testing.T) {
	aws := &service{}
	input := task.Input{Run: task.Run{ID: "RUN", Execution: 2, Plan: "abc"}, Entry: "ship"}
	if err := sfn.New(aws).Start(t.Context(), ref, input); err != nil {
		t.Fatal(err)
	}
	want := `{"run":{"id":"RUN","execution":2,"segment":0,"plan":"abc"},"entry":"ship","items":[],"caught":null}`
	if got := aws.started; *got.StateMachineArn != ref.Machine || *got.Name != ref.Name || *got.Input != want {
		t.Errorf("started %s as %s with %s", *got.StateMachineArn, *got.Name, *got.Input)
	}
}

func TestStopFitsItsCause(t *testing.T) {
	aws := &service{}
	if err := sfn.New(aws).Stop(t.Context(), ref, strings.Repeat("€", 20_000)); err != nil {
		t.Fatal(err)
	}
	if got := aws.stopped; *got.ExecutionArn != execution || len(*got.Cause) > 32768 || !utf8.ValidString(*got.Cause) {
		t.Errorf("stopped %s with a cause of %d bytes", *got.ExecutionArn, len(*got.Cause))
	}
}

func TestOnlyWorkAlreadyDoneIsNoError(t *testing.T) {
	ctx := t.Context()
	calls := map[string]func(*sfn.Engine) error{
		"start": func(e *sfn.Engine) error { return e.Start(ctx, ref, task.Input{}) },
		"stop":  func(e *sfn.Engine) error { return e.Stop(ctx, ref, "cancelled") },
		"wake":  func(e *sfn.Engine) error { return e.Wake(ctx, "token") },
		"describe": func(e *sfn.Engine) error {
			_, err := e.Describe(ctx, ref)
			return err
		},
	}
	for _, c := range []struct {
		call     string
		answer   error
		harmless bool
	}{
		{"start", &types.ExecutionAlreadyExists{}, true},
		{"start", &types.ExecutionLimitExceeded{}, false},
		{"start", &types.StateMachineDoesNotExist{}, false},
		{"start", throttled, false},
		{"stop", &types.ExecutionDoesNotExist{}, true},
		{"stop", throttled, false},
		{"wake", &types.TaskTimedOut{}, true},
		{"wake", &types.TaskDoesNotExist{}, true},
		{"wake", &types.InvalidToken{}, true},
		{"wake", throttled, false},
		{"describe", throttled, false},
	} {
		t.Run(fmt.Sprintf("%s %T", c.call, c.answer), func(t *testing.T) {
			err := calls[c.call](sfn.New(&service{err: c.answer}))
			if c.harmless && err != nil || !c.harmless && !errors.Is(err, c.answer) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestDescribe(t *testing.T) {
	for want, aws := range map[engine.State]*service{
		engine.TimedOut: {status: types.ExecutionStatusTimedOut},
		engine.Aborted:  {status: types.ExecutionStatusAborted},
		engine.Running:  {status: types.ExecutionStatusPendingRedrive},
		engine.Missing:  {err: &types.ExecutionDoesNotExist{}},
	} {
		got, err := sfn.New(aws).Describe(t.Context(), ref)
		if got != want || err != nil || *aws.described.ExecutionArn != execution {
			t.Errorf("%s is %s (%v), want %s", *aws.described.ExecutionArn, got, err, want)
		}
	}
}

func TestAMachineOfAnotherEngineIsRefused(t *testing.T) {
	local := engine.Ref{Machine: "3f2a", Name: "RUN-1-0"}
	if err := sfn.New(&service{}).Stop(t.Context(), local, ""); err == nil || !strings.Contains(err.Error(), `"3f2a"`) {
		t.Errorf("got %v", err)
	}
}
