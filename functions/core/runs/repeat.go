package runs

import (
	"context"
	"slices"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
)

// inputDigest is the same for inputs that differ only in spacing and in the order of keys. It is
// empty for all but the API: a webhook's sender may well word a repeat differently.
func (r Request) inputDigest() string {
	if r.Trigger.Kind != ledger.ByAPI {
		return ""
	}
	text := orEmptyObject(r.Input)
	if jsonvalue.CheckDepth(text) == nil {
		if tree, err := jsonvalue.Decode(text); err == nil {
			text, _ = jsonvalue.Marshal(tree) // What was decoded always encodes.
		}
	}
	return ledger.Derive(string(text))
}

// checkRepeat refuses a start that uses the key of the run for another input.
func (s *Service) checkRepeat(ctx context.Context, run *ledger.Run, request Request) error {
	if run.Erasure != "" {
		return nil
	}
	first, replaced := run.StartedWith, slices.ContainsFunc(run.Executions, func(e ledger.Execution) bool { return e.Terms.NewInput })
	if first == "" && run.Trigger.Kind == ledger.ByAPI && !replaced { // Format 1 has only the input itself.
		input, err := s.Ledger.Bytes(ctx, run.Input)
		if err != nil {
			return err
		}
		first = Request{Trigger: run.Trigger, Input: input}.inputDigest()
	}
	if first == "" || first == request.inputDigest() {
		return nil
	}
	return refusal.Coded(refusal.Invalid, refusal.KeyReused, "this Idempotency-Key started run %s with another input: use a new key for a new run", run.ID)
}
