// The step function on AWS, with this project's nodes. The construct's StepPackage names it.
package main

import (
	"log"

	"github.com/reprise/reprise/functions/lambdas/steplambda"
	"github.com/reprise/reprise/scripts/nodeexample/nodes"
	"github.com/reprise/reprise/shared/node"
)

func main() {
	registry, err := node.NewRegistry(nodes.All...)
	if err != nil {
		log.Fatal(err)
	}
	steplambda.Main(registry)
}
