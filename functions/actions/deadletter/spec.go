package deadletter

import (
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: workflow.DeadLetter, Doc: "File something for a person to review.", Settings: known,
	Mode:  workflow.ModeSafe,
	Reach: action.Ledger, New: func(env action.Env) action.Node { return Node{Ledger: env.Ledger, Metrics: env.Metrics} },
}

var known = setting.List{
	{Name: "reason", Type: setting.Text, Required: true, Style: expression.Text, Shown: true, Doc: "Why a person should look."},
	{Name: "data", Type: setting.Data, Shown: true, Stored: true, Doc: "What they need in order to act."},
}
