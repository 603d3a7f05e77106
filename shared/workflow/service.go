package workflow

import (
	"slices"
	"time"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/workflow/retry"
)

// Service is an HTTP service as reprise.yaml declares it now. No plan holds these settings, so
// that a change to them reaches old runs too.
type Service struct {
	Name string `json:"name"`
	// Request is an object with `url`, and with `headers` and `auth` if they are given. It sees vars and secrets.
	Request  *expression.Value `json:"request"`
	Classify []Rule            `json:"classify,omitempty"`
	// Retry and Timeout count only for the settings that Given names, as Action.Origins does.
	Retry   retry.Policy  `json:"retry"`
	Timeout time.Duration `json:"timeout,omitempty"`
	Given   []string      `json:"given,omitempty"`
	// Mode, KeyHeader and Window are its `idempotency`, which is for its writes. Each may be unset.
	Mode      Mode          `json:"mode,omitempty"`
	KeyHeader string        `json:"key_header,omitempty"`
	Window    time.Duration `json:"window,omitempty"`

	// Spacing is the time between two requests at its `rate`. It and Concurrency are 0 for no limit.
	Spacing     time.Duration `json:"spacing,omitempty"`
	Concurrency int           `json:"concurrency,omitempty"`
	// Breaker is nil if it is turned off.
	Breaker  *Breaker `json:"breaker,omitempty"`
	OnOutage string   `json:"on_outage,omitempty"`
}

// Breaker says when a service counts as down, and what happens then.
type Breaker struct {
	Failures int           `json:"failures"`
	Probe    time.Duration `json:"probe"`
	Health   string        `json:"health,omitempty"`
	MaxWait  time.Duration `json:"max_wait"`
}

// DefaultBreaker is the breaker of a service that does not mention one.
func DefaultBreaker() Breaker {
	return Breaker{Failures: 5, Probe: 30 * time.Second, MaxWait: 6 * time.Hour}
}

// IsPaced reports whether the service has a rate or a cap on the requests in flight.
func (s *Service) IsPaced() bool { return s.Spacing > 0 || s.Concurrency > 0 }

// Refs is what the service's expressions mention.
func (s *Service) Refs() expression.Refs {
	refs := s.Request.Refs()
	for _, rule := range s.Classify {
		refs = refs.With(rule.If.Refs())
	}
	return refs
}

// WithServices gives the plan with the release's services filled in wherever a step is silent.
// The result has the plan's version.
func (r *Release) WithServices(plan *Plan) (*Plan, error) {
	if !plan.usesServices {
		return plan, nil
	}
	if known, found := r.filled.Load(plan.version); found {
		return known.(*Plan), nil
	}
	filled, err := Decode(plan.encoded)
	if err != nil {
		return nil, err
	}
	secrets := expression.Refs{Secrets: filled.secrets}
	for _, step := range filled.all {
		if step.Action != nil && r.Services[step.Action.Service] != nil {
			service := r.Services[step.Action.Service]
			service.fill(step.Action)
			secrets = secrets.With(expression.Refs{Secrets: service.Refs().Secrets})
		}
	}
	filled.secrets = secrets.Secrets
	known, _ := r.filled.LoadOrStore(plan.version, filled)
	return known.(*Plan), nil
}

func (s *Service) fill(action *Action) {
	policy := &action.Retry
	take := map[string]func(){
		"attempts":   func() { policy.Attempts = s.Retry.Attempts },
		"delay":      func() { policy.Delay = s.Retry.Delay },
		"multiplier": func() { policy.Multiplier = s.Retry.Multiplier },
		"max_delay":  func() { policy.MaxDelay = s.Retry.MaxDelay },
		"jitter":     func() { policy.Jitter = s.Retry.Jitter },
		"when":       func() { policy.When = s.Retry.When },
		"timeout":    func() { action.Timeout = s.Timeout },
	}
	for _, setting := range s.Given {
		if action.Origins[setting] != FromStep {
			take[setting]()
			action.Origins[setting] = FromService
		}
	}
	if action.Origins["max_delay"] == FromDefault { // A cap that nobody wrote cuts no wait short.
		policy.MaxDelay = max(policy.MaxDelay, policy.Delay)
	}
	if action.Classify == nil {
		action.Classify = s.Classify
	}
	settings := &action.Idempotency
	if s.Mode != "" && !slices.Contains(settings.Own, "mode") {
		settings.OfService = s.Mode
		if settings.Mode != ModeSafe && settings.Mode != ModeByMethod {
			settings.Mode = s.Mode
		}
	}
	if s.KeyHeader != "" && !slices.Contains(settings.Own, "header") {
		settings.Header = s.KeyHeader
	}
	if s.Window != 0 && !slices.Contains(settings.Own, "window") {
		settings.Window = s.Window
	}
}

// Service names the step's service; "" if it has none.
func (s *Step) Service() string {
	if s.Action == nil {
		return ""
	}
	return s.Action.Service
}

// UsesServices reports whether any step names a service.
func (p *Plan) UsesServices() bool { return p.usesServices }
