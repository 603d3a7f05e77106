// Package limits holds the sizes and counts past which Reprise refuses input.
package limits

import "time"

// The limits that users see. Each refusal names the one that was passed.
const (
	WorkflowFileBytes = 1 << 20
	Steps             = 500
	Nesting           = 8
	RunInputBytes     = 4 << 20
	JSONDepth         = 100
	OutputBytes       = 32 << 20
	MemoryValueBytes  = 256 << 10
	ForeachItems      = 100_000
	Concurrency       = 40
	Attempts          = 11
	AttemptTime       = 14 * time.Minute
	WaitTime          = 364 * 24 * time.Hour
	RetryAfter        = 24 * time.Hour

	// ServiceRate is a service's highest `rate`, in requests a second.
	ServiceRate        = 10_000
	ServiceConcurrency = 1000
	BreakerFailures    = 1000

	Rounds = 100_000
	// RunsAtOnce is the highest `limit` of a workflow's `concurrency`.
	RunsAtOnce = 1000

	// Labels is how many a workflow may name, and RunLabels how many a run has with those that it inherits.
	Labels        = 8
	RunLabels     = 32
	LabelLength   = 256
	EventBytes    = RunInputBytes
	EventKeyBytes = 1024
	// EventKept is how long an event can be taken.
	EventKept = 7 * 24 * time.Hour

	// GatheredBytes bounds a value put together from many outputs when it must be held whole:
	// a parallel's list, a called run's output, or a foreach's results in an expression.
	GatheredBytes = 128 << 20
	// AroundFiles is the JSON that may go with files which fill a limit, such as a response's headers.
	AroundFiles = 64 << 10
	// NumberDigits bounds the length, and the exponent, of a number that a JSON Schema looks at,
	// and the digits on either side of the point of one that an expression computes with.
	NumberDigits = 1000
	// InlineBytes is the largest value that the API shows in place rather than as a $ref.
	InlineBytes = 256 << 10
)
