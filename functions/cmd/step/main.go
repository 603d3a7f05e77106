// The step function of a project without Go nodes: it runs actions.
package main

import (
	"github.com/reprise/reprise/functions/lambdas/steplambda"
	"github.com/reprise/reprise/shared/node"
)

func main() { steplambda.Main(node.Registry{}) }
