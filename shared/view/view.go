// Package view holds what the HTTP API sends and takes. Every field of an answer is always
// present: null without a value, and [] for an empty list.
//
// Users' values are json.RawMessage, so that numbers keep their digits. In an answer, any of them
// may be a Ref. On AWS each route under /v1 is also served under /console/v1.
package view

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// TimeLayout is RFC 3339 in UTC with milliseconds.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Time is a moment; the zero Time is null.
type Time struct{ time.Time }

// At wraps a time.
func At(t time.Time) Time { return Time{t} }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.UTC().AppendFormat(nil, `"`+TimeLayout+`"`), nil
}

// Text is a string that is null when empty.
type Text string

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return jsonvalue.Marshal(string(t))
}

// Page is one page of a list. Lists take `limit` (100; at most 1,000) and `cursor`.
// A page may be short, even empty, while Next is set.
type Page[T any] struct {
	Items []T `json:"items"`
	// Next is the cursor of the next page; null at the end.
	Next Text `json:"next"`
}

// Ref stands for a value over 256 KiB, or one with a `$ref` key of its own.
type Ref struct {
	// Route serves the value to a GET, perhaps by a redirect. It starts with the API's prefix.
	Route string `json:"$ref"`
	// Bytes is the length of the value's JSON text.
	Bytes int64 `json:"bytes"`
}

// RefOf reports whether a value of an answer is a Ref.
func RefOf(value json.RawMessage) (Ref, bool) {
	var ref struct {
		Route *string `json:"$ref"`
		Bytes int64   `json:"bytes"`
	}
	if json.Unmarshal(value, &ref) != nil || ref.Route == nil {
		return Ref{}, false
	}
	return Ref{Route: *ref.Route, Bytes: ref.Bytes}, true
}

// Error is a failure.
type Error struct {
	// Step is the path of the step that failed; null if the run itself did.
	Step     Text             `json:"step"`
	Category failure.Category `json:"category"`
	Message  string           `json:"message"`
	// Status is the HTTP status, if there was one.
	Status  *int `json:"status"`
	InDoubt bool `json:"in_doubt"`
}

// ErrorOf shows a failure; nil stays nil.
func ErrorOf(err *failure.Error) *Error {
	if err == nil {
		return nil
	}
	shown := &Error{Step: Text(err.Step), Category: err.Category, Message: err.Message, InDoubt: err.InDoubt}
	if status := err.Status; status != 0 {
		shown.Status = &status
	}
	return shown
}

// Problem is every error answer (RFC 9457), sent as application/problem+json.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Code names the cause for programs, as Detail does for people.
	Code refusal.Code `json:"code"`
}

// NewProblem is a problem with the code that its status has when no other is known.
func NewProblem(status int, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Code: refusal.CodeOfStatus(status)}
}

func (p *Problem) Error() string { return p.Detail }

// Health answers GET /healthz.
type Health struct {
	Status string `json:"status"`
}

// Caller answers GET /v1/me: the name that goes on the record for this client.
type Caller struct {
	Name string `json:"name"`
}
