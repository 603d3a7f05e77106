package api

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/view"
)

func TestAKeyStartsOneRunOfEachWorkflow(t *testing.T) {
	r := newRig(t, clock.Real{})
	first := r.start("1", "Idempotency-Key: k")
	if again := decode[view.Run](r, 200, r.send("POST /v1/workflows/main/runs", "1", "Idempotency-Key: k")); again.ID != first.ID || string(again.Input) != "1" {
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
		run, err := r.config.System.Ledger.Run(t.Context(), decode[view.Receipt](r, c.status, answer).ID)
		r.must(err)
		if input, _ := r.config.System.Ledger.Bytes(t.Context(), run.Input); string(input) != `{"n":1}` || run.Trigger.Kind != "webhook" {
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

func TestADedupeThatLacksAPartLosesNoDelivery(t *testing.T) {
	r := newRig(t, clock.Real{})
	var got []int
	for _, body := range []string{`"n": 1`, `"n": 2`, `"n": 2`, `"n": 3, "order": 7`, `"n": 4, "order": 7`} {
		got = append(got, r.send("POST /hooks/shops", `{"store": "s", `+body+`}`).Code)
	}
	if fmt.Sprint(got) != "[202 202 200 202 200]" {
		t.Error(got)
	}
}

func TestADedupeThatLacksAPartTellsFilesOfOneSizeApart(t *testing.T) {
	r := newRig(t, clock.Real{})
	var got []int
	for _, body := range []string{"\x89PNG1", "\x89PNG2", "\x89PNG2"} {
		got = append(got, r.send("POST /hooks/scans", body, "Content-Type: image/png", "X-Shop: s").Code)
	}
	if fmt.Sprint(got) != "[202 202 200]" {
		t.Error(got)
	}
}

func TestAWebhooksQueryIsItsSendersOwn(t *testing.T) {
	r := newRig(t, clock.Real{})
	id := decode[view.Receipt](r, 202, r.send("POST /hooks/open?a=b;c&off=100%&at=%41%", "{}")).ID
	run, err := r.config.System.Ledger.Run(t.Context(), id)
	if r.must(err); !strings.Contains(string(run.Trigger.Delivery.JSON), `"query":{"a":"b;c","at":"A%","off":"100%"}`) {
		t.Errorf("the run has %s", run.Trigger.Delivery.JSON)
	}
	decode[view.Problem](r, 422, r.send("POST /hooks/open?a=b;c&wait=soon", "{}"))
}

func TestAWebhooksSenderLearnsOnlyTheIDAndTheStatus(t *testing.T) {
	r := newRig(t, clock.Real{})
	first := decode[map[string]any](r, 202, r.send("POST /hooks/open", `{"order": 1, "card": "private"}`))
	id, _ := first["id"].(string)
	decode[view.Run](r, 200, r.send("POST /v1/runs/"+id+"/cancel", ""))
	again := decode[map[string]any](r, 200, r.send("POST /hooks/open?wait=1s", `{"order": 1}`))
	if !maps.Equal(first, map[string]any{"id": id, "status": "running"}) || !maps.Equal(again, map[string]any{"id": id, "status": "cancelled"}) {
		t.Errorf("got %v, and then %v", first, again)
	}
}

func TestAWaitingStartAnswersBeforeLambdasDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, clock.Real{})
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		began := time.Now()
		run := decode[view.Run](r, 202, r.serve(httptest.NewRequestWithContext(ctx, "POST", "/v1/workflows/main/runs?wait=25s", nil)))
		if took := time.Since(began); run.Status != view.Running || took != 20*time.Second-timeToAnswer {
			t.Errorf("%s after %s", run.Status, took)
		}
	})
}

func TestATimeMayBeInLowerCase(t *testing.T) {
	if at, err := parseTime("since", "2027-01-08t06:00:00z"); err != nil || at.Hour() != 6 {
		t.Errorf("got %s, %v", at, err)
	}
}

func TestAWebhooksCredentialsAreNotStoredInTheClear(t *testing.T) {
	r := newRig(t, clock.Real{})
	answer := r.send("POST /hooks/open?token=hush-1&api_key=hush-2&key=hush-3&topic=orders", `{}`,
		"X-Auth: hush-4", "X-Api_Key: hush-5", "X-Event-Key: push", "X-Author: ada")
	records := r.config.System.Ledger
	run, err := records.Run(t.Context(), decode[view.Receipt](r, 202, answer).ID)
	r.must(err)
	stored, err := records.Bytes(t.Context(), run.Trigger.Delivery)
	if r.must(err); strings.Contains(string(stored), "hush") {
		t.Errorf("the ledger holds %s", stored)
	}
	tree, err := records.Tree(t.Context(), run.Trigger.Delivery)
	r.must(err)
	opened, err := records.Sealer.Open(t.Context(), tree, &secret.Redactor{})
	r.must(err)
	const want = "map[headers:map[x-author:ada x-event-key:push] query:map[api_key:hush-2 key:hush-3 token:hush-1 topic:orders]]"
	if got := fmt.Sprint(opened); got != want {
		t.Errorf("an action gets %s", got)
	}
}
