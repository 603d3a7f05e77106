// The step function, but for its refusal of loopback addresses: the tests' shop listens on one.
package main

import (
	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/steplambda"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/workflow"
)

func main() {
	lambdas.Main(func(host lambdas.Host) lambdas.Task {
		actions := actions.AWS(host.AWS, host.Settings.Bucket, node.Registry{})
		actions[workflow.HTTP] = httpaction.New(httpaction.Config{})
		return steplambda.Wire(host, actions)
	})
}
