package workflow

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// Mode says what may be done about an attempt in doubt.
type Mode string

// The idempotency modes.
const (
	ModeSafe Mode = "safe"
	ModeKey  Mode = "key"
	// ModeCareful sends a key, but does not trust the service to honour it.
	ModeCareful Mode = "careful"
	ModeNone    Mode = "none"
	// ModeByMethod stands for the default of a step whose method, or whose setting of a ModeRule, is an expression.
	ModeByMethod Mode = "by_method"
)

// ModeRule gives an action's default mode by how one of its settings ends, as a queue's name does in .fifo.
type ModeRule struct {
	Setting string `json:"setting"`
	Suffix  string `json:"suffix"`
	Then    Mode   `json:"then"`
	Else    Mode   `json:"else"`
}

// For is the mode of a request with this input.
func (r *ModeRule) For(input any) Mode {
	if text, _ := jsonvalue.At(input, r.Setting).(string); strings.HasSuffix(strings.TrimSpace(text), r.Suffix) {
		return r.Then
	}
	return r.Else
}

// ModeSetting names the setting that a step's mode may follow.
func (s *Step) ModeSetting() string {
	if rule := s.Action.Idempotency.Rule; rule != nil {
		return rule.Setting
	}
	return "method"
}

// MayWrite reports whether the step is an action that is a write, or that an edit can make one.
func (s *Step) MayWrite() bool {
	return s.Action != nil && (s.Kind == HTTP || s.Action.Idempotency.Mode != ModeSafe || s.Action.Idempotency.Rule != nil)
}

// SendsKey reports whether a request in this mode carries the step's key.
func (m Mode) SendsKey() bool { return m == ModeKey || m == ModeCareful }

// ModeOfMethod is the default mode of an HTTP method; an empty one is GET. writes is the mode of
// the methods that HTTP does not declare safe to repeat.
func ModeOfMethod(method string, writes Mode) Mode {
	switch strings.ToUpper(method) {
	case "", "GET", "HEAD", "OPTIONS":
		return ModeSafe
	case "PUT", "DELETE":
		return ModeKey
	}
	return writes
}

// ModeFor is the mode of an action that is sent with this input, after expressions and edits.
func (s *Step) ModeFor(input any) Mode {
	settings := s.Action.Idempotency
	if settings.Rule != nil {
		return settings.Rule.For(input)
	}
	writtenAsRead := settings.Mode == ModeSafe && ModeOfMethod(methodOf(s.Settings.Source()), ModeKey) == ModeSafe
	if s.Kind != HTTP || settings.Writes == "" && settings.Mode != ModeByMethod && !writtenAsRead {
		return settings.Mode
	}
	// A plan of format 1 has no Writes, and its runs keep the mode that they ran with.
	mode := ModeOfMethod(methodOf(input), cmp.Or(settings.Writes, ModeKey))
	if mode == ModeSafe {
		return mode
	}
	return cmp.Or(settings.OfService, mode)
}

func methodOf(input any) string {
	fields, _ := input.(map[string]any)
	method, isText := fields["method"].(string)
	if !isText && fields["method"] != nil {
		return http.MethodPost // A method that is sealed may be any.
	}
	return method
}

// HoldsDoubt reports whether, in mode careful, this attempt in doubt keeps the step from being sent
// again. A 503 says that the work was not taken on, a 409 is in doubt only because an earlier
// attempt was, and a retry that is written on the step is its author's choice.
func (a *Action) HoldsDoubt(cause *failure.Error) bool {
	if cause.Status == http.StatusServiceUnavailable || cause.Status == http.StatusConflict {
		return false
	}
	ownRetry := false
	for setting, origin := range a.Origins {
		ownRetry = ownRetry || origin == FromStep && setting != "timeout"
	}
	return !ownRetry || a.Retry.Attempts < 2 || !a.Retry.When.Matches(cause)
}
