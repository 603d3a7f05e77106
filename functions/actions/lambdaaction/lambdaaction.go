// Package lambdaaction is the `lambda` action: it calls a function of the user's, and waits for it.
package lambdaaction

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// KeyField is where a function finds the step's key, under `custom` in its client context.
const KeyField = "idempotency_key"

// payloadBytes is the most that Lambda takes in a synchronous call.
const payloadBytes = 6 << 20

// Node implements action.Node.
type Node struct {
	service awscall.Service[*lambda.Client]
}

// New returns a Node that calls load at its first attempt.
func New(load func(context.Context) (aws.Config, error)) *Node {
	return &Node{service: awscall.Service[*lambda.Client]{
		Name: "Lambda", Load: load, New: func(config aws.Config) *lambda.Client { return lambda.NewFromConfig(config) },
	}}
}

// Attempt implements action.Node.
func (n *Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	input, err := invocation(request)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	if len(input.Payload) > payloadBytes {
		message := fmt.Sprintf("payload is larger than Lambda's limit of %d MiB", payloadBytes>>20)
		return nil, &action.Failure{Category: failure.TooLarge, Message: message, Refused: true}
	}
	var output *lambda.InvokeOutput
	failed := n.service.Call(ctx, request, func(ctx context.Context, client *lambda.Client) (err error) {
		output, err = client.Invoke(ctx, input, func(options *lambda.Options) {
			if name, err := arn.Parse(*input.FunctionName); err == nil {
				options.Region = cmp.Or(name.Region, options.Region)
			}
		})
		return err
	})
	switch {
	case failed != nil:
		return nil, failed
	case output.FunctionError != nil:
		return nil, functionError(request, output.Payload)
	case len(output.Payload) == 0:
		return nil, nil
	}
	if err := jsonvalue.CheckDepth(output.Payload); err != nil {
		return nil, &action.Failure{Category: failure.TooLarge, Message: "the function's result: " + err.Error(), Applied: true}
	}
	if result, err := jsonvalue.Decode(output.Payload); err == nil {
		return result, nil
	}
	return string(output.Payload), nil
}

func invocation(request action.Request) (*lambda.InvokeInput, error) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return nil, err
	}
	function, err := fields.Required("function")
	if err != nil {
		return nil, err
	}
	payload := []byte("{}")
	if value, given := fields["payload"]; given {
		if payload, err = settings.JSON("payload", value); err != nil {
			return nil, err
		}
	}
	custom := map[string]string{"run": request.Run, "step": request.Path, "attempt": strconv.Itoa(request.Attempt)}
	maps.Copy(custom, request.Trace.Fields())
	if request.Mode.SendsKey() {
		custom[KeyField] = request.Key
	}
	clientContext, err := jsonvalue.Marshal(map[string]any{"custom": custom})
	return &lambda.InvokeInput{
		FunctionName: new(strings.TrimSpace(function)), Payload: payload,
		ClientContext: new(base64.StdEncoding.EncodeToString(clientContext)),
	}, err
}
