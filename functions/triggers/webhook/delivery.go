package webhook

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/url"
	"strings"

	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// Delivery is a request as it arrived.
type Delivery struct {
	signature.Delivery
	Query url.Values
}

// input reads the body. It gives JSON as it was sent, and makes a value of anything else.
func (d Delivery) input(hook *workflow.Webhook) (text []byte, made *value.Encoded, err error) {
	body, contentType := d.Body, d.Header.Get("Content-Type")
	// Unless told otherwise, GitHub sends its JSON as a field of a form.
	if hook.Scheme == signature.GitHub && bytes.HasPrefix(body, []byte("payload=")) {
		if payload, isText := formOf(body, contentType)["payload"].(string); isText {
			body = []byte(payload)
		}
	}
	if text, err := jsonvalue.UTF8(body); err == nil && (json.Valid(text) || len(bytes.TrimSpace(text)) == 0) {
		return text, nil, nil
	}
	decoded, lossless := value.Text(body, contentType)
	mediaType, _, _ := mime.ParseMediaType(contentType)
	var tree any = string(decoded)
	switch {
	case !lossless:
		tree = value.NewFile(body, contentType)
	case json.Valid(decoded):
		return decoded, nil, nil
	case mediaType == "application/x-www-form-urlencoded":
		if form := formOf(body, contentType); form != nil {
			tree = form
		}
	}
	encoded, err := value.Encode(tree)
	return nil, &encoded, err
}

// formOf is nil for a body that is no form in its character set. That stays text, from which nothing is lost.
func formOf(body []byte, contentType string) map[string]any {
	raw, err := url.ParseQuery(strings.ReplaceAll(string(body), ";", "%3B"))
	form, whole := url.Values{}, err == nil
	decode := func(text string) string {
		decoded, lossless := value.Text([]byte(text), contentType)
		whole = whole && lossless
		return string(decoded)
	}
	for name, texts := range raw {
		for _, text := range texts {
			form.Add(decode(name), decode(text))
		}
	}
	if !whole {
		return nil
	}
	return fieldsOf(form)
}

// fieldsOf gives a text for each name, or a list for one that is repeated.
func fieldsOf(values url.Values) map[string]any {
	fields := make(map[string]any, len(values))
	for name, texts := range values {
		list := make([]any, len(texts))
		for i, text := range texts {
			list[i] = text
		}
		if fields[name] = list; len(list) == 1 {
			fields[name] = list[0]
		}
	}
	return fields
}

// challenge is what Slack asks to have sent back when someone enters the address; "" for any other delivery.
func challenge(hook *workflow.Webhook, body []byte) string {
	var event struct{ Type, Challenge string }
	if hook.Scheme != signature.Slack || json.Unmarshal(body, &event) != nil || event.Type != "url_verification" {
		return ""
	}
	return event.Challenge
}
