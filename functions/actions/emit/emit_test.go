package emit

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

func TestTheSameStepAndKeyEmitOnceAndBadKeysAreRefused(t *testing.T) {
	var asked []ledger.Emission
	node := Node{Emit: func(_ context.Context, e ledger.Emission) (bool, error) {
		asked = append(asked, e)
		return true, nil
	}}
	attempt := func(key any, stepKey string) failure.Category {
		_, failed := node.Attempt(t.Context(), action.Request{
			Run: "R", Step: &workflow.Step{ID: "tell"}, Key: stepKey, Settings: map[string]any{"event": "paid", "key": key},
		})
		return cmp.Or(failed, &action.Failure{}).Category
	}
	got := []failure.Category{attempt(json.Number("41"), "a"), attempt("41", "b"), attempt("42", "b"), attempt(nil, ""), attempt(strings.Repeat("k", 1025), "")}
	if !slices.Equal(got, []failure.Category{"", "", "", failure.Expression, failure.TooLarge}) || asked[0].Once != asked[1].Once || asked[1].Once == asked[2].Once {
		t.Errorf("got %v, after %+v", got, asked)
	}
}
