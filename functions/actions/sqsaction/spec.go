package sqsaction

import (
	"slices"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/sqsqueue"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: "sqs", Doc: "Send a message to an SQS queue.", Settings: known, Check: awscall.CheckGroup("queue"),
	ModeRule: awscall.FIFORule("queue"), Window: awscall.FIFOWindow, SendsKey: true,
	Reach: action.Service, New: func(env action.Env) action.Node { return New(env.AWS) }, Grants: grants,
	MockOutput: map[string]any{"id": "test-message"},
}

var known = setting.List{
	{Name: "queue", Type: setting.Text, Required: true, Destination: true, Doc: "The queue's name, URL or ARN."},
	{Name: "body", Type: setting.Data, Required: true, Doc: "The message: text, or any other value as JSON."},
	{Name: "group", Type: setting.Text, Doc: "The message group, which a FIFO queue needs."},
	{Name: "attributes", Type: setting.Data, Doc: "A map of message attributes: text or numbers."},
}

func grants(steps []action.Planned, own action.OwnARN) []action.Grant {
	var byName []string
	all := awscall.Resources(steps, "sqs:SendMessage", func(step action.Planned) string {
		text, _ := step.Text("queue")
		switch queue, err := sqsqueue.Parse(text); {
		case err != nil:
			return ""
		case queue.Account != "":
			return queue.ARN()
		default:
			byName = append(byName, own("sqs", queue.Name))
			return byName[len(byName)-1]
		}
	})
	slices.Sort(byName)
	return []action.Grant{{Actions: []string{"sqs:SendMessage"}, Resources: all}, {Actions: []string{"sqs:GetQueueUrl"}, Resources: slices.Compact(byName)}}
}
