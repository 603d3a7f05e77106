package webhook

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/workflow"
)

func TestABodyBecomesJSONAFormTextOrAFile(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	for _, c := range []struct{ scheme, contentType, body, want string }{
		{"standard", form, `{"a": 1}`, `{"a": 1}`},
		{"standard", "", "\ufeff[1]", `[1]`},
		{"standard", "application/json; charset=iso-8859-1", "\"\xe9\"", `"é"`},
		{"github", form, "payload=%7B%22a%22%3A1%7D", `{"a":1}`},
		{"standard", form, "payload=1&to=a;b&to=%2B49", `{"payload":"1","to":["a;b","+49"]}`},
		{"standard", form, "name=%E9", `"name=%E9"`},
		{"standard", form + "; charset=ISO-8859-1", "name=J%F6rg", `{"name":"Jörg"}`},
		{"standard", "text/xml", "<a/>", `"<a/>"`},
		{"standard", "image/png", "\x89PNG", "a file"},
	} {
		delivery := Delivery{Delivery: signature.Delivery{Header: http.Header{"Content-Type": {c.contentType}}, Body: []byte(c.body)}}
		text, made, err := delivery.input(&workflow.Webhook{Scheme: c.scheme})
		if made != nil {
			if text = made.JSON; len(made.Files) == 1 {
				text = []byte("a file")
			}
		}
		if string(text) != c.want || err != nil {
			t.Errorf("%q as %s gave %s (%v), want %s", c.body, c.contentType, text, err, c.want)
		}
	}
}

func TestExpressionsSeeNoCredentialOrSignature(t *testing.T) {
	header := http.Header{"X-Github-Event": {"push"}, "I-Twilio-Idempotency-Token": {"1"}}
	for _, name := range []string{"Authorization", "Cookie", "Webhook-Signature", "X-Shopify-Hmac-Sha256", "X-Gitlab-Token", "X-Api-Key", "X-Proof", "X-Functions-Key", "X-Sign", "X-Original-Uri"} {
		header.Set(name, "private")
	}
	seen := Delivery{signature.Delivery{Header: header}, url.Values{"team": {"red"}}}.seen(&workflow.Webhook{Header: "x-proof"})
	if got := fmt.Sprint(seen); got != "map[headers:map[i-twilio-idempotency-token:1 x-github-event:push] query:map[team:red]]" {
		t.Error(got)
	}
}
