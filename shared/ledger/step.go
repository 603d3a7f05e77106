package ledger

import (
	"encoding/json"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

// Step is the record of one step of a run, across all its executions.
type Step struct {
	Stored
	Run string `json:"run"`
	Address
	// Path is as of the last write. It is out of date only inside a Loop that is Reordered.
	Path   string        `json:"path"`
	Kind   workflow.Kind `json:"kind"`
	Status Status        `json:"status"`
	// Execution is the one in which the step last began, and Changed the last one that gave it a
	// result, such as an edge's output.
	Execution int       `json:"execution"`
	Changed   int       `json:"changed"`
	StartedAt time.Time `json:"started_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`

	Input Value `json:"input,omitzero"`
	// Deferred lists the fields of Input that are evaluated for each attempt.
	Deferred []Deferred     `json:"deferred,omitempty"`
	Output   Value          `json:"output,omitzero"`
	Error    *failure.Error `json:"error,omitempty"`
	Attempts []Attempt      `json:"attempts,omitempty"`
	// Lines are the step's part of the run log, besides what Attempts tell.
	Lines []Line `json:"lines,omitempty"`

	// Lease is held while the last attempt is in flight.
	Lease *Lease `json:"lease,omitempty"`
	// NotBefore is the time of the next attempt, or the end of a wait.
	NotBefore time.Time `json:"not_before,omitzero"`
	Effect    Effect    `json:"effect,omitzero"`
	Undone    *Undo     `json:"undone,omitempty"`

	Handling Handling `json:"handling,omitzero"`
	// Jumped is set on a step that is skipped because an edge went past it.
	Jumped bool `json:"jumped,omitempty"`
	// Ends is set if an edge's `then: end` went through this step; Output is then that edge's.
	Ends bool `json:"ends,omitempty"`

	// Changes are what a replay asks of the step, by the path in its called run; "" is the step itself.
	Changes   map[string]Change `json:"changes,omitempty"`
	AmendedIn int               `json:"amended_in,omitempty"`

	// Entered is set once a parallel has begun, a foreach has its list, or a call its child.
	Entered bool `json:"entered,omitempty"`
	// Cause is the first failure inside a parallel or a fail_fast foreach. It stops all beneath.
	Cause *failure.Error `json:"cause,omitempty"`
	// Doubts are the writes in doubt inside a container that failed.
	Doubts []*failure.Error `json:"doubts,omitempty"`
	Case   *Case            `json:"case,omitempty"`
	Loop   *Loop            `json:"loop,omitempty"`
	Gate   *Gate            `json:"gate,omitempty"`
	Call   *Call            `json:"call,omitempty"`
	// Token wakes the machine at a gate or a call.
	Token string `json:"token,omitempty"`
}

// Deferred is a field that mentions step.key, a secret or a sensitive output, or computes with a
// value that holds a secret.
type Deferred struct {
	Path   []string `json:"path"`
	Secret bool     `json:"secret,omitempty"`
}

// Attempt is one request. It is on record before the request leaves.
type Attempt struct {
	Number    int            `json:"number"`
	Execution int            `json:"execution"`
	StartedAt time.Time      `json:"started_at"`
	EndedAt   time.Time      `json:"ended_at,omitzero"`
	Error     *failure.Error `json:"error,omitempty"`
	// RetryAt is when the next attempt was due, if one was.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// Line is a line of the run log.
type Line struct {
	Time time.Time `json:"time"`
	// Level is "info", "warn" or "error".
	Level   string `json:"level"`
	Message string `json:"message"`
}

// Lease keeps others off a step, or a business key, until a time.
type Lease struct {
	Owner string    `json:"owner"`
	Until time.Time `json:"until"`
	Epoch string    `json:"epoch,omitempty"`
}

// Undo says which step undid this one, and in which execution.
type Undo struct {
	By Address `json:"by"`
	In int     `json:"in"`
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
	// Stands is set if Output is the edge's.
	Stands bool `json:"stands,omitempty"`
}

// Change is a replay's `edit` and `resolve` for one step.
type Change struct {
	Edit json.RawMessage `json:"edit,omitempty"`
	// Tagged is as in Value, for Edit.
	Tagged  bool        `json:"tagged,omitempty"`
	Resolve *Resolution `json:"resolve,omitempty"`
}

// Resolution settles a doubt.
type Resolution struct {
	Applied bool            `json:"applied"`
	Output  json.RawMessage `json:"output,omitempty"`
	// Tagged is as in Value.
	Tagged bool `json:"tagged,omitempty"`
}

// Patch is the edit as a value.
func (c Change) Patch() Value { return Value{JSON: c.Edit, Tagged: c.Tagged} }

// Value is the output as a value.
func (r *Resolution) Value() Value {
	if len(r.Output) == 0 {
		return Value{JSON: json.RawMessage("null")}
	}
	return Value{JSON: r.Output, Tagged: r.Tagged}
}

// Amendment is the Changes for one record.
type Amendment struct {
	Address
	Changes map[string]Change `json:"changes"`
}

// Case is the branch that a switch chose.
type Case struct {
	// Number counts from 1; 0 is none. First, the id of its first step, finds it in a later plan.
	Number int    `json:"number"`
	First  string `json:"first,omitempty"`
}

// Gate is an approval.
type Gate struct {
	Prompt    string    `json:"prompt"`
	Approvers []string  `json:"approvers,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Call ties a call to its child run.
type Call struct {
	Run string `json:"run"`
	// Execution is the child's execution that this step waits for, or took its result from.
	Execution int `json:"execution"`
	// Incomplete is set if the child succeeded with something left to replay.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Shown is the status that users see.
func (s *Step) Shown() Status {
	if s.Undone != nil {
		return Undone
	}
	return s.Status
}

// HasFailed reports whether the step ended with an error.
func (s *Step) HasFailed() bool { return s.Status == Failed || s.Status == Unknown }

// Note adds a line to the run log.
func (s *Step) Note(at time.Time, level, message string) {
	s.Lines = append(s.Lines, Line{Time: at, Level: level, Message: message})
}

// End gives the step its last status in an execution.
func (s *Step) End(status Status, at time.Time) {
	s.Status, s.EndedAt, s.NotBefore, s.Token = status, at, time.Time{}, ""
}

// Fail ends the step with an error, and notes which of the plan step's edges takes it.
func (s *Step) Fail(step *workflow.Step, err *failure.Error, at time.Time) {
	status := Failed
	if err.Category == failure.UnknownOutcome && s.Kind.IsAction() {
		status = Unknown
	}
	s.End(status, at)
	s.Error, s.Handling = err, Handling{Edge: step.EdgeFor(err) + 1}
	if n := len(s.Attempts); n == 0 || s.Attempts[n-1].Error == nil || s.Attempts[n-1].Error.Message != err.Message {
		s.Note(at, "error", string(err.Category)+": "+err.Message)
	}
}

// EndAttempt closes the attempt in flight; err is nil for a success.
func (s *Step) EndAttempt(err *failure.Error, at time.Time) {
	attempt := &s.Attempts[len(s.Attempts)-1]
	attempt.EndedAt, attempt.Error, s.Lease = at, err, nil
}

// Crash closes the attempt whose lease has run out. Its request may have left.
func (s *Step) Crash(step *workflow.Step, at time.Time) *failure.Error {
	err := &failure.Error{Step: s.Path, Category: failure.Crash, Message: "the process died during the attempt", InDoubt: s.IsWrite()}
	s.Effect.AddDoubt(step, err)
	s.EndAttempt(err, at)
	return err
}

// IsWrite reports whether the step is an action in a mode other than safe.
func (s *Step) IsWrite() bool { return s.Effect.Mode != "" && s.Effect.Mode != workflow.ModeSafe }

// InDoubt reports whether the step is a write that did not succeed, yet may have an effect that stands.
func (s *Step) InDoubt() bool {
	return s.IsWrite() && s.Status != Succeeded && s.Undone == nil && (s.Effect.Doubt || s.Effect.Applied || s.Lease != nil)
}

// AttemptsIn counts the attempts of one execution.
func (s *Step) AttemptsIn(execution int) (count int) {
	for _, attempt := range s.Attempts {
		if attempt.Execution == execution {
			count++
		}
	}
	return count
}

func (s *Step) key() table.Key {
	return table.Key{Partition: runPartition(s.Run), Sort: s.Scope.prefix() + s.ID}
}

func (s *Step) index(row *table.Row) {
	if s.Status == Waiting {
		row.Entries[byStatus] = table.Key{Partition: approvalsPartition, Sort: s.ApprovalCursor()}
	}
}

// Lease returns a new lease until the given time.
func (l *Ledger) Lease(until time.Time) *Lease {
	return &Lease{Owner: l.Token(), Until: until, Epoch: l.epoch}
}

// Holds reports whether there is a lease, and its owner may still be at work.
func (l *Ledger) Holds(lease *Lease) bool {
	return lease != nil && lease.Epoch == l.epoch && l.clock.Now().Before(lease.Until)
}

// StandsAsResolved reports whether the step succeeded on someone's word, and so may be given another output.
func (s *Step) StandsAsResolved() bool {
	return s.Status == Succeeded && s.Effect.Resolved && s.Undone == nil
}

// MayStand reports whether the step is a write that succeeded or is in doubt, and has been neither
// undone nor resolved as not applied.
func (s *Step) MayStand() bool {
	resolution := s.Changes[""].Resolve
	return s.IsWrite() && s.Undone == nil && (s.Effect.Stands() || s.Lease != nil) && (resolution == nil || resolution.Applied)
}
