// The replay function: it works through bulk replays.
package main

import (
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/control"
)

func main() { lambdas.Main(control.Replay) }
