// Package interpreter runs state machines as Step Functions runs STANDARD ones, within the same
// limits on payloads and history. It covers the part of the language that the compiler writes.
//
// It waits and forks only through its clock's AfterFunc, and holds no lock while it calls out.
// So it is deterministic on a virtual clock, and an execution that waits has no goroutine.
package interpreter

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
)

// Interpreter is what executions share. On a real clock its functions are called concurrently.
type Interpreter struct {
	Clock clock.Clock
	// Random gives a number from 0 up to 1, for jitter.
	Random func() float64
	// WholeSeconds drops the fraction from the time that a Wait waits for, as Step Functions does.
	WholeSeconds bool
	// Invoke does one attempt of a Task, and returns its result as JSON. It is never interrupted:
	// after a timeout, a stop or a sibling's failure, what it returns is dropped. So is the result
	// of a Task that waits for its token, though not the failure.
	Invoke func(call Call) ([]byte, *Failure)
	// Ended, if set, is called once for each end of an execution.
	Ended func(execution *Execution, status Status)
	// Entered, if set, is told of each state that is entered. It must not call the execution.
	Entered func(state string)
}

// Call is one attempt of a Task.
type Call struct {
	State    string
	Resource string
	// Input is the Task's Parameters, filled in, as JSON.
	Input string
	// Token is set if the Task waits for it.
	Token string
}

// Failure is an error as the States Language has it. Either field can be empty.
type Failure struct {
	Error string
	Cause string
	// onlyByName keeps wildcards from matching.
	onlyByName bool
}

// Status is how an execution stands.
type Status struct {
	State engine.State
	// Output is the JSON of an execution that succeeded, and Failure tells why another ended.
	Output  string
	Failure Failure
	Counts
}

// Counts measures an execution, over all its redrives.
type Counts struct {
	// States counts the states entered, and Retries the further attempts. AWS bills for both.
	States, Retries int
	// Events is the length that its history would have on AWS.
	Events int
}

// New prepares an execution, for Start. The id must be unique among executions that share task
// tokens; it and the name show in $$.Execution.
func (in *Interpreter) New(machine *Machine, id, name string, input []byte) (*Execution, error) {
	if len(input) > asl.MaxPayloadBytes {
		return nil, errors.New(tooLarge("The input").Cause)
	}
	data, err := compact(input)
	if err != nil {
		return nil, fmt.Errorf("the input is not JSON: %w", err)
	}
	x := &Execution{interpreter: in, machine: machine, id: id, name: name, input: data, started: in.Clock.Now()}
	x.status = Status{State: engine.Running, Counts: Counts{Events: 1}}
	x.root = thread{execution: x, state: machine.start, input: data}
	return x, nil
}

// tokenSeparator follows the execution's id in a task token.
const tokenSeparator = "#"

// TokenOwner returns the id of the execution that made a task token.
func TokenOwner(token string) string {
	return token[:max(strings.LastIndex(token, tokenSeparator), 0)]
}
