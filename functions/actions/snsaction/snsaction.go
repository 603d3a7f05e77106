// Package snsaction is the `sns` action: it publishes one message.
package snsaction

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sns/types"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
)

// Node implements action.Node.
type Node struct {
	service awscall.Service[*sns.Client]
}

// New returns a Node that calls load at its first attempt.
func New(load func(context.Context) (aws.Config, error)) *Node {
	return &Node{service: awscall.Service[*sns.Client]{
		Name: "SNS", Load: load, New: func(config aws.Config) *sns.Client { return sns.NewFromConfig(config) },
	}}
}

// Attempt implements action.Node.
func (n *Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	input, err := publication(request)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	var published *sns.PublishOutput
	failed := n.service.Call(ctx, request, func(ctx context.Context, client *sns.Client) (err error) {
		published, err = client.Publish(ctx, input, func(options *sns.Options) { options.Region = awscall.RegionOf(*input.TopicArn, options.Region) })
		return err
	})
	if failed != nil {
		return nil, failed
	}
	return map[string]any{"id": aws.ToString(published.MessageId)}, nil
}

func publication(request action.Request) (*sns.PublishInput, error) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return nil, err
	}
	message, badMessage := awscall.ReadMessage(request, fields, "topic", "message")
	subject, badSubject := fields.Text("subject")
	input := &sns.PublishInput{
		TopicArn: &message.Destination, Message: &message.Body, Subject: awscall.Optional(subject),
		MessageGroupId: message.Group, MessageDeduplicationId: message.Deduplication, MessageAttributes: map[string]types.MessageAttributeValue{},
	}
	for name, attribute := range message.Attributes {
		input.MessageAttributes[name] = types.MessageAttributeValue{DataType: attribute.Type, StringValue: attribute.Value}
	}
	return input, errors.Join(badMessage, badSubject)
}
