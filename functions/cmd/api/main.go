// The api function: it serves the API, webhooks and the console.
package main

import (
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/apilambda"
)

func main() { lambdas.Main(apilambda.Wire) }
