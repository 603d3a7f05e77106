package parse

import (
	"regexp"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/cron"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func (r *reader) readTriggers(workflowFields fields, input *jsonschema.Schema) {
	triggers, ok := workflowFields.get("triggers")
	if !ok {
		return
	}
	if triggers.Value.Kind != yamldoc.List {
		r.list(triggers)
		return
	}
	var firstWebhook *yamldoc.Node
	for _, n := range triggers.Value.Items {
		f := r.fields(n, triggerKeys)
		if len(f.entries) != 1 && len(f.unknown) == 0 {
			r.Errorf(n.Position, `a trigger has exactly one of "webhook" and "schedule"`)
		}
		if e, ok := f.get("webhook"); ok {
			if firstWebhook != nil {
				r.Errorf(e.Key.Position, "a workflow has at most one webhook, and there is one on line %d", firstWebhook.Line)
			} else {
				firstWebhook = e.Key
			}
			r.plan.Triggers = append(r.plan.Triggers, workflow.Trigger{Webhook: r.readWebhook(e.Value)})
		}
		if e, ok := f.get("schedule"); ok {
			r.plan.Triggers = append(r.plan.Triggers, workflow.Trigger{Schedule: r.readSchedule(e.Value, input)})
		}
	}
}

var secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

func (r *reader) readWebhook(n *yamldoc.Node) *workflow.Webhook {
	f := r.fields(n, webhookKeys)
	webhook := &workflow.Webhook{Scheme: schemes[0]}
	understood := true
	if e, ok := f.get("public"); ok {
		webhook.Public, understood = r.flag(e)
	}
	if e, ok := f.get("secret"); ok {
		if webhook.Secret, ok = r.literal(e, "the name of a secret, such as SHOP_HOOK"); ok && !secretName.MatchString(webhook.Secret) {
			r.Errorf(e.Value.Position, `"secret" must be the name of a secret, not its value: letters, digits, underscores and hyphens`)
		}
		if webhook.Public {
			r.Errorf(e.Key.Position, `a webhook has "secret" or "public: true", not both`)
		}
	} else if !webhook.Public && understood && len(f.unknown) == 0 {
		r.Errorf(n.Position, `a webhook needs "secret", or "public: true" to accept deliveries that are not signed`)
	}
	if e, ok := f.get("scheme"); ok {
		webhook.Scheme, _ = r.word(e, schemes)
	}
	if e, ok := f.get("dedupe"); ok {
		webhook.Dedupe = r.value(r.varying(e, "every delivery", "input.id"), site{role: dedupe})
	}
	return webhook
}

func (r *reader) readSchedule(n *yamldoc.Node, input *jsonschema.Schema) *workflow.Schedule {
	f := r.fields(n, scheduleKeys)
	schedule := &workflow.Schedule{Timezone: "UTC"}
	// Each of the two is tried beside a sound partner, so that a fault is shown at its own place.
	if e, ok := f.get("timezone"); ok {
		if schedule.Timezone, ok = r.literal(e, "a time zone such as Europe/Berlin"); ok {
			r.checkCron(e.Value, "0 12 * * *", schedule.Timezone)
		}
	}
	if e, ok := f.get("cron"); ok {
		if schedule.Cron, ok = r.literal(e, `five fields such as "0 7 * * 1-5"`); ok {
			r.checkCron(e.Value, schedule.Cron, "UTC")
		}
	}
	e, ok := f.get("input")
	if !ok {
		if _, fault := mismatch(input, yamldoc.Object(n.Position, nil)); fault != "" && len(f.unknown) == 0 {
			r.Errorf(n.Position, `this schedule has no "input", and {} does not meet the workflow's input schema: %s`, fault)
		}
		return schedule
	}
	var err error
	if schedule.Input, err = jsonvalue.Marshal(r.data(e)); err != nil {
		r.Errorf(e.Value.Position, "%v", err)
	}
	if at, fault := mismatch(input, e.Value); fault != "" {
		r.Errorf(at, "this input does not meet the workflow's input schema: %s", fault)
	}
	return schedule
}

func (r *reader) checkCron(n *yamldoc.Node, line, timezone string) {
	if _, err := cron.Parse(line, timezone); err != nil {
		r.Errorf(n.Position, "%v", err)
	}
}
