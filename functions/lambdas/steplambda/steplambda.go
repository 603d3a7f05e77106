// Package steplambda is the step function on AWS. A project with Go nodes has a main of its own,
// which it names in the CDK construct's StepPackage:
//
//	func main() { steplambda.Main(registry) }
package steplambda

import (
	"context"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/secrets"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/task"
)

// Main serves the built-in actions and the registry's nodes. It does not return.
func Main(registry node.Registry) {
	lambdas.Main(func(host lambdas.Host) lambdas.Task {
		return Wire(host, actions.AWS(host.AWS, host.Settings.Bucket, registry))
	})
}

// Wire returns the function's handler. It has no engine, and builds nothing before its first Task.
func Wire(host lambdas.Host, actions action.Nodes) lambdas.Task {
	core := sync.OnceValue(func() *system.System {
		client := secretsmanager.NewFromConfig(host.AWS)
		config := host.Core()
		config.Nodes = actions
		config.Secrets = &secrets.Manager{Client: client, Prefix: host.Settings.SecretPrefix, Now: host.Clock.Now}
		config.SealKey = secrets.SealKey(host.AWS, host.Settings.SealKey, host.Clock.Now)
		return system.New(config)
	})
	return lambdas.Tasks(func(ctx context.Context, request task.Request) (task.Reply, error) {
		return core().Step.Handle(ctx, request)
	})
}
