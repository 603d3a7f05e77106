package workflow

import (
	"slices"
	"strings"
)

// Kind is a step's node, spelled as in a workflow file.
type Kind string

// The actions.
const (
	HTTP       Kind = "http"
	Memory     Kind = "memory"
	Slack      Kind = "slack"
	Email      Kind = "email"
	Lambda     Kind = "lambda"
	DeadLetter Kind = "dead_letter"
	Uses       Kind = "uses"
)

// The flow nodes.
const (
	Set      Kind = "set"
	Log      Kind = "log"
	Fail     Kind = "fail"
	Wait     Kind = "wait"
	Switch   Kind = "switch"
	Parallel Kind = "parallel"
	Each     Kind = "foreach"
	Gate     Kind = "gate"
	Call     Kind = "call"
)

// IsAction reports whether steps of this kind make attempts.
func (k Kind) IsAction() bool {
	return slices.Contains([]Kind{HTTP, Memory, Slack, Email, Lambda, DeadLetter, Uses}, k)
}

// IsInline reports whether steps of this kind only evaluate an expression.
func (k Kind) IsInline() bool { return k == Set || k == Log || k == Fail }

// IsContainer reports whether steps of this kind hold other steps.
func (k Kind) IsContainer() bool { return k == Switch || k == Parallel || k == Each }

// ModeOfMethod is the default idempotency mode of an HTTP method; an empty one is GET.
func ModeOfMethod(method string) Mode {
	switch strings.ToUpper(method) {
	case "", "GET", "HEAD", "OPTIONS":
		return ModeSafe
	}
	return ModeKey
}
