// Package eventbridgeaction is the `eventbridge` action: it puts one event on a bus.
package eventbridgeaction

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
)

// Node implements action.Node.
type Node struct {
	service awscall.Service[*eventbridge.Client]
}

// New returns a Node that calls load at its first attempt.
func New(load func(context.Context) (aws.Config, error)) *Node {
	return &Node{service: awscall.Service[*eventbridge.Client]{
		Name: "EventBridge", Load: load, New: func(config aws.Config) *eventbridge.Client { return eventbridge.NewFromConfig(config) },
	}}
}

// Attempt implements action.Node.
func (n *Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	entry, err := entryOf(request)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	var put *eventbridge.PutEventsOutput
	failed := n.service.Call(ctx, request, func(ctx context.Context, client *eventbridge.Client) (err error) {
		put, err = client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{entry}}, func(options *eventbridge.Options) {
			options.Region = awscall.RegionOf(*entry.EventBusName, options.Region)
		})
		return err
	})
	switch {
	case failed != nil:
		return nil, failed
	case len(put.Entries) == 0:
		return nil, &action.Failure{Category: failure.Failed, Message: "EventBridge answered 200, and said nothing of the event"}
	case put.FailedEntryCount > 0 || put.Entries[0].ErrorCode != nil:
		return nil, refusal(request, put.Entries[0])
	}
	return map[string]any{"id": aws.ToString(put.Entries[0].EventId)}, nil
}

// refusal is the failure inside a 200. EventBridge says by it that the event was not put.
func refusal(request action.Request, result types.PutEventsResultEntry) *action.Failure {
	code := aws.ToString(result.ErrorCode)
	failed := &action.Failure{
		Category: failure.BadRequest, Refused: true, Message: diagnose.Quote(request, "EventBridge refused the event as "+code, aws.ToString(result.ErrorMessage)),
	}
	switch {
	case strings.Contains(code, "Throttl"):
		failed.Category = failure.RateLimited
	case strings.HasPrefix(code, "Internal"):
		failed.Category = failure.Unavailable
	case strings.HasPrefix(code, "AccessDenied") || strings.HasPrefix(code, "NotAuthorized"):
		failed.Category = failure.Auth
	}
	return failed
}

func entryOf(request action.Request) (entry types.PutEventsRequestEntry, err error) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return entry, err
	}
	bus, badBus := defaultBus, error(nil)
	if _, given := fields["bus"]; given { // One that comes out empty must not stand for the default.
		bus, badBus = fields.Required("bus")
	}
	source, badSource := fields.Required("source")
	kind, badType := fields.Required("type")
	detail := []byte("{}")
	if _, isObject := fields["detail"].(map[string]any); isObject {
		detail, err = settings.JSON("detail", fields["detail"])
	} else if fields["detail"] != nil {
		err = settings.Mismatch("detail", "an object", fields["detail"])
	}
	return types.PutEventsRequestEntry{EventBusName: &bus, Source: &source, DetailType: &kind, Detail: new(string(detail))}, errors.Join(badBus, badSource, badType, err)
}
