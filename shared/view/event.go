package view

import "encoding/json"

// Event is the body of POST /v1/events/{name}.
type Event struct {
	// Key is text or a number.
	Key  json.RawMessage `json:"key"`
	Data json.RawMessage `json:"data,omitempty"`
}

// Emitted answers POST /v1/events/{name}: 202, or 200 for an Idempotency-Key seen before.
type Emitted struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}
