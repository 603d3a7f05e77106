// Package control wires the functions that have a hold on Step Functions: all but the step function.
package control

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
	states "github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/functions/core/runs/inputschema"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/functions/core/tracing"
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/secrets"
	"github.com/reprise/reprise/shared/engine/sfn"
	"github.com/reprise/reprise/shared/workflow"
)

// Core is the system on Step Functions, with no nodes and none of the workflows' secrets.
type Core struct {
	*system.System
	Catalog workflow.Catalog
}

// New wires the core.
func New(host lambdas.Host) Core {
	config := host.Core()
	config.Engine = sfn.New(states.NewFromConfig(host.AWS))
	config.Schemas = &inputschema.Checker{}
	config.SealKey = secrets.SealKey(host.AWS, host.Settings.SealKey, host.Clock.Now)
	if spans := tracing.FromEnvironment(host.Log); spans != nil {
		config.Export = spans.Now
	}
	return Core{system.New(config), config.Catalog}
}

// Slice asks the replay function for one slice of a bulk replay.
type Slice struct {
	Replay string `json:"replay"`
}

// Bulk wires bulk replays, whose slices the replay function does.
func (c Core) Bulk(host lambdas.Host) *bulk.Service {
	client := sync.OnceValue(func() *lambda.Client { return lambda.NewFromConfig(host.AWS) })
	kick := func(ctx context.Context, id string) error {
		payload, err := json.Marshal(Slice{id})
		if err != nil {
			return err
		}
		_, err = client().Invoke(ctx, &lambda.InvokeInput{
			FunctionName: &host.Settings.ReplayFunction, InvocationType: types.InvocationTypeEvent, Payload: payload,
		})
		if err != nil {
			return fmt.Errorf("call the replay function: %w", err)
		}
		return nil
	}
	return &bulk.Service{Ledger: c.Ledger, Clock: host.Clock, Replayer: bulk.Singly(c.Replay), Kick: kick, Log: host.Log}
}

// Flow returns the flow function's handler.
func Flow(host lambdas.Host) lambdas.Task { return lambdas.Tasks(New(host).Step.Handle) }

// Replay returns the replay function's handler.
func Replay(host lambdas.Host) lambdas.Handler[Slice, struct{}] {
	replays := New(host).Bulk(host)
	return func(ctx context.Context, slice Slice) (struct{}, error) {
		return struct{}{}, replays.Work(ctx, slice.Replay)
	}
}
