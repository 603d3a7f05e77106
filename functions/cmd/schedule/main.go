// The schedule function: it starts a run for each tick.
package main

import (
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/control"
)

func main() { lambdas.Main(control.Schedule) }
