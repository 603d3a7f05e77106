// Package slack is the `slack` action: it posts text to an incoming webhook.
package slack

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// Node implements action.Node.
type Node struct {
	// HTTP is the http node, which sends the request and sorts its failures.
	HTTP action.Node
}

// Attempt implements action.Node.
func (n Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	webhook, text, err := read(request.Settings)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	post := request
	post.Settings = map[string]any{"method": "POST", "url": webhook.String(), "body": map[string]any{"text": text}}
	// Whatever the step's mode, this is no read: Slack redirects a wrong address to a page that
	// answers 200.
	if !post.Mode.SendsKey() {
		post.Mode = workflow.ModeNone
	}
	post.Classify = refuseSeeOther
	// The address is the credential, also where it was not given as a secret.
	var address secret.Redactor
	address.Add(webhook.String())
	for _, part := range []string{webhook.Path, webhook.RawQuery} {
		if len(part) > 1 {
			address.Add(part)
		}
	}
	post.Redact = func(text string) string {
		if request.Redact != nil {
			text = request.Redact(text)
		}
		return address.Text(text)
	}
	_, failed := n.HTTP.Attempt(ctx, post)
	return nil, failed
}

// refuseSeeOther keeps a 303 from counting as a message that was posted.
func refuseSeeOther(response map[string]any) string {
	if response["status"] == json.Number("303") {
		return string(failure.BadRequest)
	}
	return ""
}

func read(value any) (webhook *url.URL, text string, err error) {
	fields, err := settings.Read(value, known.Names()...)
	if err != nil {
		return nil, "", err
	}
	address, err := fields.Required("webhook")
	if err != nil {
		return nil, "", err
	}
	webhook, err = url.Parse(strings.TrimSpace(address))
	if err != nil || webhook.Scheme != "https" && webhook.Scheme != "http" || webhook.Hostname() == "" {
		return nil, "", errors.New("webhook must be an address that starts with https://")
	}
	text, err = fields.Required("text")
	return webhook, text, err
}
