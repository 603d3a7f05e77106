package ledger

import (
	"slices"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/tracecontext"
)

// Status is how a run, an execution or a step stands.
type Status string

// The statuses. Queued is for runs only, and the last two are for steps only.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Waiting   Status = "waiting"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Skipped   Status = "skipped"
	Unknown   Status = "unknown"
	Undone    Status = "undone"
)

// RunStatuses lists the statuses that a run can have.
func RunStatuses() []Status {
	return []Status{Queued, Running, Waiting, Succeeded, Failed, Cancelled, Skipped}
}

// Open reports whether the status is not an end.
func (s Status) Open() bool { return s == Running || s == Waiting || s == Queued }

// TriggerKind says what started a run.
type TriggerKind string

// The kinds of trigger.
const (
	ByAPI      TriggerKind = "api"
	ByWebhook  TriggerKind = "webhook"
	BySchedule TriggerKind = "schedule"
	ByCall     TriggerKind = "call"
	ByError    TriggerKind = "error"
	ByOutage   TriggerKind = "outage"
	ByQueue    TriggerKind = "queue"
	ByEvent    TriggerKind = "event"
)

// Trigger is what started a run.
type Trigger struct {
	Kind TriggerKind `json:"kind"`
	// Run is the caller, or the run that failed.
	Run string `json:"run,omitempty"`
	// Call is the caller's step, and Execution the execution that failed.
	Call      *Address `json:"call,omitempty"`
	Execution int      `json:"execution,omitempty"`
	// Delivery holds what else expressions see under `trigger`: a webhook's headers and query, or a message's group.
	Delivery Value `json:"delivery,omitzero"`
}

// Run is the record of a run. Its current state is that of its last execution.
type Run struct {
	Stored
	ID       string  `json:"id"`
	Workflow string  `json:"workflow"`
	Trigger  Trigger `json:"trigger"`
	// Life tells apart runs with the same ID. A start key gives the same ID again once its first run has
	// expired.
	Life string `json:"life,omitempty"`
	// StartedWith is a digest of the input that came with an Idempotency-Key.
	StartedWith string      `json:"started_with,omitempty"`
	Input       Value       `json:"input,omitzero"`
	Output      Value       `json:"output,omitzero"`
	Executions  []Execution `json:"executions"`
	// Labels are fixed at the start. Each has a Label record too.
	Labels map[string]string `json:"labels,omitempty"`
	// Trace is the trace that the start was part of, if it was.
	Trace tracecontext.Parent `json:"trace,omitzero"`
	// Erasure is set on the little that stays of an erased run.
	Erasure Erasure `json:"erasure,omitempty"`
	// WaitingSteps counts the steps that are Waiting.
	WaitingSteps int `json:"open_gates,omitempty"`
	// Wakes holds the tokens of decided gates until the engine has taken them.
	Wakes []string `json:"wakes,omitempty"`

	// Owed is set from the end of an execution until its follow-up work is done: steps closed, the handler
	// started, the caller woken. Until then the sweep looks at the run.
	Owed bool `json:"owed,omitempty"`
	// Due is when the sweep next looks at a run that is open or owed. For any other run it is
	// the time from which its retention counts.
	Due time.Time `json:"due"`
}

// Execution is one go at a run: the first, or a replay.
type Execution struct {
	Number  int    `json:"number"`
	By      string `json:"by,omitempty"`
	Version string `json:"version"`
	Machine string `json:"machine"`
	Terms   Terms  `json:"terms"`
	// Segment numbers the current machine execution, from 0. Revivals counts those that have died in a row
	// at one point, of which DiedAt is a digest.
	Segment  int    `json:"segment,omitempty"`
	Revivals int    `json:"revivals,omitempty"`
	DiedAt   string `json:"died_at,omitempty"`

	Status      Status         `json:"status"`
	Error       *failure.Error `json:"error,omitempty"`
	StartedAt   time.Time      `json:"started_at"`
	EndedAt     time.Time      `json:"ended_at,omitzero"`
	Deadline    time.Time      `json:"deadline,omitzero"`
	CancelledBy string         `json:"cancelled_by,omitempty"`
	// DismissedBy is set once someone has taken the failure out of its incident.
	DismissedBy string `json:"dismissed_by,omitempty"`
	// Traced is set until the execution's spans are exported, if they are to be.
	Traced bool `json:"traced,omitempty"`
	// Line names the Turns in which the execution holds a place or is queued, with the number of its Ticket.
	Line   string `json:"line,omitempty"`
	Ticket int    `json:"ticket,omitempty"`
	// Unfit, if set, is what the execution fails with before its first step.
	Unfit *failure.Error `json:"unfit,omitempty"`
	// Aborted is set if the execution was ended from outside its machine, which must be stopped.
	Aborted bool `json:"aborted,omitempty"`
	// InDoubt is set if the execution ended with a write in doubt that no edge had absorbed.
	InDoubt bool `json:"in_doubt,omitempty"`
	// Incomplete is set on a called run that succeeded with something left to replay.
	Incomplete bool `json:"incomplete,omitempty"`
	// Handler is the run of the global error handler.
	Handler string `json:"handler,omitempty"`
}

