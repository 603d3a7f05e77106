package uses

import (
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action. It has no settings: its key takes a node's name, and `with` is its input.
var Spec = action.Spec{
	Kind: workflow.Uses, Doc: "Run a node written in Go.",
	Mode: workflow.ModeCareful, SendsKey: true,
	Reach: action.Program, New: func(env action.Env) action.Node { return Node{Registry: env.Registry} },
}
