package signature_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/triggers/webhook/signature"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	secret = "whsec_c2VjcmV0LWtleQ=="
	body   = `{"id": "evt_1"}`
)

var now = time.Unix(1_800_000_000, 0)

func mac(key, text string) []byte {
	h := hmac.New(sha256.New, []byte(key))
	h.Write([]byte(text))
	return h.Sum(nil)
}

func signed(scheme string, at time.Time) http.Header {
	header, stamp := http.Header{}, fmt.Sprint(at.Unix())
	switch scheme {
	case signature.GitHub:
		header.Set("X-GitHub-Delivery", "evt_1")
		header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac(secret, body)))
	case signature.Stripe:
		header.Set("Stripe-Signature", "t="+stamp+",v1=00ff,v1="+hex.EncodeToString(mac(secret, stamp+"."+body))+",v0=11")
	default:
		header.Set("Webhook-Id", "evt_1")
		header.Set("Webhook-Timestamp", stamp)
		header.Set("Webhook-Signature", "v1,b2xk v1,"+base64.StdEncoding.EncodeToString(mac("secret-key", "evt_1."+stamp+"."+body)))
	}
	return header
}

func TestVerify(t *testing.T) {
	for _, scheme := range []string{"standard", signature.GitHub, signature.Stripe} {
		for _, c := range []struct {
			name, body, secret, want string
			header                   http.Header
		}{
			{"sound", body, secret, "", signed(scheme, now)},
			{"secret from a file", body, secret + "\r\n", "", signed(scheme, now)},
			{"five minutes old", body, secret, "", signed(scheme, now.Add(-signature.Tolerance))},
			{"older", body, secret, "old", signed(scheme, now.Add(-signature.Tolerance-time.Second))},
			{"early", body, secret, "future", signed(scheme, now.Add(time.Hour))},
			{"changed body", body + " ", secret, "does not match", signed(scheme, now)},
			{"other secret", body, "whsec_b3RoZXI=", "does not match", signed(scheme, now)},
			{"no secret", body, "", "does not match", signed(scheme, now)},
			{"unsigned", body, secret, "not signed", http.Header{}},
		} {
			if scheme == signature.GitHub && (c.want == "old" || c.want == "future") {
				continue // GitHub signs no time.
			}
			err := signature.Delivery{Header: c.header, Body: []byte(c.body)}.Verify(&workflow.Webhook{Scheme: scheme}, c.secret, now)
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s, %s: got %v, want %q", scheme, c.name, err, c.want)
			}
		}
		if id := (signature.Delivery{Header: signed(scheme, now), Body: []byte(body)}).ID(scheme); id != "evt_1" {
			t.Errorf("%s: the id is %q", scheme, id)
		}
	}
}

func TestAStandardSecretMayBePlainText(t *testing.T) {
	if err := (signature.Delivery{Header: signed("standard", now), Body: []byte(body)}).Verify(&workflow.Webhook{Scheme: "standard"}, "secret-key", now); err != nil {
		t.Error(err)
	}
}

func TestAnEventIsKnownByItsOwnID(t *testing.T) {
	for event, want := range map[string]string{
		`{"id": "evt_1", "ID": "shared", "data": {"id": "inner"}}`: "evt_1",
		`{"id": 9007199254740993}`:                                 "9007199254740993",
		`{"id": null}`:                                             "",
		`{"id": {}}`:                                               "",
		`{"Id": "shared"}`:                                         "",
		`[1]`:                                                      "",
	} {
		if id := (signature.Delivery{Body: []byte(event)}).ID(signature.Stripe); id != want {
			t.Errorf("%s has the id %q, want %q", event, id, want)
		}
	}
}

func TestSlackAndPlainHMAC(t *testing.T) {
	now, body := time.Unix(1800000000, 0), `{"event_id": "Ev1"}`
	sum := func(text string) []byte {
		mac := hmac.New(sha256.New, []byte("key"))
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	delivery := signature.Delivery{Body: []byte(body), Header: http.Header{
		"X-Slack-Request-Timestamp": {"1800000000"}, "X-Slack-Signature": {"v0=" + hex.EncodeToString(sum("v0:1800000000:"+body))},
		"X-Proof": {"mac " + base64.StdEncoding.EncodeToString(sum(body))},
	}}
	slack, plain := &workflow.Webhook{Scheme: signature.Slack}, &workflow.Webhook{Scheme: signature.HMAC, Header: "x-proof", Encoding: signature.Base64, Prefix: "mac "}
	for _, hook := range []*workflow.Webhook{slack, plain} {
		if right, wrong := delivery.Verify(hook, "key", now), delivery.Verify(hook, "other", now); right != nil || wrong == nil {
			t.Errorf("%s: the right secret gives %v, and a wrong one %v", hook.Scheme, right, wrong)
		}
	}
	if delivery.Verify(slack, "key", now.Add(time.Hour)) == nil || delivery.ID(signature.Slack) != "Ev1" {
		t.Error("an old delivery passed, or the event's id was not found")
	}
}
