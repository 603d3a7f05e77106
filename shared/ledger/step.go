package ledger

import (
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

	Input  Value          `json:"input,omitzero"`
	Output Value          `json:"output,omitzero"`
	Error  *failure.Error `json:"error,omitempty"`
	// Lines are the step's part of the run log, besides what Attempts tell.
	Lines []Line `json:"lines,omitempty"`

	ActionState
	EdgeState
	ContainerState
	WaitState
	ReplayState
}

// Line is a line of the run log.
type Line struct {
	Time time.Time `json:"time"`
	// Level is "info", "warn" or "error".
	Level   string `json:"level"`
	Message string `json:"message"`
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

func (s *Step) key() table.Key {
	return table.Key{Partition: runPartition(s.Run), Sort: s.Scope.prefix() + s.ID}
}

func (s *Step) index(row *table.Row) {
	if s.Status == Waiting && s.Gate != nil {
		row.Entries[byStatus] = table.Key{Partition: approvalsPartition, Sort: s.ApprovalCursor()}
	}
}
