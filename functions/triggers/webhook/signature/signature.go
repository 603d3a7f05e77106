// Package signature verifies webhook deliveries in each scheme that a workflow can name.
package signature

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
)

// The schemes besides Standard Webhooks, which is the default.
const (
	GitHub = "github"
	Stripe = "stripe"
	Slack  = "slack"
	HMAC   = "hmac"
)

// The encodings of the scheme hmac.
const (
	Hex    = "hex"
	Base64 = "base64"
)

// Tolerance is how far a signature's time may be from ours.
const Tolerance = 5 * time.Minute

var errMismatch = errors.New("the signature does not match the body and the webhook's secret")

// Delivery is a request as it arrived.
type Delivery struct {
	Header http.Header
	Body   []byte
}

// Verify returns an error, fit to show to the sender, unless the delivery was signed with the secret.
func (d Delivery) Verify(hook *workflow.Webhook, secret string, now time.Time) error {
	// A secret that was stored from a file ends in a line end, which its sender never saw.
	if secret = strings.TrimRight(secret, "\r\n"); secret == "" {
		return errMismatch
	}
	switch hook.Scheme {
	case GitHub:
		return d.verifyHMAC(&workflow.Webhook{Header: "X-Hub-Signature-256", Prefix: "sha256="}, secret, "")
	case HMAC:
		return d.verifyHMAC(hook, secret, "")
	case Slack:
		return d.verifySlack(secret, now)
	case Stripe:
		return d.verifyStripe(secret, now)
	}
	return d.verifyStandard(secret, now)
}

// ID is what the sender repeats when it delivers the same event again; empty if it gave none.
func (d Delivery) ID(scheme string) string {
	switch scheme {
	case GitHub:
		return d.Header.Get("X-GitHub-Delivery")
	case Stripe:
		return idUnder("id", d.Body)
	case Slack:
		return idUnder("event_id", d.Body)
	}
	return d.Header.Get(standard.HeaderWebhookID)
}

// idUnder is the text or the number under a key. It reads a map, since a struct would take `ID` too.
func idUnder(key string, body []byte) string {
	var event map[string]json.RawMessage
	var id any
	if json.Unmarshal(body, &event) != nil || jsonvalue.Unmarshal(event[key], &id) != nil {
		return ""
	}
	switch id.(type) {
	case string, json.Number:
		return fmt.Sprint(id)
	}
	return ""
}

func (d Delivery) require(headers ...string) error {
	for _, name := range headers {
		if d.Header.Get(name) == "" {
			return fmt.Errorf("the delivery is not signed: it has no %s header", name)
		}
	}
	return nil
}

func (d Delivery) verifyStandard(secret string, now time.Time) error {
	if err := d.require(standard.HeaderWebhookSignature, standard.HeaderWebhookID, standard.HeaderWebhookTimestamp); err != nil {
		return err
	}
	if err := checkTime(d.Header.Get(standard.HeaderWebhookTimestamp), now); err != nil {
		return err
	}
	signedBy := func(hook *standard.Webhook, err error) bool {
		return err == nil && hook.VerifyIgnoringTimestamp(d.Body, d.Header) == nil
	}
	// The standard's secrets are base64, but senders that let users choose one sign with its bytes.
	if signedBy(standard.NewWebhook(secret)) || signedBy(standard.NewWebhookRaw([]byte(secret))) {
		return nil
	}
	return errMismatch
}

// verifyHMAC checks a signature of the lead and the body, which stands where the settings say.
func (d Delivery) verifyHMAC(at *workflow.Webhook, secret, lead string) error {
	if err := d.require(at.Header); err != nil {
		return err
	}
	given, named := strings.CutPrefix(d.Header.Get(at.Header), at.Prefix)
	if !named || !d.signed(secret, lead, at.Encoding, []string{given}) {
		return errMismatch
	}
	return nil
}

func (d Delivery) verifySlack(secret string, now time.Time) error {
	const header, stampHeader = "X-Slack-Signature", "X-Slack-Request-Timestamp"
	stamp := d.Header.Get(stampHeader)
	return cmp.Or(d.require(header, stampHeader), checkTime(stamp, now), d.verifyHMAC(&workflow.Webhook{Header: header, Prefix: "v0="}, secret, "v0:"+stamp+":"))
}

func (d Delivery) verifyStripe(secret string, now time.Time) error {
	const header = "Stripe-Signature"
	if err := d.require(header); err != nil {
		return err
	}
	var stamp string
	var given []string
	for part := range strings.SplitSeq(d.Header.Get(header), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(part), "="); name {
		case "t":
			stamp = value
		case "v1": // There are two while a secret is being rolled.
			given = append(given, value)
		}
	}
	if err := checkTime(stamp, now); err != nil {
		return err
	}
	if !d.signed(secret, stamp+".", Hex, given) {
		return errMismatch
	}
	return nil
}

// signed reports whether one of the given digests is the HMAC of the lead and the body.
func (d Delivery) signed(secret, lead, encoding string, given []string) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(lead))
	mac.Write(d.Body)
	want, decode := mac.Sum(nil), hex.DecodeString
	if encoding == Base64 {
		decode = base64.StdEncoding.DecodeString
	}
	return slices.ContainsFunc(given, func(digest string) bool {
		got, err := decode(digest)
		return err == nil && hmac.Equal(got, want)
	})
}

func checkTime(stamp string, now time.Time) error {
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	switch tolerance := int64(Tolerance.Seconds()); {
	case err != nil:
		return errors.New("the signature's timestamp is not a number of seconds")
	case seconds < now.Unix()-tolerance:
		return errors.New("the signature's timestamp is over five minutes old")
	case seconds > now.Unix()+tolerance:
		return errors.New("the signature's timestamp is over five minutes in the future")
	}
	return nil
}
