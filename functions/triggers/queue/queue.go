// Package queue is the `queue` trigger: one run for each message of an SQS queue.
package queue

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
)

// WorkflowTag names, on a queue that the stack has made, the workflow that reads it.
const WorkflowTag = "reprise:workflow"

// Message is one delivery. Group is set in a FIFO queue.
type Message struct{ ID, Group, Body string }

// Receiver takes messages.
type Receiver struct {
	Runs interface {
		Start(ctx context.Context, request runs.Request, with ...ledger.Record) (*ledger.Run, bool, error)
	}
	Log *slog.Logger
}

// Receive stores a run for each message of a queue, in order, and reports of each whether it may be deleted.
// After one that may not, the rest of its group is left too, so that the group's order holds.
func (r Receiver) Receive(ctx context.Context, workflow, arn string, messages []Message) (stored []bool) {
	stuck := map[string]bool{}
	for _, message := range messages {
		var err error
		if message.Group == "" || !stuck[message.Group] {
			if err = r.start(ctx, workflow, arn, message); err != nil {
				r.Log.ErrorContext(ctx, "a message stays in its queue", "queue", arn, "message", message.ID, "error", err)
			}
		}
		stored = append(stored, err == nil && (message.Group == "" || !stuck[message.Group]))
		stuck[message.Group] = stuck[message.Group] || err != nil
	}
	return stored
}

func (r Receiver) start(ctx context.Context, workflow, arn string, message Message) (err error) {
	request := runs.Request{Workflow: workflow, Input: []byte(message.Body), Trigger: ledger.Trigger{Kind: ledger.ByQueue}, By: "queue", Key: arn + "/" + message.ID}
	if !json.Valid(request.Input) || jsonvalue.CheckDepth(request.Input) != nil {
		if request.Input, err = jsonvalue.Marshal(message.Body); err != nil {
			return err
		}
	}
	if message.Group != "" {
		request.Delivery = map[string]any{"group": message.Group}
	}
	_, _, err = r.Runs.Start(ctx, request)
	return err
}
