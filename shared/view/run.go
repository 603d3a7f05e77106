package view

import "encoding/json"

// The statuses of runs, executions and steps. Queued is for runs only, and the last two are for steps only.
const (
	Queued    = "queued"
	Running   = "running"
	Waiting   = "waiting"
	Succeeded = "succeeded"
	Failed    = "failed"
	Cancelled = "cancelled"
	Skipped   = "skipped"
	Unknown   = "unknown"
	Undone    = "undone"
)

// Receipt is all that a webhook's sender is told of a run.
//
//	POST /hooks/{name}?wait=    202, or 200 for a repeated delivery
type Receipt struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

// Challenge answers Slack's check of a webhook's address.
type Challenge struct {
	Challenge string `json:"challenge"`
}

// Run is a run with all its executions.
//
//	POST /v1/workflows/{name}/runs?wait=    202, or 200 for an Idempotency-Key seen before
//	GET  /v1/runs?workflow=&status=&since=&until=&label=&q=   Page[Run], newest first; status may list several, with commas
//	GET  /v1/runs/{id}?wait=
//	POST /v1/runs/{id}/cancel, /v1/runs/{id}/dismiss
//	DELETE /v1/runs/{id}  204
//	GET  /v1/runs/{id}/input, /v1/runs/{id}/output  the whole value
type Run struct {
	ID       string `json:"id"`
	Workflow string `json:"workflow"`
	// Version is that of the latest execution.
	Version    string            `json:"version"`
	Status     string            `json:"status"`
	Input      json.RawMessage   `json:"input"`
	Output     json.RawMessage   `json:"output"`
	Error      *Error            `json:"error"`
	StartedAt  Time              `json:"started_at"`
	EndedAt    Time              `json:"ended_at"`
	Trigger    Trigger           `json:"trigger"`
	Executions []Execution       `json:"executions"`
	Labels     map[string]string `json:"labels"`
	// DismissedBy is who has taken a failed run out of its incident.
	DismissedBy Text `json:"dismissed_by"`
	// Ahead counts the runs before a queued one, up to 1,000. It is null in a list.
	Ahead *int `json:"ahead"`
	// URL is the run's page in the console.
	URL string `json:"url"`
}

// Ended reports whether the run has succeeded, failed, or been cancelled or skipped.
func (r *Run) Ended() bool { return r.Status != Running && r.Status != Waiting && r.Status != Queued }

// Trigger says what started a run.
type Trigger struct {
	// Kind is api, webhook, schedule, queue, event, call, error or outage.
	Kind string `json:"kind"`
	// Run is the caller of a called run, or the failed run of a handler's.
	Run Text `json:"run"`
}

// Execution is the first walk of a run, or a replay.
type Execution struct {
	Number int `json:"number"`
	// From is `start`, `failure` or a step's id.
	From      string `json:"from"`
	By        Text   `json:"by"`
	Version   string `json:"version"`
	Status    string `json:"status"`
	Error     *Error `json:"error"`
	StartedAt Time   `json:"started_at"`
	EndedAt   Time   `json:"ended_at"`

	CancelledBy Text `json:"cancelled_by"`
	// TimedOut is set if the workflow's own timeout ended the execution.
	TimedOut bool `json:"timed_out"`
	// HandlerRun is the run of the global error handler that this execution's failure started.
	HandlerRun Text `json:"handler_run"`
	// AWSURL is the execution's page in the AWS console; null on a laptop.
	AWSURL Text `json:"aws_url"`
}

// Step is the record of one step at one path.
//
//	GET /v1/runs/{id}/steps                 Page[Step]: plan order, a foreach before its items, items in order
//	      ?status=failed,unknown            only these statuses
//	      ?scope=top                        only the steps outside foreach items; with foreach, outside further ones
//	      ?foreach=notify                   only the steps within the items of the foreach at that path; notify[3] for one item
//	      ?items=failed                     one step for each failed item: the one whose failure ended it
//	GET /v1/runs/{id}/steps/{path}          one Step
//	GET /v1/runs/{id}/steps/{path}/input, …/output   the whole value
type Step struct {
	Path     string          `json:"path"`
	ID       string          `json:"id"`
	Status   string          `json:"status"`
	Input    json.RawMessage `json:"input"`
	Output   json.RawMessage `json:"output"`
	Error    *Error          `json:"error"`
	Key      Text            `json:"key"`
	Attempts []Attempt       `json:"attempts"`

	// Effect is set for an action that has come as far as to have a mode.
	Effect *Effect `json:"effect"`
	// Editable is set if a replay takes an `edit` for the step.
	Editable bool `json:"editable"`

	// Kind is the step's node: http, foreach and so on.
	Kind string `json:"kind"`
	// Execution is the last one that changed the record.
	Execution int  `json:"execution"`
	StartedAt Time `json:"started_at"`
	EndedAt   Time `json:"ended_at"`
	// RetryAt is when the next attempt is due, during a back-off.
	RetryAt Time `json:"retry_at"`
	// WakeAt is when a wait ends, an open gate or an await expires, or the next round of a repeat begins.
	WakeAt Time `json:"wake_at"`
	// WaitingFor is set while the step is waiting.
	WaitingFor *WaitingFor `json:"waiting_for"`
	// CalledRun is the child run of a call.
	CalledRun Text `json:"called_run"`
	// Approval is the id of an open gate's approval.
	Approval Text `json:"approval"`
	// Counts is set for a foreach or a repeat, also while it runs.
	Counts *Counts `json:"counts"`
	// Branch is the position, from 0, of the case that a switch took.
	Branch *int `json:"branch"`
	// Edge is the position, from 0, of the failure edge that the step took.
	Edge *int `json:"edge"`
	// Absorbed is set once that edge has ended in anything but `fail`.
	Absorbed bool `json:"absorbed"`
}

// Effect is what an action has done in the world, over all of the run's executions.
type Effect struct {
	// Mode is that of the request which was really sent: safe, key, careful or none.
	Mode string `json:"mode"`
	// State is held for a write that is not sent again until someone decides, and none for a safe action.
	State string `json:"state" enum:"none,in_flight,applied,not_applied,in_doubt,held,undone"`
	// Resolved is set if the state rests on a replay's `resolve`.
	Resolved bool `json:"resolved"`
	// Resolvable is set if a replay takes a `resolve` for the step. Once the step has succeeded,
	// that can only give it another output.
	Resolvable bool `json:"resolvable"`
}

// Counts is how a foreach's items stand. Those not counted are running or not yet begun.
type Counts struct {
	Total     int `json:"total"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	Cancelled int `json:"cancelled"`
}

// Attempt is one try of an action. One that has ended without an error succeeded.
type Attempt struct {
	Number    int    `json:"number"`
	Execution int    `json:"execution"`
	StartedAt Time   `json:"started_at"`
	EndedAt   Time   `json:"ended_at"`
	Error     *Error `json:"error"`
	// Probe is set if the attempt tried a service that was down, outside the retry budget.
	Probe bool `json:"probe"`
}

// LogLine is one line of a run's log.
//
//	GET /v1/runs/{id}/log    Page[LogLine], oldest first; takes `scope` and `foreach` as the steps do
type LogLine struct {
	Time Time `json:"time"`
	// Level is info, warn or error.
	Level   string `json:"level"`
	Step    Text   `json:"step"`
	Message string `json:"message"`
}
