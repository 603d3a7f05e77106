// Package emit is the `emit` node. It runs in the flow function, since it wakes other runs.
package emit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// Node emits through the core.
type Node struct {
	Emit func(context.Context, ledger.Emission) (isNew bool, err error)
}

// Attempt implements action.Node.
func (n Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	asked, err := read(request)
	if errors.Is(err, workflow.ErrLongEventKey) {
		return nil, &action.Failure{Category: failure.TooLarge, Message: err.Error(), Refused: true}
	} else if err != nil {
		return nil, &action.Failure{Category: failure.Expression, Message: err.Error(), Refused: true}
	}
	isNew, err := n.Emit(ctx, asked)
	if refusal.KindOf(err) == refusal.TooLarge {
		return nil, &action.Failure{Category: failure.TooLarge, Message: err.Error(), Refused: true}
	} else if err != nil {
		return nil, &action.Failure{Category: failure.Unavailable, Message: "the event store: " + err.Error()}
	}
	if !isNew && request.Warn != nil {
		request.Warn("nothing was sent: an earlier attempt has emitted this event, with the data that it had then")
	}
	return nil, nil
}

func read(request action.Request) (ledger.Emission, error) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return ledger.Emission{}, err
	}
	name, _ := fields["event"].(string)
	key, badKey := workflow.EventKey(fields["key"])
	data, badData := value.Encode(fields["data"])
	// The step's own key is left out of Once, since a replay may give it a new one.
	once := ledger.Derive(request.Step.ID, fmt.Sprint(request.Slots), key)
	return ledger.Emission{Name: name, Key: key, Data: data, Run: request.Run, Once: once}, cmp.Or(workflow.CheckEventName(name), badKey, badData)
}
