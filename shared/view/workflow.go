package view

import "encoding/json"

// WorkflowSummary is a workflow without its steps.
//
//	GET /v1/workflows    Page[WorkflowSummary], by name
type WorkflowSummary struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description Text              `json:"description"`
	Triggers    []WorkflowTrigger `json:"triggers"`
	// Paused is set while new runs queue.
	Paused      bool         `json:"paused"`
	Concurrency *Concurrency `json:"concurrency"`
	// OnError names the global error handler; OnErrorFrom is `workflow` or `platform`.
	OnError     Text `json:"on_error"`
	OnErrorFrom Text `json:"on_error_from"`
}

// Concurrency says how a workflow's runs take turns.
type Concurrency struct {
	Key      json.RawMessage `json:"key"`
	Limit    int             `json:"limit"`
	Overflow string          `json:"overflow" enum:"queue,skip"`
}

// Pause answers POST /v1/workflows/{name}/pause and …/resume.
type Pause struct {
	Name   string `json:"name"`
	Paused bool   `json:"paused"`
}

// ReloadError is a fault that keeps `reprise dev` from loading a file again, so that its last good version stays in force.
//
//	GET /v1/reload-errors    Page[ReloadError], all on one page; always empty on AWS
type ReloadError struct {
	File string `json:"file"`
	// Line counts from 1. It is 0 for a fault of the whole file or folder.
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Workflow is one version of a workflow. Its expressions are shown as written.
//
//	GET /v1/workflows/{name}             the current version
//	GET /v1/workflows/{name}?version=    a recorded one, also of a workflow that has been removed
type Workflow struct {
	WorkflowSummary
	// Current is set if this is the version that a new run gets.
	Current bool `json:"current"`
	// Input is the JSON Schema of a run's input. It is never a Ref.
	Input          json.RawMessage `json:"input"`
	TimeoutSeconds *float64        `json:"timeout_seconds"`
	Steps          []Node          `json:"steps"`
	Output         json.RawMessage `json:"output"`
}

// WorkflowTrigger is one trigger; the fields of other kinds are null or empty.
type WorkflowTrigger struct {
	// Kind is webhook, schedule, queue or event.
	Kind string `json:"kind"`

	// Path is the webhook's route, and Secret its secret's name.
	Path   Text            `json:"path"`
	Scheme Text            `json:"scheme"`
	Secret Text            `json:"secret"`
	Public bool            `json:"public"`
	If     json.RawMessage `json:"if"`
	Dedupe json.RawMessage `json:"dedupe"`

	Cron     Text            `json:"cron"`
	Timezone Text            `json:"timezone"`
	Input    json.RawMessage `json:"input"`
	// ARN is a queue's, unless the stack makes it. Pattern and Bus are an event's.
	ARN     json.RawMessage `json:"arn"`
	Pattern json.RawMessage `json:"pattern"`
	Bus     json.RawMessage `json:"bus"`

	// Next holds the next five ticks.
	Next []Time `json:"next"`
}

// Node is a step of a workflow's definition.
type Node struct {
	ID          string          `json:"id"`
	Kind        string          `json:"kind"`
	Description Text            `json:"description"`
	If          json.RawMessage `json:"if"`
	// Settings is what becomes the step's input: an action's settings, a set's value, a log's
	// text, a foreach's items, a call's input.
	Settings json.RawMessage `json:"settings"`
	// Action is set for every action.
	Action *Action `json:"action"`
	// Branches are a switch's cases, a parallel's branches, or a foreach's one body.
	Branches  []Branch `json:"branches"`
	OnFailure []Edge   `json:"on_failure"`
	Foreach   *Foreach `json:"foreach"`
	Repeat    *Repeat  `json:"repeat"`
	Await     *Await   `json:"await"`
	// GateTimeoutSeconds is how long a gate stays open.
	GateTimeoutSeconds *float64 `json:"gate_timeout_seconds"`
	// Calls names the workflow that a call runs.
	Calls Text `json:"calls"`
}

// Branch is a list of steps inside another.
type Branch struct {
	If    json.RawMessage `json:"if"`
	Steps []Node          `json:"steps"`
}

// Edge is one entry of on_failure.
type Edge struct {
	When   []string        `json:"when"`
	Steps  []Node          `json:"steps"`
	Output json.RawMessage `json:"output"`
	// NotInDoubt is set if the edge takes no failure in doubt, whatever When says.
	NotInDoubt bool `json:"not_in_doubt"`
	// Then is continue, jump, end or fail; Target is the id that a jump goes to.
	Then   string `json:"then"`
	Target Text   `json:"target"`
}

// Foreach holds the settings of a foreach besides its items and steps.
type Foreach struct {
	// Policy is fail_fast or continue.
	Policy      string          `json:"policy"`
	Concurrency int             `json:"concurrency"`
	Key         json.RawMessage `json:"key"`
}

// Repeat holds the settings of a repeat besides its steps.
type Repeat struct {
	Until        json.RawMessage `json:"until"`
	EverySeconds float64         `json:"every_seconds"`
	Max          int             `json:"max"`
}

// Await holds the settings of an await besides its event and key.
type Await struct {
	TimeoutSeconds  float64 `json:"timeout_seconds"`
	LookbackSeconds float64 `json:"lookback_seconds"`
}

// Action holds what only actions have.
type Action struct {
	Uses           Text    `json:"uses"`
	Service        Text    `json:"service"`
	Retry          Retry   `json:"retry"`
	TimeoutSeconds float64 `json:"timeout_seconds"`
	// Origins says for attempts, delay, multiplier, max_delay, jitter, when and timeout where the
	// value in force was written: step, service, workflow, platform or default.
	Origins     map[string]string `json:"origins"`
	Idempotency Idempotency       `json:"idempotency"`
	Undoes      Text              `json:"undoes"`
	Sensitive   bool              `json:"sensitive"`
}

// Retry is the retry policy in force.
//
//	GET /v1/workflows/{name}/steps/{step}/retry?attempts=&delay=…   the policy with these settings; nothing is saved
type Retry struct {
	Attempts        int      `json:"attempts"`
	DelaySeconds    float64  `json:"delay_seconds"`
	Multiplier      float64  `json:"multiplier"`
	MaxDelaySeconds float64  `json:"max_delay_seconds"`
	Jitter          string   `json:"jitter"`
	When            []string `json:"when"`
	// WaitsSeconds holds the wait before each retry, without jitter.
	WaitsSeconds []float64 `json:"waits_seconds"`
	// Waits holds the same waits with their jitter. Both are empty if `when` is.
	Waits []Wait `json:"waits"`
}

// Wait is how long a step may wait before a retry, unless the service asks for longer.
type Wait struct {
	LeastSeconds float64 `json:"least_seconds"`
	MostSeconds  float64 `json:"most_seconds"`
}

// Idempotency holds a step's idempotency settings.
type Idempotency struct {
	// Mode is safe, key, careful, none, or by_method for an http step whose method is an expression.
	Mode          string          `json:"mode"`
	Header        string          `json:"header"`
	WindowSeconds float64         `json:"window_seconds"`
	Key           json.RawMessage `json:"key"`
	TTLSeconds    float64         `json:"ttl_seconds"`
	Check         json.RawMessage `json:"check"`
}
