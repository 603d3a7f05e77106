// Package workflow is the plan: a checked workflow with every default applied.
//
// Plans are stored under their hash and read by later releases, so the JSON names here are a
// stored format. Add fields with omitempty; never rename one.
package workflow

import (
	"encoding/json"
	"time"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow/retry"
)

// Format is the version of the stored form of a plan.
const Format = 2

// Plan is one version of a workflow. Call Seal once it is built; it must not change after that.
type Plan struct {
	Format      int    `json:"format"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Input is the JSON Schema of a run's input, if there is one.
	Input    json.RawMessage `json:"input,omitempty"`
	Triggers []Trigger       `json:"triggers,omitempty"`
	Timeout  time.Duration   `json:"timeout,omitempty"`
	// Concurrency, if set, has runs take turns.
	Concurrency *Concurrency `json:"concurrency,omitempty"`
	// Labels are evaluated as a run starts.
	Labels map[string]*expression.Value `json:"labels,omitempty"`
	// OnError names the global error handler, and OnErrorFrom says who named it.
	OnError     string            `json:"on_error,omitempty"`
	OnErrorFrom Origin            `json:"on_error_from,omitempty"`
	Steps       []*Step           `json:"steps"`
	Output      *expression.Value `json:"output,omitempty"`

	version string
	encoded []byte
	all     []*Step
	byID    map[string]*Step
	secrets []string
	// usesServices is set if any step names a service.
	usesServices bool
}

// Concurrency bounds the runs of a workflow that are under way with one key.
type Concurrency struct {
	// Key is nil if all runs share one.
	Key   *expression.Value `json:"key,omitempty"`
	Limit int               `json:"limit"`
	// Skip is the overflow `skip`; otherwise it is `queue`.
	Skip bool `json:"skip,omitempty"`
}

// Origin says where a setting in force was written.
type Origin string

// The origins, from the strongest.
const (
	FromStep     Origin = "step"
	FromService  Origin = "service"
	FromWorkflow Origin = "workflow"
	FromPlatform Origin = "platform"
	FromDefault  Origin = "default"
)

// Trigger has exactly one of its fields.
type Trigger struct {
	Webhook  *Webhook  `json:"webhook,omitempty"`
	Schedule *Schedule `json:"schedule,omitempty"`
	Queue    *Queue    `json:"queue,omitempty"`
	Event    *BusEvent `json:"event,omitempty"`
}

// Queue starts a run for each message of an SQS queue.
type Queue struct {
	// ARN sees vars. It is nil for a queue that the stack makes.
	ARN *expression.Value `json:"arn,omitempty"`
}

// BusEvent starts a run for each EventBridge event that matches a pattern. Both fields see vars.
type BusEvent struct {
	Pattern *expression.Value `json:"pattern"`
	Bus     *expression.Value `json:"bus,omitempty"`
}

// Webhook starts a run from POST /hooks/{workflow}.
type Webhook struct {
	Secret string `json:"secret,omitempty"`
	Public bool   `json:"public,omitempty"`
	// Scheme is "standard", "github", "stripe", "slack" or "hmac".
	Scheme string `json:"scheme"`
	// Header, Encoding and Prefix say where the scheme hmac finds its signature.
	Header   string `json:"header,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	Prefix   string `json:"prefix,omitempty"`
	// If and Dedupe see the delivery's body as `input`.
	If     *expression.Value `json:"if,omitempty"`
	Dedupe *expression.Value `json:"dedupe,omitempty"`
}

// Schedule starts a run at each tick of a Unix cron line.
type Schedule struct {
	Cron     string          `json:"cron"`
	Timezone string          `json:"timezone"`
	Input    json.RawMessage `json:"input,omitempty"`
}

// Step is one step of a plan. Which fields are set depends on its Kind.
type Step struct {
	ID          string            `json:"id"`
	Kind        Kind              `json:"kind"`
	Description string            `json:"description,omitempty"`
	If          *expression.Value `json:"if,omitempty"`
	OnFailure   []*Edge           `json:"on_failure,omitempty"`

	// Settings is what is evaluated and recorded as the step's input:
	//   an action  the object under its node's key, less http's `classify`; for `uses`, `with`
	//   set        the value
	//   log, fail  the text
	//   wait       {"for": duration} or {"until": time}, as written
	//   await      {"event": name, "key": text}
	//   gate       {"prompt": text, "approvers": list}
	//   foreach    `items`
	//   call       `input`
	Settings *expression.Value `json:"settings,omitempty"`

	// Action is set for every action.
	Action *Action `json:"action,omitempty"`
	// Branches are a switch's cases, a parallel's branches, or a loop's one body.
	Branches []*Branch `json:"branches,omitempty"`
	Foreach  *Foreach  `json:"foreach,omitempty"`
	Repeat   *Rounds   `json:"repeat,omitempty"`
	Await    *Awaiting `json:"await,omitempty"`
	// GateTimeout is how long a gate stays open.
	GateTimeout time.Duration `json:"gate_timeout,omitempty"`
	// Calls names the workflow that a call runs.
	Calls string `json:"calls,omitempty"`

	place place
}

