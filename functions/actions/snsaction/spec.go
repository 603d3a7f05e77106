package snsaction

import (
	"fmt"
	"regexp"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/setting"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: "sns", Doc: "Publish a message to an SNS topic.", Settings: known, Check: check,
	ModeRule: awscall.FIFORule("topic"), Window: awscall.FIFOWindow, SendsKey: true,
	Reach: action.Service, New: func(env action.Env) action.Node { return New(env.AWS) }, Grants: grants,
	MockOutput: map[string]any{"id": "test-message"}, Alerts: true,
}

var known = setting.List{
	{Name: "topic", Type: setting.Text, Required: true, Destination: true, Doc: "The topic's ARN."},
	{Name: "message", Type: setting.Data, Required: true, Doc: "The message: text, or any other value as JSON."},
	{Name: "subject", Type: setting.Text, Doc: "The subject of the emails that it leads to."},
	{Name: "group", Type: setting.Text, Doc: "The message group, which a FIFO topic needs."},
	{Name: "attributes", Type: setting.Data, Doc: "A map of message attributes: text or numbers."},
}

var topicARN = regexp.MustCompile(`^arn:[a-z-]+:sns:[a-z0-9-]+:\d{12}:[\w-]+(\.fifo)?$`)

func check(written setting.Written) {
	if written.Has("topic") && !written.IsExpression("topic") && !topicARN.MatchString(fmt.Sprint(written.Value("topic"))) {
		written.Errorf("topic", `"topic" must be an ARN, such as arn:aws:sns:eu-west-1:123456789012:orders`)
	}
	awscall.CheckGroup("topic")(written)
}

func grants(steps []action.Planned, _ action.OwnARN) []action.Grant {
	return []action.Grant{{Actions: []string{"sns:Publish"}, Resources: awscall.Resources(steps, "sns:Publish", func(step action.Planned) string {
		topic, _ := step.Text("topic")
		return topicARN.FindString(topic)
	})}}
}
