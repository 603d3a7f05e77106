package view

import (
	"encoding/json"

	"github.com/reprise/reprise/shared/failure"
)

// ReplayRequest is the body of POST /v1/runs/{id}/replay, which answers 202 and the Run,
// or with Preview set, 200 and a Preview.
type ReplayRequest struct {
	// From is `failure` (the default), `start` or the id of a top-level step.
	From string `json:"from,omitempty"`
	// Definition is `recorded` (the default) or `latest`.
	Definition string `json:"definition,omitempty"`
	// Input replaces the run's input.
	Input json.RawMessage `json:"input,omitempty"`
	// Edit holds a JSON merge patch for the recorded input of failed steps, by path.
	Edit map[string]json.RawMessage `json:"edit,omitempty"`
	// Resolve settles steps in doubt, by path.
	Resolve      map[string]Resolution `json:"resolve,omitempty"`
	AllowRepeats bool                  `json:"allow_repeats,omitempty"`
	// Execution is the number of the execution that the caller looked at.
	Execution *int `json:"execution,omitempty"`
	Preview   bool `json:"preview,omitempty"`
	// Inputs names, by path, the steps whose input a preview is to show.
	Inputs []string `json:"inputs,omitempty"`
}

// Resolution says whether a write in doubt happened.
type Resolution struct {
	// Applied must be given.
	Applied *bool           `json:"applied"`
	Output  json.RawMessage `json:"output,omitempty"`
}

// Preview is what a replay would do. The first four list paths, the first 1,000 of each.
type Preview struct {
	Reuse      []string `json:"reuse"`
	Run        []string `json:"run"`
	Repeats    []string `json:"repeats"`
	Unresolved []string `json:"unresolved"`
	Warnings   []string `json:"warnings"`

	// Ahead holds the steps that the replay would come to for the first time, if all that it runs
	// succeeds. `[…]` stands for any item.
	Ahead []string `json:"ahead"`
	// Failing holds the steps whose failure path it would finish, only to end in `then: fail`.
	Failing []string `json:"failing"`
	// SameKey holds the writes that it would send under a key which has succeeded or is in doubt.
	SameKey []string `json:"same_key"`
	// Resendable holds those of Unresolved that `allow_repeats` would send again with no resolution.
	Resendable []string `json:"resendable"`
	// Refusal is the code of the 409 that the replay itself would get.
	Refusal Text `json:"refusal"`
	// Inputs holds, by path, those of the inputs asked for that the replay would come to and can evaluate.
	Inputs map[string]NextInput `json:"inputs"`
	// Readers says what reads the output of each step that takes a `resolve`. Its paths are as in Ahead.
	Readers map[string][]Reader `json:"readers"`
}

// NextInput is the input that a step would begin again with, and that an `edit` would patch.
type NextInput struct {
	Value json.RawMessage `json:"value"`
	// Pending holds the places in Value, as lists of keys, that are null only because they are not known yet.
	Pending [][]string `json:"pending"`
	// Anew is set if the step is evaluated anew, so that an earlier edit is gone.
	Anew bool `json:"anew"`
}

// Reader is an expression that reads a step's output.
type Reader struct {
	// Step is the id of the step that has it, and null for the workflow's output.
	Step Text `json:"step"`
	// Field holds the keys that lead to what it reads. It is empty for the whole output.
	Field []string `json:"field"`
}

// BulkRequest is the body of POST /v1/replays. Its filters select among failed runs.
type BulkRequest struct {
	Workflow string `json:"workflow,omitempty"`
	// Since and Until bound the runs' start, in RFC 3339.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`
	// Step is the path or the id of the step that failed. A null, as an incident has it, selects the
	// runs that failed outside their steps.
	Step json.RawMessage `json:"step,omitempty"`
	// Label is NAME:VALUE, and Text is looked for as in the list of runs.
	Label string `json:"label,omitempty"`
	Text  string `json:"q,omitempty"`
	// Category is a failure category, `retriable` or `permanent`.
	Category     string `json:"category,omitempty"`
	Definition   string `json:"definition,omitempty"`
	AllowRepeats bool   `json:"allow_repeats,omitempty"`
	// PerSecond is the rate of replays; 10 if left out.
	PerSecond *float64 `json:"per_second,omitempty"`
	Preview   bool     `json:"preview,omitempty"`
}

// The statuses of a bulk replay besides Running and Cancelled.
const (
	BulkPreview = "preview"
	BulkDone    = "done"
	BulkHalted  = "halted"
)

// Bulk is a replay of many runs.
//
//	POST /v1/replays               202; for a preview 200, with a null id
//	GET /v1/replays  Page[Bulk], newest first, with no ids in Runs
//	GET /v1/replays/{id}
//	POST /v1/replays/{id}/cancel   starts no further replay
type Bulk struct {
	ID    Text `json:"id"`
	Total int  `json:"total"`
	// Runs holds the first 1,000 ids.
	Runs []string `json:"runs"`

	// Status is preview, running, done, halted or cancelled.
	Status string `json:"status"`
	// Counting is set while there are failed runs not yet looked at, so that Total may still grow.
	Counting bool `json:"counting"`
	// Replayed counts the replays started, and Skipped the runs that could no longer take one.
	Replayed int `json:"replayed"`
	Skipped  int `json:"skipped"`
	// Outcomes splits Replayed, and Causes splits Total by the first 50 incidents.
	Outcomes Outcomes    `json:"outcomes"`
	Causes   []BulkCause `json:"causes"`
	// Alone counts the called runs in Total that are replayed without their callers, which do not go on.
	Alone int `json:"alone"`
	// LeftOut counts the runs that match the filters and are not in Total.
	LeftOut   []LeftOut `json:"left_out"`
	PerSecond float64   `json:"per_second"`
	By        Text      `json:"by"`
	StartedAt Time      `json:"started_at"`
	EndedAt   Time      `json:"ended_at"`
}

// Outcomes counts a bulk replay's replays by how they stand.
type Outcomes struct {
	Running int `json:"running"`
	// Waiting includes those that are queued.
	Waiting   int `json:"waiting"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	Cancelled int `json:"cancelled"`
	// Gone counts the runs that have been deleted, and called runs that their caller's replay did not come to.
	Gone int `json:"gone"`
}

// BulkCause is how many of a bulk replay's runs came from one incident.
type BulkCause struct {
	Workflow string           `json:"workflow"`
	Step     Text             `json:"step"`
	Category failure.Category `json:"category"`
	Runs     int              `json:"runs"`
}

// LeftOut is how many runs a bulk replay leaves out for one reason.
type LeftOut struct {
	// Reason is a code for programs, and Detail says the same of one run, for people.
	Reason string `json:"reason"`
	Detail string `json:"detail"`
	Runs   int    `json:"runs"`
}
