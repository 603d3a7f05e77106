// Package failure names the ways in which a step fails, and matches them against `when` lists.
package failure

import (
	"fmt"
	"slices"
	"strconv"
)

// Category is the kind of a failure.
type Category string

// The categories, by group.
const (
	Timeout     Category = "timeout"
	Network     Category = "network"
	RateLimited Category = "rate_limited"
	Unavailable Category = "unavailable"
	Crash       Category = "crash"

	Auth       Category = "auth"
	NotFound   Category = "not_found"
	BadRequest Category = "bad_request"
	Expression Category = "expression"
	TooLarge   Category = "too_large"
	Rejected   Category = "rejected"
	Failed     Category = "failed"

	UnknownOutcome Category = "unknown_outcome"
)

var (
	retriable = []Category{Timeout, Network, RateLimited, Unavailable, Crash}
	permanent = []Category{Auth, NotFound, BadRequest, Expression, TooLarge, Rejected, Failed}
)

// Categories lists every category.
func Categories() []Category {
	return slices.Concat(retriable, permanent, []Category{UnknownOutcome})
}

// Retriable reports whether waiting may mend a failure of this category.
func (c Category) Retriable() bool { return slices.Contains(retriable, c) }

// Permanent reports whether a failure of this category needs a change.
func (c Category) Permanent() bool { return slices.Contains(permanent, c) }

// Known reports whether c is a category.
func (c Category) Known() bool { return c.Retriable() || c.Permanent() || c == UnknownOutcome }

// Error is a failure as users see it.
type Error struct {
	// Step is the path of the step that failed; empty if the run itself did.
	Step     string   `json:"step,omitempty"`
	Category Category `json:"category"`
	Message  string   `json:"message"`
	// Status is the HTTP status; 0 if there was none.
	Status int `json:"status,omitempty"`
	// InDoubt is set if a write may have happened all the same.
	InDoubt bool `json:"in_doubt,omitempty"`
}

// New returns a failure that is not in doubt.
func New(category Category, format string, args ...any) *Error {
	return &Error{Category: category, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Step == "" {
		return fmt.Sprintf("%s: %s", e.Category, e.Message)
	}
	return fmt.Sprintf("step %s: %s: %s", e.Step, e.Category, e.Message)
}

// Value gives the error as expressions and outputs hold it, with every field present.
func (e *Error) Value() any {
	if e == nil {
		return nil
	}
	value := map[string]any{"step": nil, "category": string(e.Category), "message": e.Message, "status": nil, "in_doubt": e.InDoubt}
	if e.Step != "" {
		value["step"] = e.Step
	}
	if e.Status != 0 {
		value["status"] = e.Status
	}
	return value
}

// The words of a When besides categories and HTTP statuses.
const (
	GroupRetriable = "retriable"
	GroupPermanent = "permanent"
	InDoubt        = "in_doubt"
	Refused        = "refused"
)

// The HTTP statuses that a When may hold.
const LowestStatus, HighestStatus = 100, 599

// When selects failures by group, category, HTTP status (in decimal) or doubt.
type When []string

// Matches reports whether any of the words selects the failure.
func (w When) Matches(e *Error) bool {
	return slices.ContainsFunc(w, func(word string) bool {
		switch word {
		case GroupRetriable:
			return e.Category.Retriable()
		case GroupPermanent:
			return e.Category.Permanent()
		case InDoubt:
			return e.InDoubt
		case Refused:
			return !e.InDoubt
		}
		return word == string(e.Category) || e.Status != 0 && word == strconv.Itoa(e.Status)
	})
}
