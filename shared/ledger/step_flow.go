package ledger

import (
	"slices"
	"time"

	"github.com/reprise/reprise/shared/failure"
)

// EdgeState is the part of a Step that tells what edges have done with it.
type EdgeState struct {
	Handling Handling `json:"handling,omitzero"`
	// Jumped is set on a step that is skipped because an edge went past it.
	Jumped bool `json:"jumped,omitempty"`
	// Ends is set if an edge's `then: end` went through this step; Output is then that edge's.
	Ends bool `json:"ends,omitempty"`
}

// Handling is what became of a step's failure.
type Handling struct {
	// Edge is the number, from 1, of the edge that took it.
	Edge     int  `json:"edge,omitempty"`
	Absorbed bool `json:"absorbed,omitempty"`
	// Spent is set once the failure path has ended in `then: fail`.
	Spent bool `json:"spent,omitempty"`
	// Fault is the failure of the edge's `output`, which goes outward in place of the step's.
	Fault *failure.Error `json:"fault,omitempty"`
	// ResumedIn is the last execution that went on with the failure path of an earlier one.
	ResumedIn int `json:"resumed_in,omitempty"`
	// Stands is set if Output is the edge's `output`, which stands in for the failed step's.
	Stands bool `json:"stands,omitempty"`
}

// ContainerState is the part of a Step that only containers and calls have.
type ContainerState struct {
	// Entered is set once a parallel has begun, a foreach has its list, a repeat its first round, or a call its child.
	Entered bool `json:"entered,omitempty"`
	// Cause is the first failure inside a parallel, a repeat or a fail_fast foreach. It stops all beneath.
	Cause *failure.Error `json:"cause,omitempty"`
	// Doubts are the writes in doubt inside a container that failed.
	Doubts []*failure.Error `json:"doubts,omitempty"`
	Case   *Case            `json:"case,omitempty"`
	Loop   *Loop            `json:"loop,omitempty"`
	Call   *Call            `json:"call,omitempty"`
}

// Case is the branch that a switch chose.
type Case struct {
	// Number counts from 1; 0 is none. First, the id of its first step, finds it in a later plan.
	Number int    `json:"number"`
	First  string `json:"first,omitempty"`
}

// Call ties a call to its child run.
type Call struct {
	Run string `json:"run"`
	// Execution is the child's execution that this step waits for, or took its result from.
	Execution int `json:"execution"`
	// Incomplete is set if the child succeeded with something left to replay.
	Incomplete bool `json:"incomplete,omitempty"`
	// Left holds the runs that earlier definitions called here, of other workflows. An erasure must find them.
	Left []string `json:"left,omitempty"`
}

// Then gives the call that follows this one, which may be nil, with the given run as its child.
func (c *Call) Then(run string) *Call {
	next := &Call{Run: run, Execution: 1}
	if c != nil {
		next.Left = slices.DeleteFunc(c.Runs(), func(id string) bool { return id == run })
	}
	return next
}

// Runs lists all the runs that the step has called.
func (c *Call) Runs() []string { return append([]string{c.Run}, c.Left...) }

// WaitState is the part of a Step that tells what it waits for.
type WaitState struct {
	// NotBefore is the time of the next attempt, or the end of a wait.
	NotBefore time.Time `json:"not_before,omitzero"`
	// Unwaited is set if the attempt before was made while running ahead, so that the step's own Task has yet to start the back-off.
	Unwaited bool   `json:"unwaited,omitempty"`
	Gate     *Gate  `json:"gate,omitempty"`
	Await    *Await `json:"await,omitempty"`
	// Had is the event that an await last took. It outlasts the execution, so that a replay gets it again.
	Had *HadEvent `json:"had,omitempty"`
	// WaitingFor is set while the step is Waiting for anything but a gate's answer.
	WaitingFor *WaitingFor `json:"waiting_for,omitempty"`
	// Admission is the next attempt's leave to go to its service.
	Admission *Admission `json:"admission,omitempty"`
	// Token wakes the machine at a gate or a call.
	Token string `json:"token,omitempty"`
}

// Gate is an approval.
type Gate struct {
	Prompt    string    `json:"prompt"`
	Approvers []string  `json:"approvers,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Await says which events an await takes, and until when.
type Await struct {
	Line      string    `json:"line"`
	Since     time.Time `json:"since"`
	ExpiresAt time.Time `json:"expires_at"`
}

// HadEvent is a run's own copy of an event.
type HadEvent struct {
	Line string    `json:"line"`
	At   time.Time `json:"at"`
	Data Value     `json:"data,omitzero"`
}
