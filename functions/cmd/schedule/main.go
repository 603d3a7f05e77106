// The schedule function: it starts a run for each tick, message and event.
package main

import (
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/startlambda"
)

func main() { lambdas.Main(startlambda.Wire) }
