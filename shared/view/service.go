package view

// Service is how a service of reprise.yaml stands.
//
//	GET  /v1/services                  Page[Service], by name
//	POST /v1/services/{name}/pause     200
//	POST /v1/services/{name}/resume    200
type Service struct {
	Name  string `json:"name"`
	State string `json:"state" enum:"up,down,paused"`
	// Since is null for a service that has always been up.
	Since Time `json:"since"`
	// Waiting counts the steps that are parked.
	Waiting int `json:"waiting"`
	// Error is the last failure of an outage that is not over.
	Error *Error `json:"error"`
}

// WaitingFor is what a step waits for.
type WaitingFor struct {
	Kind string `json:"kind" enum:"gate,service,event"`
	// Name is that of the service or the event, or the gate's id.
	Name string `json:"name"`
}
