package webhook

import (
	"cmp"
	"regexp"
	"time"

	"golang.org/x/net/http/httpguts"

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
		{Name: "scheme", Type: setting.Word, Words: []string{defaultScheme, signature.GitHub, signature.Stripe, signature.Slack, signature.HMAC}, Doc: "How deliveries are signed."},
		{Name: "header", Type: setting.Text, Doc: "For hmac: the header that holds the signature."},
		{Name: "encoding", Type: setting.Word, Words: []string{signature.Hex, signature.Base64}, Doc: "For hmac: how the signature is written."},
		{Name: "prefix", Type: setting.Text, Doc: "For hmac: the text before the signature, such as sha256=."},
		{Name: "if", Type: setting.Condition, Doc: "An expression on input and trigger. When false, the delivery starts no run."},
		{Name: "dedupe", Type: setting.Identity, Doc: "An expression on input and trigger. Deliveries with the same value start one run."},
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
	hook := &workflow.Webhook{
		Secret: name, Public: public, Scheme: cmp.Or(written.Word("scheme"), defaultScheme),
		If: written.Condition("if"), Dedupe: written.Identity("dedupe", "every delivery", "input.id"),
	}
	readHMAC(written, hook)
	return workflow.Trigger{Webhook: hook}
}

func readHMAC(written trigger.Written, hook *workflow.Webhook) {
	if hook.Scheme != signature.HMAC {
		for _, name := range []string{"header", "encoding", "prefix"} {
			if written.Has(name) {
				written.KeyErrorf(name, `%q is only for "scheme: hmac"`, name)
			}
		}
		return
	}
	header, given := written.Literal("header", "the name of a header, such as X-Signature")
	if given && !httpguts.ValidHeaderFieldName(header) {
		written.Errorf("header", "%q cannot be the name of a header", header)
	} else if written.Lacks("header") {
		written.Errorf("", `"scheme: hmac" needs "header", the name of the header that holds the signature`)
	}
	hook.Header, hook.Encoding = header, cmp.Or(written.Word("encoding"), signature.Hex)
	hook.Prefix, _ = written.Literal("prefix", "text, such as sha256=")
}

func is(t workflow.Trigger) bool { return t.Webhook != nil }

func show(shown *view.WorkflowTrigger, plan *workflow.Plan, t workflow.Trigger, _ time.Time) {
	hook := t.Webhook
	shown.Path, shown.Scheme, shown.Secret, shown.Public = view.Text(pathOf(plan)), view.Text(hook.Scheme), view.Text(hook.Secret), hook.Public
	shown.If, _ = jsonvalue.Marshal(hook.If.Source())
	shown.Dedupe, _ = jsonvalue.Marshal(hook.Dedupe.Source()) // A sealed plan has been encoded once already.
}

func secrets(t workflow.Trigger) []string {
	if t.Webhook.Secret == "" {
		return nil
	}
	return []string{t.Webhook.Secret}
}

func pathOf(plan *workflow.Plan) string { return "/hooks/" + plan.Name }
