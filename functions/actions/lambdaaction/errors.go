package lambdaaction

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// neverCalled holds the types with which Lambda's runtimes say that they could not load the handler.
var neverCalled = []string{
	"Runtime.HandlerNotFound", "Runtime.ImportModuleError", "Runtime.InvalidEntrypoint", "Runtime.MalformedHandlerName", "Runtime.UserCodeSyntaxError",
}

// functionError is in doubt, since the function may have done part of its work, unless the error's
// type starts with Refused. A category's name alone does not say so: libraries have a NotFound too.
func functionError(request action.Request, payload []byte) *action.Failure {
	var thrown struct {
		Type    string `json:"errorType"`
		Message string `json:"errorMessage"`
	}
	text := string(payload)
	if jsonvalue.Unmarshal(payload, &thrown) == nil && thrown.Message != "" {
		text = strings.TrimPrefix(thrown.Type+": "+thrown.Message, ": ")
	}
	failed := &action.Failure{
		Category: failure.Failed, Message: diagnose.Quote(request, "the function failed", text),
		Refused: slices.Contains(neverCalled, thrown.Type) || folded(thrown.Type) == failure.Refused,
	}
	name, refused := strings.CutPrefix(folded(thrown.Type), failure.Refused)
	for _, category := range failure.Categories() {
		if name == folded(string(category)) {
			failed.Category, failed.Refused = category, refused
		}
	}
	return failed
}

// folded makes RateLimited equal rate_limited, since an error's type is a class's name.
func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
