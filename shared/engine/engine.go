// Package engine is what the handlers ask of whatever runs the state machines.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/task"
)

// Engine is Step Functions on AWS, and the embedded interpreter on a laptop.
type Engine interface {
	// Start begins a machine execution. One of that name that exists already is no error.
	Start(ctx context.Context, ref Ref, input task.Input) error
	// Stop aborts a machine execution. One that has ended or never began is no error.
	Stop(ctx context.Context, ref Ref, cause string) error
	// Wake answers a task token. One that is spent or unknown is no error.
	Wake(ctx context.Context, token string) error
	Describe(ctx context.Context, ref Ref) (State, error)
}

// Ref names one machine execution.
type Ref struct {
	// Machine is a workflow.Deployed's.
	Machine string
	Name    string
}

// State is how a machine execution stands, spelled as in Step Functions.
type State string

// The states.
const (
	Running   State = "RUNNING"
	Succeeded State = "SUCCEEDED"
	Failed    State = "FAILED"
	TimedOut  State = "TIMED_OUT"
	Aborted   State = "ABORTED"
	// Full is Failed, for no other reason than that the history reached its limit.
	Full State = "FULL"
	// Missing means that the engine knows no such execution.
	Missing State = "MISSING"
)

// ErrNoMachine is Start's error for a machine, or a version of one, that has been deleted.
var ErrNoMachine = errors.New("the state machine has been deleted")

// Refine tells Full from Failed, by the error and the cause with which an execution ended.
func Refine(state State, name, cause string) State {
	if state == Failed && name == "States.Runtime" && strings.Contains(cause, "maximum number of history events") {
		return Full
	}
	return state
}

// Name is unique to a run, an execution and a segment, so that starting it twice starts it once.
// life tells apart runs of one id, since Step Functions remembers a name for 90 days.
func Name(run task.Run, life string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s-%d-%d-%s", run.ID, run.Execution, run.Segment, life), "-")
}

// ParseName reads what Name wrote, all but the plan and the life. It reports false for any other name.
func ParseName(name string) (task.Run, bool) {
	parts := strings.Split(name, "-")
	if len(parts) != 3 && len(parts) != 4 {
		return task.Run{}, false
	}
	execution, badExecution := strconv.Atoi(parts[1])
	segment, badSegment := strconv.Atoi(parts[2])
	return task.Run{ID: parts[0], Execution: execution, Segment: segment}, badExecution == nil && badSegment == nil
}
