package view

// CancellationRequest is the body of POST /v1/cancellations. Its filters select among open runs, as in the list of runs.
type CancellationRequest struct {
	Workflow string `json:"workflow,omitempty"`
	// Status may hold several, with commas.
	Status  string `json:"status,omitempty"`
	Label   string `json:"label,omitempty"`
	Text    string `json:"q,omitempty"`
	Since   string `json:"since,omitempty"`
	Until   string `json:"until,omitempty"`
	Preview bool   `json:"preview,omitempty"`
}

// Cancellation answers POST /v1/cancellations.
type Cancellation struct {
	Status string `json:"status" enum:"preview,done"`
	// Total counts the runs that were cancelled, or would be, and Runs holds the first 1,000 ids.
	Total int      `json:"total"`
	Runs  []string `json:"runs"`
	// More is set if the time ran out first. Send the request again.
	More bool `json:"more"`
}
