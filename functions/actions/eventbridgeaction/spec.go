package eventbridgeaction

import (
	"regexp"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: "eventbridge", Doc: "Put an event on an EventBridge bus.", Settings: known,
	Mode:  workflow.ModeNone,
	Reach: action.Service, New: func(env action.Env) action.Node { return New(env.AWS) }, Grants: grants,
	MockOutput: map[string]any{"id": "test-event"},
}

var known = setting.List{
	{Name: "bus", Type: setting.Text, Destination: true, Doc: "The bus's name or ARN. By default, the account's own."},
	{Name: "source", Type: setting.Text, Required: true, Doc: "Who sends the event, such as shop.orders."},
	{Name: "type", Type: setting.Text, Required: true, Doc: "The event's detail-type."},
	{Name: "detail", Type: setting.Data, Doc: "The event's detail: a map."},
}

const defaultBus = "default"

var busName = regexp.MustCompile(`^(arn:[a-z-]+:events:[a-z0-9-]+:\d{12}:event-bus/)?[\w./-]+$`)

func grants(steps []action.Planned, own action.OwnARN) []action.Grant {
	return []action.Grant{{Actions: []string{"events:PutEvents"}, Resources: awscall.Resources(steps, "events:PutEvents", func(step action.Planned) string {
		bus := defaultBus
		if step.Has("bus") {
			bus, _ = step.Text("bus")
		}
		if bus = busName.FindString(bus); bus == "" || strings.HasPrefix(bus, "arn:") {
			return bus
		}
		return own("events", "event-bus/"+bus)
	})}}
}
