package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/url"
	"testing"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/view"
)

func TestAKeyStartsOneRunOfEachWorkflow(t *testing.T) {
	r := newRig(t, clock.Real{})
	first := r.start("1", "Idempotency-Key: k")
	if again := decode[view.Run](r, 200, r.send("POST /v1/workflows/main/runs", "2", "Idempotency-Key: k")); again.ID != first.ID || string(again.Input) != "1" {
		t.Errorf("got %+v", again)
	}
	decode[view.Run](r, 202, r.send("POST /v1/workflows/open/runs", "2", "Idempotency-Key: k"))
}

func TestGitHubDeliversJSONOrAForm(t *testing.T) {
	r := newRig(t, clock.Real{})
	r.caller = Caller{}
	for _, c := range []struct {
		id, body string
		status   int
	}{{"a", `{"n": 1}`, 202}, {"a", `{"n": 1}`, 200}, {"b", url.Values{"payload": {`{"n": 1}`}}.Encode(), 202}} {
		mac := hmac.New(sha256.New, []byte("s3cret"))
		mac.Write([]byte(c.body))
		answer := r.send("POST /hooks/github", c.body, "X-GitHub-Delivery: "+c.id, fmt.Sprintf("X-Hub-Signature-256: sha256=%x", mac.Sum(nil)))
		if run := decode[view.Run](r, c.status, answer); string(run.Input) != `{"n":1}` || run.Trigger.Kind != "webhook" {
			t.Errorf("got %+v", run)
		}
	}
}

func TestDedupe(t *testing.T) {
	r := newRig(t, clock.Real{})
	for _, c := range []struct {
		id, body string
		status   int
	}{
		{"a", `{"order": 9007199254740993}`, 202},
		{"b", `{"order": 9007199254740993, "more": 1}`, 200},
		{"c", `{"order": 9007199254740992}`, 202},
		{"b", `{"order": 1}`, 200},
		{"c", `{}`, 200},
		{"e", `{"order": 1}`, 202},
		{"", `{}`, 202},
		{"", `{}`, 202},
		{"d", `{"order": ""}`, 202},
		{"d", `{"order": ""}`, 200},
	} {
		if got := r.send("POST /hooks/open", c.body, "Webhook-Id: "+c.id).Code; got != c.status {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
