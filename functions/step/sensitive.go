package step

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/functions/variables"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// Of a list or an object made from secrets, only so many texts of at least this length are
// masked in echoes. Masking every "ok" and "1" would garble the answer.
const (
	maskedParts   = 100
	shortestPart  = 6
	shortestWhole = 4
)

// evalSecretly evaluates a field that may hold secrets, and masks whatever it makes of them.
func (a *doing) evalSecretly(field *expression.Field, kind workflow.Kind, env expression.Env) (any, error) {
	value, err := field.Template.Eval(env, expression.Options{Style: variables.StyleOf(kind, field), Observe: func(refs expression.Refs, result any, _ bool) {
		if a.isSecret(refs) {
			left := maskedParts
			a.mask(result, shortestWhole, &left)
		}
	}})
	if fault := variables.Fault(err, ""); fault != nil && a.isSecret(field.Template.Refs()) {
		// The cause could quote any part of a secret, so only the place is told.
		fault.Message = fmt.Sprintf("%s gives no value that can be sent; the cause is left out, since it may hold a secret", field.Template.Source())
		return nil, fault
	}
	return value, err
}

func (a *doing) mask(value any, shortest int, left *int) {
	var parts []any
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, value[name])
		}
	case []any:
		parts = value
	case nil, bool:
	default:
		if text := fmt.Sprint(value); len(text) >= shortest {
			a.redactor.Add(text)
			*left--
		}
	}
	for i := 0; i < len(parts) && *left > 0; i++ {
		a.mask(parts[i], shortestPart, left)
	}
}

// encodeOutput gives a node's output as JSON text, with secrets masked.
func (a *doing) encodeOutput(value any) ([]byte, error) {
	data, err := variables.Encode("the output", value, limits.OutputBytes)
	if err != nil || a.redactor.Empty() {
		return data, err
	}
	tree, err := jsonvalue.Decode(data)
	if err != nil {
		return nil, failure.New(failure.Failed, "the output cannot be read as JSON: %v", err)
	}
	return variables.Encode("the output", a.redactor.Value(tree), limits.OutputBytes)
}

// store keeps an action's output, encrypted if the step is sensitive.
func (a *doing) store(output []byte) (ledger.Value, error) {
	if len(output) == 0 {
		output = []byte("null")
	}
	if !a.Step.Action.Sensitive {
		return a.Ledger.Keep(a.ctx, a.Run.ID, output)
	}
	sealer, err := a.sealer()
	if err != nil {
		return ledger.Value{}, err
	}
	sealed, err := json.Marshal(sealer.Seal(nil, nil, output, nil))
	if err != nil {
		return ledger.Value{}, err
	}
	value, err := a.Ledger.Keep(a.ctx, a.Run.ID, sealed)
	value.Sealed = true
	return value, err
}

func (a *doing) unseal(value ledger.Value) (any, error) {
	sealer, err := a.sealer()
	if err != nil {
		return nil, err
	}
	text, err := a.Ledger.Bytes(a.ctx, value)
	if err != nil {
		return nil, err
	}
	var sealed []byte
	if err := json.Unmarshal(text, &sealed); err != nil {
		return nil, err
	}
	output, err := sealer.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, failure.New(failure.Auth, "a sensitive output, shown as %s, was sealed with another key: replay from the step that gave it", secret.Mask)
	}
	return jsonvalue.Decode(output)
}

func (a *doing) sealer() (cipher.AEAD, error) {
	key, err := a.h.SealKey(a.ctx)
	if err != nil {
		return nil, fmt.Errorf("get the key that seals sensitive outputs: %w", err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("the key that seals sensitive outputs: %w", err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}
