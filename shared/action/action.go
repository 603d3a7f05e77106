// Package action is what the step handler asks of a node: one attempt.
package action

import (
	"context"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/tracecontext"
	"github.com/reprise/reprise/shared/workflow"
)

// Node makes one attempt. It sends its request at most once, and gives up when ctx ends.
type Node interface {
	// Attempt returns the output, as any value that encodes to JSON, or a failure. Within []any and
	// map[string]any, the output may also hold *value.File and value.Private.
	Attempt(ctx context.Context, request Request) (any, *Failure)
}

// Func makes a Node of a function.
type Func func(ctx context.Context, request Request) (any, *Failure)

// Attempt implements Node.
func (f Func) Attempt(ctx context.Context, request Request) (any, *Failure) { return f(ctx, request) }

// Nodes holds the node of each kind of action.
type Nodes map[workflow.Kind]Node

// Request is one attempt of one step.
type Request struct {
	Run      string
	Workflow string
	// Step is the plan's step, Path its path in the run, and Slots those of the items around it.
	Step  *workflow.Step
	Path  string
	Slots []int
	// Attempt counts from 1, across executions.
	Attempt int
	// Check is set when the http node is asked for a step's `check`, which is no attempt.
	Check bool

	// Cause is the failure that led to the failure path that the step is on, if it is on one.
	Cause *failure.Error

	// Settings is the step's input with secrets filled in, as a JSON tree with json.Number and *value.File.
	// Expressions and edits can put anything there, so a node checks it. In a setting that is stored
	// rather than sent, secrets stay sealed, as *value.Secret.
	Settings any
	Timeout  time.Duration
	// Trace is for the request to carry on.
	Trace tracecontext.Parent
	// Service is set for an http step that names one.
	Service *FromService
	// Key is always set, and is sent only if Mode.SendsKey.
	Mode      workflow.Mode
	Key       string
	KeyHeader string
	// EarlierDoubt is set if an earlier attempt under Key is in doubt.
	EarlierDoubt bool

	// Classify, if set, is given an HTTP response as {status, headers, body}. It returns
	// workflow.Success, a category, or "" if no rule matches.
	Classify func(response map[string]any) string
	// Redact, if set, masks secrets. The handler applies it to every message and output; a node
	// must apply it itself before it cuts a text short, or half a secret would get through.
	Redact func(text string) string
	// Protect, if set, makes a text a secret from now on: Redact masks it, and it is sealed
	// wherever the output holds it.
	Protect func(text string)
	// Warn, if set, adds a line to the run log.
	Warn func(message string)
}

// Failure is a failed attempt.
type Failure struct {
	Category failure.Category
	Message  string
	// Brief, if set, says what went wrong without a word of the request or the answer, so that runs may share it.
	Brief string
	// Status is the HTTP status; 0 if there was none.
	Status int
	// Refused is set only if the attempt surely had no effect.
	Refused bool
	// Applied is set if the service did the work, and only its answer cannot be kept.
	Applied bool
	// RetryAfter is the least wait that the service asked for.
	RetryAfter time.Duration
}
