package view

import "encoding/json"

// Approval is an open gate.
//
//	GET /v1/approvals?run=    Page[Approval], oldest first
type Approval struct {
	ID        string `json:"id"`
	Run       string `json:"run"`
	Step      string `json:"step"`
	Prompt    string `json:"prompt"`
	ExpiresAt Time   `json:"expires_at"`

	Workflow  string   `json:"workflow"`
	Approvers []string `json:"approvers"`
	CreatedAt Time     `json:"created_at"`
}

// Decision is the body of POST /v1/approvals/{id}.
type Decision struct {
	// Approve must be given.
	Approve *bool  `json:"approve"`
	Comment string `json:"comment,omitempty"`
}

// Decided answers POST /v1/approvals/{id}.
type Decided struct {
	ID       string `json:"id"`
	Run      string `json:"run"`
	Step     string `json:"step"`
	Approved bool   `json:"approved"`
	By       string `json:"by"`
	Comment  Text   `json:"comment"`
}

// DeadLetter is a failure that is kept until someone deals with it.
//
//	GET    /v1/dead-letters?run=&workflow=&label=        Page[DeadLetter], the open ones
//	GET    /v1/dead-letters/{id}/data   the whole value
//	DELETE /v1/dead-letters/{id}        204
type DeadLetter struct {
	ID     string          `json:"id"`
	Run    string          `json:"run"`
	Step   Text            `json:"step"`
	Reason string          `json:"reason"`
	Data   json.RawMessage `json:"data"`
	Error  *Error          `json:"error"`

	Workflow string `json:"workflow"`
	// Labels are those of its run.
	Labels    map[string]string `json:"labels"`
	CreatedAt Time              `json:"created_at"`
}
