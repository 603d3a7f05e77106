package variables

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/secret"
)

// BusinessKey evaluates an action's business key, and gives the id of its record; "" if it has none.
func (s Source) BusinessKey(ctx context.Context, place progress.Place) (string, error) {
	key := place.Step.Action.Idempotency.Key
	if key == nil {
		return "", nil
	}
	env, err := s.Env(ctx, At(place), key.Refs())
	if err != nil {
		return "", err
	}
	// A part that is missing would give different orders the same key.
	hole, sealer, seen := false, place.Ledger.Sealer, &secret.Redactor{}
	result, err := key.Eval(env, expression.Options{
		Reveal:     Revealing(ctx, sealer, seen),
		Observe:    func(_ expression.Refs, part any, _ bool) { hole = hole || hasHole(part) },
		Ingredient: func(part any) { hole = hole || IsBlank(part) },
	})
	if err == nil {
		result, err = sealer.Reveal(ctx, result, seen)
	}
	if err != nil {
		return "", err
	}
	if hole || hasHole(result) {
		return "", failure.New(failure.Expression, "the idempotency key, %v, is null or empty, or has a part that is", key.Source())
	}
	text, err := KeyText("the idempotency key", result)
	return ledger.Derive(place.Plan.Name, place.Step.ID, text), err
}

// IsBlank reports whether a value is null or empty.
func IsBlank(tree any) bool {
	switch node := tree.(type) {
	case []any:
		return len(node) == 0
	case map[string]any:
		return len(node) == 0
	}
	return tree == nil || tree == ""
}

func hasHole(tree any) bool {
	parts, _ := tree.([]any)
	if object, isObject := tree.(map[string]any); isObject {
		parts = slices.Collect(maps.Values(object))
	}
	return IsBlank(tree) || slices.ContainsFunc(parts, hasHole)
}

// KeyText writes a key's value. The number 7 and the text "7" are the same key.
func KeyText(what string, key any) (string, error) {
	if text, isText := key.(string); isText {
		return text, nil
	}
	encoded, err := Encode(what, key, limits.OutputBytes)
	return string(encoded.JSON), err
}
