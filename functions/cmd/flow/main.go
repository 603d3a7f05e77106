// The flow function: it runs the steps that are not actions.
package main

import (
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/control"
)

func main() { lambdas.Main(control.Flow) }
