package step

import (
	"testing"

	"github.com/reprise/reprise/shared/workflow"
)

func TestEveryKindHasAHandler(t *testing.T) {
	for _, kind := range append(workflow.Kinds(), workflow.HTTP) {
		if handlerOf(kind) == nil {
			t.Errorf("%s has no handler: add it to flowHandlers", kind)
		}
	}
	for kind := range flowHandlers {
		if kind.IsAction() {
			t.Errorf("%s has a handler but no traits, so it would run as an action", kind)
		}
	}
}
