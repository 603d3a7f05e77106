package webhook

import (
	"cmp"
	"regexp"
	"time"

	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/trigger"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the trigger.
var Spec = trigger.Spec{
	Kind: "webhook", Doc: "Start a run on POST /hooks/{workflow}.", Single: true,
	Settings: setting.List{
		{Name: "secret", Type: setting.Text, Doc: "The name of the secret that signs deliveries."},
		{Name: "public", Type: setting.Flag, Doc: "Accept deliveries that are not signed."},
		{Name: "scheme", Type: setting.Word, Words: []string{defaultScheme, signature.GitHub, signature.Stripe}, Doc: "How deliveries are signed."},
		{Name: "dedupe", Type: setting.Identity, Doc: "An expression on input. Deliveries with the same value start one run."},
	},
	Read: read, Is: is, Show: show, Secrets: secrets,
}

const defaultScheme = "standard"

var secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

func read(written trigger.Written) workflow.Trigger {
	public, isFlag := written.Flag("public")
	name, isText := written.Literal("secret", "the name of a secret, such as SHOP_HOOK")
	if isText && !secretName.MatchString(name) {
		written.Errorf("secret", `"secret" must be the name of a secret, not its value: letters, digits, underscores and hyphens`)
	}
	switch signed := written.Has("secret"); {
	case signed && public:
		written.KeyErrorf("secret", `a webhook has "secret" or "public: true", not both`)
	case !signed && !public && written.Understood() && (isFlag || !written.Has("public")):
		written.Errorf("", `a webhook needs "secret", or "public: true" to accept deliveries that are not signed`)
	}
	return workflow.Trigger{Webhook: &workflow.Webhook{
		Secret: name, Public: public, Scheme: cmp.Or(written.Word("scheme"), defaultScheme),
		Dedupe: written.Identity("dedupe", "every delivery", "input.id"),
	}}
}

func is(t workflow.Trigger) bool { return t.Webhook != nil }

func show(shown *view.WorkflowTrigger, plan *workflow.Plan, t workflow.Trigger, _ time.Time) {
	hook := t.Webhook
	shown.Path, shown.Scheme, shown.Secret, shown.Public = view.Text(pathOf(plan)), view.Text(hook.Scheme), view.Text(hook.Secret), hook.Public
	shown.Dedupe, _ = jsonvalue.Marshal(hook.Dedupe.Source()) // A sealed plan has been encoded once already.
}

func secrets(t workflow.Trigger) []string {
	if t.Webhook.Secret == "" {
		return nil
	}
	return []string{t.Webhook.Secret}
}

func pathOf(plan *workflow.Plan) string { return "/hooks/" + plan.Name }
