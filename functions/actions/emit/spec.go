package emit

import (
	"fmt"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: workflow.Emit, Doc: "Send an event to the runs that await it.", Settings: known, Check: Check,
	Mode:  workflow.ModeSafe,
	Reach: action.Ledger, New: func(env action.Env) action.Node { return Node{Emit: env.Emit} },
}

var known = setting.List{
	{Name: "event", Type: setting.Text, Required: true, Doc: "The event's name."},
	{Name: "key", Type: setting.Text, Required: true, Doc: "What the event is about, such as a payment's id."},
	{Name: "data", Type: setting.Data, Stored: true, Doc: "The output of each await that takes it."},
}

// Check reports a name or a key that is written out and that no event can have.
func Check(written setting.Written) {
	if written.Has("event") && !written.IsExpression("event") {
		if err := workflow.CheckEventName(fmt.Sprint(written.Value("event"))); err != nil {
			written.Errorf("event", "%v", err)
		}
	}
	if written.Has("key") && !written.IsExpression("key") {
		if _, err := workflow.EventKey(written.Value("key")); err != nil {
			written.Errorf("key", "%v", err)
		}
	}
}
