package webhook

import (
	"errors"
	"net/http"
	"testing"

	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/workflow"
)

func TestWhatADeliveryIsKnownBy(t *testing.T) {
	signed, public := &workflow.Webhook{Scheme: defaultScheme}, &workflow.Webhook{Scheme: defaultScheme, Public: true}
	both, keyed := http.Header{"Webhook-Id": {"a"}, "Idempotency-Key": {"b"}}, http.Header{"Idempotency-Key": {"b"}}
	for _, c := range []struct {
		hook   *workflow.Webhook
		header http.Header
		want   string
	}{{signed, both, "delivery a"}, {public, both, "delivery a"}, {signed, keyed, ""}, {public, keyed, "key b"}} {
		if got := keyOf(c.hook, signature.Delivery{Header: c.header}); got != c.want {
			t.Errorf("%+v with %v: got %q, want %q", c.hook, c.header, got, c.want)
		}
	}
}

func TestOnlyGitHubsFormIsUnwrapped(t *testing.T) {
	const form = "payload=%7B%7D"
	for scheme, want := range map[string]string{signature.GitHub: "{}", signature.Stripe: form} {
		if got, err := payload(&workflow.Webhook{Scheme: scheme}, []byte(form)); err != nil || string(got) != want {
			t.Errorf("%s: got %q and %v, want %q", scheme, got, err, want)
		}
	}
	_, err := payload(&workflow.Webhook{}, []byte("\xe9"))
	if rejection, ok := errors.AsType[*Rejection](err); !ok || rejection.Status != http.StatusBadRequest {
		t.Errorf("a body that is not UTF-8 gave %v", err)
	}
}
