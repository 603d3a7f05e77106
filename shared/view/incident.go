package view

import "github.com/reprise/reprise/shared/failure"

// Incident is the runs that are now failed at one step of a workflow, in one category.
//
//	GET /v1/incidents  Page[Incident], the one that began last first
type Incident struct {
	Workflow string `json:"workflow"`
	// Step is an id. It is null for runs that failed outside their steps.
	Step     Text             `json:"step"`
	Category failure.Category `json:"category"`
	Runs     int              `json:"runs"`
	// FirstAt and LastAt are when the first and the last of the runs failed.
	FirstAt Time `json:"first_at"`
	LastAt  Time `json:"last_at"`
	// Error is that of LastRun, the run that failed last.
	Error   *Error `json:"error"`
	LastRun string `json:"last_run"`
}

// DismissRequest is the body of POST /v1/incidents/dismiss.
type DismissRequest struct {
	Workflow string `json:"workflow"`
	Step     Text   `json:"step,omitempty"`
	Category string `json:"category"`
	// LastAt, if given, spares the runs that have failed since that time.
	LastAt string `json:"last_at,omitempty"`
}

// Dismissed answers POST /v1/incidents/dismiss.
type Dismissed struct {
	Runs int `json:"runs"`
	// More is set if the time ran out first. Send the request again.
	More bool `json:"more"`
}
