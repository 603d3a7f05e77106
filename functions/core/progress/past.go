package progress

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// Past reads what bears on an action that is about to begin in this execution.
func (p Place) Past(now time.Time) Past {
	record, resolution, settings := p.Record(), p.Changes()[""].Resolve, p.Step.Action.Idempotency
	effect := record.Effect
	past := Past{Resolved: resolution != nil, Unknown: record.Status == ledger.Unknown, Window: settings.Window, Terms: p.Execution.Terms}
	if record.Lease != nil {
		effect.AddDoubt(p.Step, &failure.Error{Category: failure.Crash, InDoubt: true})
	}
	if resolution != nil && resolution.Applied {
		effect.Doubt, effect.Held, effect.Applied = false, false, true
		if (!p.rewound() || p.outlastsRewind()) && !p.targetRanAgain() {
			past.Effect, past.Settled = effect, resolution
			return past
		}
	}
	refused := !effect.Since.IsZero() && !effect.Stands()
	spent := effect.Applied && p.targetRanAgain()
	if refused || spent || record.Undone != nil || resolution != nil && !resolution.Applied {
		past.Effect = effect.UnderNewKey()
		return past
	}
	if record.IsWrite() && effect.Stands() {
		effect.Request, past.KeyMoved = p.SentRequest(), p.keyMoved(effect)
		if effect.BusinessKey != "" {
			businessKey := &ledger.BusinessKey{ID: effect.BusinessKey}
			p.Read(nil, businessKey)
			past.Reusable = now.Before(businessKey.AppliedUntil)
		}
	}
	past.Effect = effect
	return past
}

// keyMoved reports whether the write has another business key than it was sent with, or another header for its key.
func (p Place) keyMoved(effect ledger.Effect) bool {
	record, is := p.Record(), p.Step.Action.Idempotency
	if (effect.BusinessKey != "") != (is.Key != nil) {
		return true
	}
	sentIn := record.Execution
	if n := len(record.Attempts); n > 0 {
		sentIn = record.Attempts[n-1].Execution
	}
	if sentIn > len(p.Run.Executions) {
		return false // Another replay has begun since the run was read, so this one will not.
	}
	plan, err := p.Ledger.Plan(p.ctx, p.Run.Executions[sentIn-1].Version)
	if p.Check(err); err != nil {
		return false
	}
	sent := plan.Step(p.Step.ID)
	if sent == nil || sent.Action == nil {
		return false
	}
	was, sendsNothing := sent.Action.Idempotency, effect.Applied && effect.BusinessKey != ""
	return !reflect.DeepEqual(was.Key.Source(), is.Key.Source()) || !sendsNothing && !strings.EqualFold(was.Header, is.Header)
}

// SentRequest is the digest of the request that a write has sent under its key. It is empty if no effect of that can stand.
func (p Place) SentRequest() string {
	record := p.Record()
	if record.Effect.Request != "" || !record.IsWrite() || !record.Effect.Stands() && record.Lease == nil {
		return record.Effect.Request
	}
	input, err := p.Ledger.Tree(p.ctx, record.Input)
	p.Check(err)
	return p.RequestDigest(record.Kind, input, record.Deferred)
}

// DefinesRequest reports whether a change to the setting at the path makes another request of an action.
func (v *View) DefinesRequest(kind workflow.Kind, path []string) bool {
	return !v.Ledger.Settings[kind].At(path).Incidental
}

// RequestDigest is the same for inputs that make the same request, but for their deferred fields.
func (v *View) RequestDigest(kind workflow.Kind, input any, deferred []ledger.Deferred) string {
	for _, field := range deferred {
		input = jsonvalue.With(input, field.Path, nil)
	}
	if fields, isObject := input.(map[string]any); isObject {
		fields = maps.Clone(fields)
		maps.DeleteFunc(fields, func(name string, _ any) bool { return !v.DefinesRequest(kind, []string{name}) })
		if method, isText := fields["method"].(string); isText && kind == workflow.HTTP {
			fields["method"] = strings.ToUpper(method)
		}
		input = fields
	}
	encoded, _ := value.Encode(input) // It has been stored, or is about to be refused.
	sum := sha256.Sum256(encoded.JSON)
	return hex.EncodeToString(sum[:16])
}
