// Package memory is the `memory` node: one store of small values for all workflows.
package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/duration"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

// Node keeps its values in the ledger.
type Node struct {
	Ledger *ledger.Ledger
	Clock  clock.Clock
}

type operation struct {
	op, key string
	value   value.Encoded
	ttl     time.Duration
}

// Attempt implements action.Node.
func (n Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	asked, err := read(request)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	if len(asked.value.Files) > 0 {
		return nil, &action.Failure{Category: failure.Expression, Message: "a memory value cannot hold a file: use toBase64(file)", Refused: true}
	}
	if asked.value.Size() > limits.MemoryValueBytes {
		message := fmt.Sprintf("the value takes %d bytes, over the limit of %d KiB for a memory value", asked.value.Size(), limits.MemoryValueBytes>>10)
		return nil, &action.Failure{Category: failure.TooLarge, Message: message, Refused: true}
	}
	var output map[string]any
	err = ledger.Retry(ctx, func() (err error) {
		output, err = n.do(ctx, asked, request.Key)
		return err
	})
	if err != nil {
		return nil, &action.Failure{Category: failure.Unavailable, Message: "the memory store: " + err.Error()}
	}
	return output, nil
}

func (n Node) do(ctx context.Context, asked operation, stepKey string) (map[string]any, error) {
	record := ledger.MemoryOf(asked.key)
	if err := n.Ledger.Load(ctx, record); err != nil {
		return nil, err
	}
	now := n.Clock.Now()
	live, output := record.Live(now), map[string]any{"value": nil}
	var err error
	if live {
		if output["value"], err = n.Ledger.Part(ctx, record.Held()); err != nil {
			return nil, err
		}
	}
	switch {
	case asked.op == "get":
		return output, nil
	case asked.op == "delete" && !record.Exists():
		return output, nil
	case asked.op == "delete":
		return map[string]any{"value": nil}, n.Ledger.Save(ctx, ledger.Removed(record))
	case asked.op == "add" && live:
		output["added"] = record.AddedBy == stepKey
		return output, nil
	}
	record.Value, record.Tagged, record.Until, record.AddedBy = asked.value.JSON, asked.value.Tagged, time.Time{}, ""
	if output["value"], err = n.Ledger.Part(ctx, record.Held()); err != nil {
		return nil, err
	}
	if asked.ttl > 0 {
		record.Until = now.Add(asked.ttl)
	}
	if asked.op == "add" {
		record.AddedBy, output["added"] = stepKey, true
	}
	return output, n.Ledger.Save(ctx, record)
}

func read(request action.Request) (asked operation, err error) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return asked, err
	}
	op, badOp := fields.Required("op")
	key, badKey := fields.Required("key")
	ttl, badTTL := fields.Text("ttl")
	encoded, badValue := value.Encode(fields["value"])
	if err := errors.Join(badOp, badKey, badTTL, badValue); err != nil {
		return asked, err
	}
	if !slices.Contains(ops, op) {
		return asked, fmt.Errorf("`op` is %.40q, and must be get, set, add or delete", op)
	}
	asked = operation{op: op, key: key, value: encoded}
	if ttl != "" {
		asked.ttl, err = duration.Parse(ttl)
	}
	return asked, err
}
