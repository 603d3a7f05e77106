// The step function, but for its refusal of loopback addresses: the tests' shop listens on one.
package main

import (
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/steplambda"
	"github.com/reprise/reprise/functions/nodes"
	"github.com/reprise/reprise/functions/nodes/httpnode"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/workflow"
)

func main() {
	lambdas.Main(func(host lambdas.Host) lambdas.Task {
		actions := nodes.AWS(host.AWS, node.Registry{})
		actions[workflow.HTTP] = httpnode.New(httpnode.Config{})
		return steplambda.Wire(host, actions)
	})
}
