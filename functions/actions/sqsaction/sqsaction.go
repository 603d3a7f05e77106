// Package sqsaction is the `sqs` action: it sends one message.
package sqsaction

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/sqsqueue"
)

// Node implements action.Node.
type Node struct {
	service awscall.Service[*sqs.Client]
}

// New returns a Node that calls load at its first attempt.
func New(load func(context.Context) (aws.Config, error)) *Node {
	return &Node{service: awscall.Service[*sqs.Client]{
		Name: "SQS", Load: load, New: func(config aws.Config) *sqs.Client { return sqs.NewFromConfig(config) },
	}}
}

// Attempt implements action.Node.
func (n *Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	message, badMessage := awscall.ReadMessage(request, fields, "queue", "body")
	queue, badQueue := sqsqueue.Parse(message.Destination)
	if err := cmp.Or(badMessage, badQueue); err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	input := &sqs.SendMessageInput{
		MessageBody: &message.Body, MessageGroupId: message.Group, MessageDeduplicationId: message.Deduplication,
		MessageAttributes: map[string]types.MessageAttributeValue{},
	}
	for name, attribute := range message.Attributes {
		input.MessageAttributes[name] = types.MessageAttributeValue{DataType: attribute.Type, StringValue: attribute.Value}
	}
	var failed *action.Failure
	if input.QueueUrl, failed = n.urlOf(ctx, request, queue); failed != nil {
		return nil, failed
	}
	var sent *sqs.SendMessageOutput
	failed = n.service.Call(ctx, request, func(ctx context.Context, client *sqs.Client) (err error) {
		sent, err = client.SendMessage(ctx, input, func(options *sqs.Options) { options.Region = cmp.Or(queue.Region, options.Region) })
		return err
	})
	if failed != nil {
		return nil, failed
	}
	return map[string]any{"id": aws.ToString(sent.MessageId)}, nil
}

// urlOf asks SQS for the address of a queue that was given by its name. That sends no message, whatever comes of it.
func (n *Node) urlOf(ctx context.Context, request action.Request, queue sqsqueue.Queue) (url *string, failed *action.Failure) {
	if url = awscall.Optional(queue.URL()); url != nil {
		return url, nil
	}
	failed = n.service.Call(ctx, request, func(ctx context.Context, client *sqs.Client) error {
		found, err := client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &queue.Name})
		if err == nil {
			url = found.QueueUrl
		}
		return err
	})
	if failed != nil {
		failed.Refused = true
	}
	return url, failed
}
