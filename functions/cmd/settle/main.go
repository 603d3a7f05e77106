// The settle function: it closes runs, and sweeps.
package main

import (
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/settlelambda"
)

func main() { lambdas.Main(settlelambda.Wire) }
