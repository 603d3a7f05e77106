// Package busevent is the `event` trigger: one run for each EventBridge event that matches a pattern.
package busevent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/trigger"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the trigger.
var Spec = trigger.Spec{
	Kind: "event", Doc: "Start a run for each EventBridge event that matches a pattern.",
	Settings: setting.List{
		{Name: "pattern", Type: setting.Data, Required: true, Doc: "An EventBridge pattern, such as {source: [shop.orders]}."},
		{Name: "bus", Type: setting.Text, Doc: "The bus's name or ARN. By default, the account's own."},
	},
	Read: read, Is: func(t workflow.Trigger) bool { return t.Event != nil }, Show: show,
}

func read(written trigger.Written) workflow.Trigger {
	if written.Has("pattern") {
		if fault := patternFault(written.Value("pattern"), "pattern"); fault != "" {
			written.Errorf("pattern", "%s", fault)
		}
	}
	return workflow.Trigger{Event: &workflow.BusEvent{Pattern: written.FromVars("pattern"), Bus: written.FromVars("bus")}}
}

// patternFault finds the slips for which EventBridge would fail a deploy.
func patternFault(pattern any, path string) string {
	fields, isMap := pattern.(map[string]any)
	if !isMap || len(fields) == 0 {
		return path + " must be a map that is not empty, such as {source: [shop.orders]}"
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if _, isMap := fields[name].(map[string]any); isMap {
			if fault := patternFault(fields[name], path+"."+name); fault != "" {
				return fault
			}
		} else if values, _ := fields[name].([]any); len(values) == 0 {
			return path + "." + name + " must be a list of the values to match: put the value in [ ]"
		}
	}
	return ""
}

func show(shown *view.WorkflowTrigger, _ *workflow.Plan, t workflow.Trigger, _ time.Time) {
	// A sealed plan has been encoded once already.
	shown.Pattern, _ = jsonvalue.Marshal(t.Event.Pattern.Source())
	shown.Bus, _ = jsonvalue.Marshal(t.Event.Bus.Source())
}

// Template is how a rule wraps each event for its workflow.
func Template(workflow string) string {
	return `{"workflow":"` + workflow + `","event":<aws.events.event.json>}`
}

// Request asks for the run of an event.
func Request(workflow string, event json.RawMessage) (request runs.Request, err error) {
	var envelope struct {
		ID string `json:"id"`
	}
	if err := json.Unmarshal(event, &envelope); err != nil || envelope.ID == "" {
		return request, fmt.Errorf("the event for %s has no id", workflow)
	}
	request = runs.Request{Workflow: workflow, Input: event, Trigger: ledger.Trigger{Kind: ledger.ByEvent}, By: "event", Key: envelope.ID}
	if jsonvalue.CheckDepth(event) != nil { // As text it is at least seen.
		request.Input, err = jsonvalue.Marshal(string(event))
	}
	return request, err
}
