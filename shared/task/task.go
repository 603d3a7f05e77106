// Package task is what passes between a state machine and its handlers. It holds no user data.
//
// A machine that is running keeps its definition across a deploy, so handlers must go on
// reading every payload that an earlier release's machines send.
package task

import (
	"strconv"
	"time"

	"github.com/reprise/reprise/shared/failure"
)

// The placeholders by which a compiled machine names its functions.
const (
	// StepFunction runs actions. It is the only one with secrets, and has no hold on the engine.
	StepFunction = "${StepFunction}"
	// FlowFunction runs every other step, and the ends of containers and failure paths.
	FlowFunction = "${FlowFunction}"
	// SettleFunction ends an execution.
	SettleFunction = "${SettleFunction}"
)

// Run names the walk that a Task belongs to.
type Run struct {
	ID        string `json:"id"`
	Execution int    `json:"execution"`
	// Segment counts the machine executions that this execution has used up.
	Segment int    `json:"segment"`
	Plan    string `json:"plan"`
}

// Input starts a machine.
type Input struct {
	Run Run `json:"run"`
	// Entry is the id of the top-level Task to begin at, or EntrySettle.
	Entry string `json:"entry"`
	// Items is empty, and Caught null: a machine can only read fields that are there.
	Items  []int   `json:"items"`
	Caught *Caught `json:"caught"`
	// Keeper is set, in place of all the rest, for the machine that looks after a service.
	Keeper *Keeper `json:"keeper,omitempty"`
}

// Keeper names one machine execution that looks after a service. Only the one with the latest Number acts.
type Keeper struct {
	Service string `json:"service"`
	Number  int    `json:"number"`
}

// KeeperMachine is how the embedded engine knows the keepers' machine.
const KeeperMachine = "keeper"

// The values of Reply.Enter for OpTend. With 0, the keeper's work is done.
const (
	KeeperProbes = iota + 1
	KeeperGoesOn
)

// EntrySettle is the Entry of a walk that has no step left to take.
const EntrySettle = "(settle)"

// Caught is the error that a Catch clause took.
type Caught struct {
	Error string `json:"Error"`
	Cause string `json:"Cause"`
}

// Op is what a Task asks of its handler.
type Op string

// The operations.
const (
	// OpStep takes a step as far as it can go now, with the steps that ride along.
	OpStep Op = "step"
	// OpAhead takes the steps of a stretch one after another, for as long as they succeed.
	OpAhead Op = "ahead"
	// OpLane takes one item of a foreach after another, and runs ahead through each.
	OpLane Op = "lane"
	// OpClose ends a switch, a parallel, or a foreach whose Map failed.
	OpClose Op = "close"
	// OpEdge ends a failure path.
	OpEdge Op = "edge"
	// OpAwait leaves a task token with a step that waits.
	OpAwait Op = "await"
	// OpSettle ends the execution.
	OpSettle Op = "settle"
	// OpTend has a keeper alert, wake steps or wait, and OpProbe has it try the service once.
	OpTend  Op = "tend"
	OpProbe Op = "probe"
)

// Request is a Task's payload.
type Request struct {
	Op  Op  `json:"op"`
	Run Run `json:"run"`
	// Items holds the slot of each enclosing foreach item, outermost first.
	Items []int  `json:"items,omitempty"`
	Step  string `json:"step,omitempty"`
	Edge  int    `json:"edge,omitempty"`
	Token string `json:"token,omitempty"`

	// Entry is that of the Input, for the Task that a machine starts at.
	Entry string `json:"entry,omitempty"`
	// InLanes is set for a foreach whose Map runs lanes, and not a batch of items. Lane comes with OpLane.
	InLanes bool  `json:"in_lanes,omitempty"`
	Lane    *Lane `json:"lane,omitempty"`
	// Keeper comes with OpTend and OpProbe, in place of Run.
	Keeper *Keeper `json:"keeper,omitempty"`
	// Caught and Context come with OpSettle.
	Caught  *Caught  `json:"caught,omitempty"`
	Context *Context `json:"context,omitempty"`
}

// Context is the part of Step Functions' $$.Execution that shows a Redrive.
type Context struct {
	RedriveCount int        `json:"RedriveCount"`
	RedriveTime  *time.Time `json:"RedriveTime,omitempty"`
}

// Reply is a Task's result.
type Reply struct {
	// Enter is 0 to go on to the next step. Otherwise the machine enters the step: its Map, its
	// Parallel, its wait for a token, or the switch case of that number, counted from 1. For OpLane
	// it is an Onward, or 0 once the lane has no item left.
	Enter int `json:"enter"`
	// Batch holds the Items of each iteration of the Map.
	Batch [][]int `json:"batch,omitempty"`
	// Lanes takes its place for a foreach that is InLanes.
	Lanes []Lane `json:"lanes,omitempty"`
	// These three answer OpLane, and become the state of the lane's iteration.
	Run   *Run  `json:"run,omitempty"`
	Items []int `json:"items,omitempty"`
	Lane  *Lane `json:"lane,omitempty"`
	// Seconds bounds the wait for a token.
	Seconds int `json:"seconds,omitempty"`
}

// Signal is an error by which a handler picks a Retry or Catch clause.
type Signal struct {
	Name    string
	Message string
}

func (s *Signal) Error() string { return s.Name + ": " + s.Message }

// The names of signals.
const (
	// Retry asks for the step's own back-off.
	Retry = "Reprise.Retry"
	// Wait asks to be called again at the time in the message.
	Wait = "Reprise.Wait"
	// Park sends an action's machine through the flow function, which may wait for a token.
	Park = "Reprise.Park"
	// Wake ends a wait for a token that has nothing left to wait for.
	Wake = "Reprise.Wake"
	// Failed passes a failure outward.
	Failed = "Reprise.Failed"
	// Stop means that the run, or a container around the step, is no longer going.
	Stop = "Reprise.Stop"
	// Continue moves the run to a fresh machine execution, before its history fills up.
	Continue = "Reprise.Continue"
	// Cancelled fails the machine execution of a cancelled run.
	Cancelled = "Reprise.Cancelled"
)

// EdgeName is the signal that takes a step's edge.
func EdgeName(edge int) string { return "Reprise.Edge." + strconv.Itoa(edge) }

// FailureName is the signal that fails the machine execution of a failed run.
func FailureName(category failure.Category) string { return "Reprise.Run." + string(category) }

// WaitUntil returns the signal that has the machine call again at the given time.
func WaitUntil(at time.Time) *Signal {
	const milliseconds = "2006-01-02T15:04:05.000Z"
	return &Signal{Name: Wait, Message: at.UTC().Add(time.Millisecond - 1).Format(milliseconds)}
}
