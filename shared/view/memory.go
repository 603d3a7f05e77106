package view

import "encoding/json"

// Memory is one key of the `memory` store.
//
//	GET /v1/memory/{key}
//	DELETE /v1/memory/{key}  204
type Memory struct {
	Key       string          `json:"key"`
	Value     json.RawMessage `json:"value"`
	ExpiresAt Time            `json:"expires_at"`
}
