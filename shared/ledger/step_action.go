package ledger

import (
	"slices"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

// ActionState is the part of a Step that only actions have.
type ActionState struct {
	// Deferred lists the fields of Input that are evaluated for each attempt.
	Deferred []Deferred `json:"deferred,omitempty"`
	Attempts []Attempt  `json:"attempts,omitempty"`
	// Lease is held while the last attempt is in flight.
	Lease  *Lease `json:"lease,omitempty"`
	Effect Effect `json:"effect,omitzero"`
	Undone *Undo  `json:"undone,omitempty"`
	// LeftKeys are those of earlier executions. They may keep an output of the step, which an erasure must find.
	LeftKeys []UsedKey `json:"left_keys,omitempty"`
}

// Deferred is a field that is evaluated for each attempt and not once: it reads step.key, a secret or a
// sensitive output, or computes with a value that holds a secret.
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
	// Probe is set if the attempt tried a service that was down. It is outside the retry budget.
	Probe bool `json:"probe,omitempty"`
	// RetryAt is when the next attempt was due, if one was.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// Undo says which step undid this one, and in which execution.
type Undo struct {
	By Address `json:"by"`
	In int     `json:"in"`
}

// NextAttempt is the number of the attempt to come.
func (s *Step) NextAttempt() int {
	if len(s.Attempts) == 0 {
		return 1
	}
	return s.Attempts[len(s.Attempts)-1].Number + 1
}

// probesKept is how many of a step's probes stay on record, so that a long outage does not grow it.
const probesKept = 20

// AddAttempt puts an attempt on record.
func (s *Step) AddAttempt(attempt Attempt) {
	isProbe := func(a Attempt) bool { return a.Probe }
	if earlier := len(s.Attempts) - probesKept; attempt.Probe && earlier > 0 {
		if at := slices.IndexFunc(s.Attempts[:earlier+1], isProbe); at >= 0 {
			s.Attempts = slices.Concat(s.Attempts[:at], s.Attempts[at+1:])
		}
	}
	s.Attempts = append(s.Attempts, attempt)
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

// MayStand reports whether the step is a write that succeeded or is in doubt, and has been neither
// undone nor resolved as not applied.
func (s *Step) MayStand() bool {
	resolution := s.Changes[""].Resolve
	return s.IsWrite() && s.Undone == nil && (s.Effect.Stands() || s.Lease != nil) && (resolution == nil || resolution.Applied)
}

// StandsAsResolved reports whether the step succeeded because a `resolve` said so. It may then be resolved
// again, with another output.
func (s *Step) StandsAsResolved() bool {
	return s.Status == Succeeded && s.Effect.Resolved && s.Undone == nil
}

// AttemptsIn counts the attempts that one execution has spent of its retry budget.
func (s *Step) AttemptsIn(execution int) (count int) {
	for _, attempt := range s.Attempts {
		if attempt.Execution == execution && !attempt.Probe {
			count++
		}
	}
	return count
}
