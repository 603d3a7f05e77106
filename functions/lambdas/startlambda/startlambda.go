// Package startlambda wires the schedule function, which starts a run for each tick, message and event.
package startlambda

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/control"
	"github.com/reprise/reprise/functions/triggers/busevent"
	"github.com/reprise/reprise/functions/triggers/queue"
	"github.com/reprise/reprise/functions/triggers/schedule"
	"github.com/reprise/reprise/shared/sqsqueue"
)

// Event is a tick, an EventBridge event as its rule wraps it, or a batch of one queue's messages.
type Event struct {
	schedule.Tick
	Event   json.RawMessage     `json:"event"`
	Records []events.SQSMessage `json:"Records"`
}

type function struct {
	host lambdas.Host
	core control.Core
	// tagged holds the workflows of the queues that the stack has made, by ARN. Lambda gives a process one event at a time.
	tagged map[string]string
}

// Wire returns the function's handler.
func Wire(host lambdas.Host) lambdas.Handler[Event, events.SQSEventResponse] {
	return function{host, control.New(host), map[string]string{}}.handle
}

func (f function) handle(ctx context.Context, event Event) (answer events.SQSEventResponse, err error) {
	switch {
	case len(event.Records) > 0:
		return f.receive(ctx, event.Records)
	case event.Event != nil:
		request, err := busevent.Request(event.Workflow, event.Event)
		if err == nil {
			_, _, err = f.core.Runs.Start(ctx, request)
		}
		return answer, err
	}
	return answer, schedule.Handler{Catalog: f.core.Catalog, Runs: schedule.Through(f.core.Runs), Log: f.host.Log}.Handle(ctx, event.Tick)
}

func (f function) receive(ctx context.Context, records []events.SQSMessage) (answer events.SQSEventResponse, err error) {
	arn := records[0].EventSourceARN
	workflow, err := f.workflowOf(ctx, arn)
	if err != nil {
		return answer, err
	}
	messages := make([]queue.Message, len(records))
	for i, record := range records {
		messages[i] = queue.Message{ID: record.MessageId, Group: record.Attributes["MessageGroupId"], Body: record.Body}
	}
	for i, stored := range (queue.Receiver{Runs: f.core.Runs, Log: f.host.Log}).Receive(ctx, workflow, arn, messages) {
		if !stored {
			answer.BatchItemFailures = append(answer.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: messages[i].ID})
		}
	}
	return answer, nil
}

// workflowOf reads the tag of a queue that the stack has made, since CloudFormation chose its name.
func (f function) workflowOf(ctx context.Context, arn string) (string, error) {
	release, err := f.core.Catalog(ctx)
	if err != nil {
		return "", err
	}
	byARN, _, err := queue.Sources(release.Plans(), release.Vars)
	if workflow := cmp.Or(byARN[arn], f.tagged[arn]); workflow != "" || err != nil {
		return workflow, err
	}
	source, err := sqsqueue.Parse(arn)
	if err != nil {
		return "", err
	}
	listed, err := sqs.NewFromConfig(f.host.AWS).ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: new(source.URL())})
	if err != nil {
		return "", fmt.Errorf("no workflow names the queue %s: %w", arn, err)
	}
	f.tagged[arn] = listed.Tags[queue.WorkflowTag]
	return f.tagged[arn], nil
}
