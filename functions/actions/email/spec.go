package email

import (
	"os"
	"slices"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: workflow.Email, Doc: "Send an email.", Settings: known, Check: check,
	Mode:  workflow.ModeNone,
	Reach: action.Service, New: newNode, Grants: grants,
	MockOutput: output("mocked"), Alerts: true,
}

var known = setting.List{
	{Name: "from", Type: setting.Address, Required: true, Doc: "The sender: an address, or {name, address}."},
	{Name: "to", Type: setting.Addresses, Required: true, Destination: true, Doc: "An address, {name, address}, or a list of these."},
	{Name: "cc", Type: setting.Addresses, Destination: true, Doc: "Who gets a copy."},
	{Name: "bcc", Type: setting.Addresses, Destination: true, Doc: "Who gets a copy that the others are not told of."},
	{Name: "reply_to", Type: setting.Addresses, Doc: "Where answers go."},
	{Name: "subject", Type: setting.Text, Required: true, Style: expression.Text, Shown: true, Doc: "The subject line."},
	{Name: "text", Type: setting.Text, Style: expression.Text, Shown: true, Doc: "The message, as plain text. Give text, html or both."},
	{Name: "html", Type: setting.Text, Style: expression.HTML, Shown: true, Doc: "The message, as HTML. Values written into it are escaped."},
	{Name: "attachments", Type: setting.Attachments, Doc: "A list of {file, name}."},
}

func check(written setting.Written) {
	if written.Lacks("text") && written.Lacks("html") {
		written.Errorf("", `"email" needs "text" or "html"`)
	}
}

func newNode(env action.Env) action.Node {
	if env.OnLaptop {
		return SMTP{URL: os.Getenv(URLVariable), Clock: env.Clock}
	}
	return NewSES(env.AWS)
}

// grants limits the sender rather than the identity, which may be the address, its domain or any
// domain above that, and in SES's sandbox is also each recipient.
func grants(steps []action.Planned, own action.OwnARN) []action.Grant {
	grant := action.Grant{
		Actions: []string{"ses:SendEmail"}, Resources: []string{own("ses", "identity/*"), own("ses", "configuration-set/*")},
		Wildcard: `.*:ses:.*`, Reason: "The verified identity behind a sender is not known here. Where the senders are known, a condition allows only them.",
	}
	if slices.ContainsFunc(steps, func(step action.Planned) bool { return step.Has("attachments") }) {
		// SES asks for this where a message comes as MIME, and may take one with attachments for such.
		grant.Actions = append(grant.Actions, "ses:SendRawEmail")
	}
	var senders []string
	for _, step := range steps {
		from, isKnown := step.Value("from")
		if !isKnown {
			// A name that comes from the run does not change who sends.
			from, isKnown = step.Value("from", "address")
		}
		if !isKnown {
			return []action.Grant{grant}
		}
		if sender, err := Sender(from); err == nil {
			senders = append(senders, sender)
		} else {
			step.Warn("can send no mail, so nothing is granted for it: " + err.Error())
		}
	}
	if len(senders) == 0 {
		return nil
	}
	slices.Sort(senders)
	senders = slices.Compact(senders)
	grant.Conditions = map[string]map[string][]string{"StringEqualsIgnoreCase": {"ses:FromAddress": senders}}
	return []action.Grant{grant}
}