// The values of Terms.From besides the id of a top-level step.
const (
	FromStart   = "start"
	FromFailure = "failure"
)

// Terms is what an execution was asked to do.
type Terms struct {
	From         string `json:"from"`
	Latest       bool   `json:"latest,omitempty"`
	NewInput     bool   `json:"new_input,omitempty"`
	AllowRepeats bool   `json:"allow_repeats,omitempty"`
	// SpareDismissed keeps the replay from replaying a called run that has been dismissed.
	SpareDismissed bool `json:"spare_dismissed,omitempty"`
	// Amendments holds a list of Amendment, to be noted on the steps before the machine starts.
	Amendments Value `json:"amendments,omitzero"`
	// Renew holds the ids of the logins that run again although they succeeded.
	Renew []string `json:"renew,omitempty"`
	// Revisit holds the steps that are resolved again, and the calls that lead to such steps.
	Revisit []Address `json:"revisit,omitempty"`
}

// Last is the current execution.
func (r *Run) Last() *Execution { return &r.Executions[len(r.Executions)-1] }

// Status is the run's status.
func (r *Run) Status() Status {
	if status := r.Last().Status; status != Running || r.WaitingSteps == 0 {
		return status
	}
	return Waiting
}

// StartedAt is when the run was accepted.
func (r *Run) StartedAt() time.Time { return r.Executions[0].StartedAt }

// Walk identifies an execution's current segment. Each of its Tasks carries that.
func (r *Run) Walk(execution *Execution) task.Run {
	return task.Run{ID: r.ID, Execution: execution.Number, Segment: execution.Segment, Plan: execution.Version}
}

// Ref names an execution's current segment to the engine.
func (r *Run) Ref(execution *Execution) engine.Ref {
	return engine.Ref{Machine: execution.Machine, Name: engine.Name(r.Walk(execution), r.Life)}
}

// LookAgain has the sweep come back at the given time, or at the deadline if that is sooner.
func (r *Run) LookAgain(at time.Time) {
	r.Due = at
	if last := r.Last(); last.Status.Open() && !last.Deadline.IsZero() && last.Deadline.Before(at) {
		r.Due = last.Deadline
	}
}

// Cursor is the run's place in a list, for RunFilter.Before.
func (r *Run) Cursor() string { return timeKey(r.StartedAt()) + "/" + r.ID }

const runSort = "run"

func runPartition(id string) string { return "runs/" + id }

func (r *Run) key() table.Key { return table.Key{Partition: runPartition(r.ID), Sort: runSort} }

func (r *Run) index(row *table.Row) {
	row.Entries[byTime] = table.Key{Partition: endedPartition, Sort: r.DueCursor()}
	status, place := r.Status(), r.Cursor()
	switch {
	case r.Erasure == Erasing:
		row.Entries[byTime].Partition = erasingPartition
	case status.Open() || r.Owed:
		row.Entries[byTime].Partition = duePartition
	}
	if r.Erasure != "" {
		return
	}
	if status == Failed {
		place += r.incidentMark()
	}
	row.Entries[byStatus] = table.Key{Partition: statusPartition("", status), Sort: place}
	row.Entries[byWorkflow] = table.Key{Partition: statusPartition(r.Workflow, status), Sort: r.Cursor()}
}

// DueCursor is the run's place in the lists of DueRuns and EndedRuns.
func (r *Run) DueCursor() string { return timeKey(r.Due) + "/" + r.ID }

// History counts the events that a segment's loops have reserved in their machine execution.
type History struct {
	Stored
	Run       string `json:"run"`
	Execution int    `json:"execution"`
	Segment   int    `json:"segment"`
	Reserved  int    `json:"reserved"`
}

func (h *History) key() table.Key { return table.Key{Partition: runPartition(h.Run), Sort: "history"} }

// UniqueID is what keys and the ids of other runs are derived from, since ID may come again.
func (r *Run) UniqueID() string { return r.ID + r.Life }

// FollowsCaller reports whether the run's last execution is the doing of a call, and not of someone who replayed it.
func (r *Run) FollowsCaller() bool {
	return r.Trigger.Kind == ByCall && r.Last().By == "run "+r.Trigger.Run
}

// HadDoubt reports whether any execution has ended with a write in doubt.
func (r *Run) HadDoubt() bool {
	return slices.ContainsFunc(r.Executions, func(execution Execution) bool { return execution.InDoubt })
}

// MayBeSkipped reports whether `overflow: skip` applies to such a start. Someone depends on the others being run.
func (k TriggerKind) MayBeSkipped() bool {
	return !slices.Contains([]TriggerKind{ByCall, ByError, ByOutage, ByQueue}, k)
}
