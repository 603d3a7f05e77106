package replay

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
)

// The values of Request.Definition.
const (
	Recorded = "recorded"
	Latest   = "latest"
)

// Request asks for a replay. The zero Request is one from the failure, on the recorded definition.
type Request struct {
	// From is "failure", "start" or the id of a top-level step.
	From       string
	Definition string
	// Input, unless nil, replaces the run's input.
	Input json.RawMessage
	// Made is Input for a value that a calling run has made.
	Made *value.Encoded
	// Edit and Resolve go by path. A called run's step is <call's path>/<its path>.
	Edit         map[string]json.RawMessage
	Resolve      map[string]Resolve
	AllowRepeats bool
	// SpareDismissed refuses a run that has been dismissed, and has the replay leave such called runs failed.
	SpareDismissed bool
	// Execution, unless 0, is the one that the caller looked at.
	Execution int
	By        string
	// Inputs names the steps whose input the preview is to show, with their files' routes under Prefix.
	Inputs []string
	Prefix string

	// Inherited is what the replay of a calling run passes down. It was checked there, so
	// whatever of it no longer applies is dropped.
	Inherited map[string]ledger.Change
}

// Resolve settles a doubt. Applied must be given.
type Resolve struct {
	Applied *bool
	Output  json.RawMessage
}

// changes joins the edits and resolutions by path, and refuses those that make no sense in any run.
func (r Request) changes(now time.Time) (map[string]ledger.Change, error) {
	changes := map[string]ledger.Change{}
	for _, path := range slices.Sorted(maps.Keys(r.Edit)) {
		if patch := bytes.TrimSpace(r.Edit[path]); !bytes.HasPrefix(patch, []byte("{")) {
			return nil, refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q: a JSON merge patch must be an object", path)
		}
		changes[path] = ledger.Change{Edit: r.Edit[path]}
	}
	for _, path := range slices.Sorted(maps.Keys(r.Resolve)) {
		resolve, change := r.Resolve[path], changes[path]
		var output bytes.Buffer
		switch hasOutput := len(resolve.Output) > 0; {
		case resolve.Applied == nil:
			return nil, refusal.Coded(refusal.Invalid, refusal.BadResolve, "resolve of %q: say whether the write was applied, with applied: true or false", path)
		case hasOutput && (json.Compact(&output, resolve.Output) != nil || jsonvalue.CheckDepth(resolve.Output) != nil):
			return nil, refusal.Coded(refusal.Invalid, refusal.BadResolve, "resolve of %q: the output is not JSON, or %w", path, jsonvalue.ErrTooDeep)
		case !*resolve.Applied && hasOutput && output.String() != "null":
			return nil, refusal.Coded(refusal.Invalid, refusal.BadResolve, "resolve of %q: a write that was not applied has no output", path)
		case *resolve.Applied && change.Edit != nil:
			return nil, refusal.New(refusal.Invalid, "%q is both edited and resolved as applied, but an applied write is not sent again", path)
		}
		change.Resolve = &ledger.Resolution{Applied: *resolve.Applied, Output: output.Bytes(), GivenAt: now}
		changes[path] = change
	}
	return changes, nil
}
