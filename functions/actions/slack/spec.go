package slack

import (
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: workflow.Slack, Doc: "Post to a Slack webhook.", Settings: known,
	Mode:  workflow.ModeSafe,
	Reach: action.Web, New: func(env action.Env) action.Node { return Node{HTTP: env.HTTP} },
	Alerts: true,
}

var known = setting.List{
	{Name: "webhook", Type: setting.URL, Required: true, Style: expression.URL, Destination: true,
		Doc: "The address of an incoming webhook. Keep it in a secret."},
	{Name: "text", Type: setting.Text, Required: true, Style: expression.Slack, Shown: true,
		Doc: "The message. Values written into it are escaped."},
}
