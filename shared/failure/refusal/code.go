package refusal

import (
	"errors"
	"fmt"
	"net/http"
)

// Code names the cause of a refusal for programs. It stays the same when the sentence is reworded.
type Code string

// The causes that a client may want to tell apart from others of their Kind.
const (
	NotEnded       Code = "not_ended"
	AlreadyEnded   Code = "already_ended"
	InFlight       Code = "in_flight"
	ReplayedSince  Code = "replayed_since"
	Unresolved     Code = "unresolved"
	Repeats        Code = "repeats"
	NothingToRun   Code = "nothing_to_run"
	ApprovalClosed Code = "approval_closed"
	NotFailed      Code = "not_failed"
	Dismissed      Code = "dismissed"
	HasCaller      Code = "has_caller"
	InputSchema    Code = "input_schema"
	KeyReused      Code = "key_reused"
	BadEdit        Code = "bad_edit"
	BadResolve     Code = "bad_resolve"
	BadFrom        Code = "bad_from"
)

var codesOfStatuses = map[int]Code{
	http.StatusBadRequest:            "malformed",
	http.StatusUnauthorized:          "unauthorized",
	http.StatusForbidden:             "forbidden",
	http.StatusNotFound:              "not_found",
	http.StatusMethodNotAllowed:      "method_not_allowed",
	http.StatusConflict:              "conflict",
	http.StatusRequestEntityTooLarge: "too_large",
	http.StatusUnsupportedMediaType:  "unsupported_encoding",
	http.StatusUnprocessableEntity:   "invalid",
	http.StatusServiceUnavailable:    "unavailable",
}

// CodeOfStatus is the code of an error answer whose cause has none of its own.
func CodeOfStatus(status int) Code {
	if code, found := codesOfStatuses[status]; found {
		return code
	}
	return "internal"
}

// Coded is New for a cause with a code of its own.
func Coded(kind Kind, code Code, format string, args ...any) error {
	return &Error{Kind: kind, Code: code, err: fmt.Errorf(format, args...)}
}

// CodeOf returns the code of a refusal, or "" for any other error.
func CodeOf(err error) Code {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused.Code
	}
	return ""
}
