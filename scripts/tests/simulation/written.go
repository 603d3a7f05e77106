package simulation

import (
	"net/http"
	"slices"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// written is one version of a workflow as its author wrote it. The invariants ask it what someone
// chose, since a plan only says what the parser made of that.
type written struct {
	file object
	// steps holds the steps at every depth, by id.
	steps map[string]object
}

func writtenIn(file object, version int) written {
	source := written{file: inVersion(file, version).(object), steps: map[string]object{}}
	source.collect(source.file)
	return source
}

func (s written) collect(part any) {
	switch part := part.(type) {
	case object:
		if id, isStep := part["id"].(string); isStep {
			s.steps[id] = part
		}
		for _, inner := range part {
			s.collect(inner)
		}
	case []any:
		for _, inner := range part {
			s.collect(inner)
		}
	}
}

// vouchesForKeys reports whether the file says that the step's service honours keys.
func (s written) vouchesForKeys(id string) bool {
	step := s.steps[id]
	settings, _ := step["idempotency"].(object)
	defaults, _ := s.file["defaults"].(object)
	request, _ := step["http"].(object)
	if step["idempotency"] == "key" || settings["mode"] == "key" {
		return true
	}
	named := settings["mode"] != nil || settings == nil && step["idempotency"] != nil
	return !named && (settings["window"] != nil || defaults["idempotency"] == "key" || request["method"] == http.MethodPut)
}

// asksToRetry reports whether the step's own `retry` asks to have the failure retried.
func (s written) asksToRetry(step *workflow.Step, cause *failure.Error) bool {
	policy := step.Action.Retry
	return s.steps[step.ID]["retry"] != nil && policy.Attempts > 1 && policy.When.Matches(cause)
}

// fallback says how an edge that must not take a failure in doubt is written. It is "" for other edges.
func (s written) fallback(owner *workflow.Step, edge *workflow.Edge) string {
	edges, isList := s.steps[owner.ID]["on_failure"].([]any)
	if !isList {
		edges = []any{s.steps[owner.ID]["on_failure"]}
	}
	switch when, given := edges[slices.Index(owner.OnFailure, edge)].(object)["when"].([]any); {
	case !given && edge.Then != workflow.ThenFail:
		return "no `when`"
	case len(when) == 1 && when[0] == failure.Refused:
		return "`when: [refused]`"
	}
	return ""
}

// sourceOf is the file that an execution of the run went by.
func (w *world) sourceOf(run string, execution int) written {
	return w.sources[w.runs[run].Executions[execution-1].Version]
}

// honoursKeys reports whether a step's upstream does. It ignores them unless some version says otherwise.
func (w *world) honoursKeys(record *ledger.Step) bool {
	return slices.ContainsFunc(w.drafts[w.runs[record.Run].Workflow], func(s written) bool { return s.vouchesForKeys(record.ID) })
}