// Branch is a list of steps inside a switch, a parallel or a foreach.
type Branch struct {
	If    *expression.Value `json:"if,omitempty"`
	Steps []*Step           `json:"steps"`
}

// Foreach holds the settings of a foreach besides its items and steps.
type Foreach struct {
	// Continue is the policy `continue`; otherwise it is `fail_fast`.
	Continue    bool              `json:"continue,omitempty"`
	Concurrency int               `json:"concurrency"`
	Key         *expression.Value `json:"key,omitempty"`
}

// Rounds holds the settings of a repeat besides its steps.
type Rounds struct {
	// Until is evaluated within the round that has just run.
	Until *expression.Value `json:"until"`
	Every time.Duration     `json:"every,omitempty"`
	Max   int               `json:"max"`
}

// Awaiting holds the settings of an await besides its event and key.
type Awaiting struct {
	Timeout  time.Duration `json:"timeout"`
	Lookback time.Duration `json:"lookback,omitempty"`
}

// Body is the steps of a loop.
func (s *Step) Body() []*Step { return s.Branches[0].Steps }

// OutlastsItems reports whether the step is a loop that goes on after an item has failed.
func (s *Step) OutlastsItems() bool { return s.Foreach != nil && s.Foreach.Continue }

// AtOnce is how many of a container's branches, items or rounds run at a time.
func (s *Step) AtOnce() int {
	if s.Foreach != nil {
		return s.Foreach.Concurrency
	}
	return len(s.Branches)
}

// Action holds what only actions have.
type Action struct {
	// Uses names the Go node of a `uses` step.
	Uses string `json:"uses,omitempty"`
	// Service names the service of an http step. The settings here are those of the step and its
	// defaults, until Release.WithServices adds the service's.
	Service string        `json:"service,omitempty"`
	Retry   retry.Policy  `json:"retry"`
	Timeout time.Duration `json:"timeout"`
	// Origins tells, for "attempts", "delay", "multiplier", "max_delay", "jitter", "when" and
	// "timeout", where the value in force was written.
	Origins     map[string]Origin `json:"origins"`
	Idempotency Idempotency       `json:"idempotency"`
	Classify    []Rule            `json:"classify,omitempty"`
	// Undoes is the id of an action that this step can name in an expression.
	Undoes    string `json:"undoes,omitempty"`
	Sensitive bool   `json:"sensitive,omitempty"`
}

// Rule is one line of `classify`.
type Rule struct {
	If *expression.Value `json:"if"`
	// As is Success or a failure category.
	As string `json:"as"`
}

// Success is the value of Rule.As that accepts a response.
const Success = "success"

// Idempotency holds a step's idempotency settings, with Header, Window and TTL always filled in.
type Idempotency struct {
	// Mode is that of the request as it is written. Step.ModeFor gives that of one that is sent.
	Mode Mode `json:"mode"`
	// Writes is set on an http step whose mode follows its method: one that names no mode, or that
	// is a read and names `safe`. It is the mode of the methods that have no default of their own,
	// such as POST: ModeCareful, or ModeKey where someone has said that keys work.
	Writes Mode `json:"writes,omitempty"`
	// Rule is set on a step that names no mode, if its action has one.
	Rule *ModeRule `json:"rule,omitempty"`
	// Own names those of "mode", "header" and "window" that a step with a service settles itself,
	// and OfService is the mode that its service gives to every write otherwise.
	Own       []string      `json:"own,omitempty"`
	OfService Mode          `json:"-"`
	Header    string        `json:"header"`
	Window    time.Duration `json:"window"`
	// Key is the business key, which holds across runs for TTL.
	Key *expression.Value `json:"key,omitempty"`
	TTL time.Duration     `json:"ttl"`
	// Check holds the settings of an http GET, and CheckClassify that request's `classify`.
	Check         *expression.Value `json:"check,omitempty"`
	CheckClassify []Rule            `json:"check_classify,omitempty"`
}

// Edge is one entry of on_failure, with When and Then always filled in.
type Edge struct {
	When   failure.When      `json:"when"`
	Steps  []*Step           `json:"steps,omitempty"`
	Output *expression.Value `json:"output,omitempty"`
	Then   Then              `json:"then"`
	// Target is the id that ThenJump goes to.
	Target string `json:"target,omitempty"`
	// NotInDoubt keeps the edge from taking a failure in doubt. It is set where no `when` is written
	// and the edge answers with another write, since both writes could then take effect.
	NotInDoubt bool `json:"not_in_doubt,omitempty"`
}

// Then says where a run goes after a failure path.
type Then string

// The ends of a failure path.
const (
	ThenContinue Then = "continue"
	ThenJump     Then = "jump"
	ThenEnd      Then = "end"
	ThenFail     Then = "fail"
)

// EdgeFor returns the position of the first edge that takes the failure, or -1.
func (s *Step) EdgeFor(err *failure.Error) int {
	for i, edge := range s.OnFailure {
		if edge.When.Matches(err) && (!edge.NotInDoubt || !err.InDoubt) {
			return i
		}
	}
	return -1
}
