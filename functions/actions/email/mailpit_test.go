package email

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/mail"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// letter is a message with every setting, and with this file attached.
func letter(t *testing.T, pdf []byte) action.Request {
	request := nodetest.Request(t, workflow.ModeNone, "", `{
		"from": {"name": "Bücher, \"Groß\"", "address": "shop@Bücher.example"},
		"to": [{"name": "Lee, Jo <x@example.com>", "address": "jo@example.com"}, "Ünal <u@例え.example>"],
		"cc": ["c@example.com", "", null], "bcc": "hidden@example.com", "reply_to": {"address": "help@example.com"},
		"subject": "Grüße", "text": "plain ü", "html": "<p>rich ü</p>"}`)
	request.Settings.(map[string]any)["attachments"] = []any{
		map[string]any{"file": value.NewFile(pdf, "application/pdf"), "name": `Rechnung "März".pdf`},
		map[string]any{"file": "a,b\n", "name": "rows.csv", "type": "text/csv"},
	}
	return request
}

func fetch(t *testing.T, url string) []byte {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v", url, body, err)
	}
	return body
}

func TestMailpitReadsTheMessageAsItWasMeant(t *testing.T) {
	smtp, api := testtools.Mailpit(t)
	pdf := bytes.Repeat(nodetest.EveryByte(), 40)
	if _, failed := (SMTP{URL: smtp, Clock: clock.Real{}}).Attempt(t.Context(), letter(t, pdf)); failed != nil {
		t.Fatal(failed)
	}
	var got struct {
		ID, Subject, Text, HTML string
		From                    mail.Address
		To, Cc, Bcc, ReplyTo    []mail.Address
		Attachments             []struct{ PartID, FileName, ContentType string }
	}
	if err := json.Unmarshal(fetch(t, api+"/api/v1/message/latest"), &got); err != nil || len(got.Attachments) != 2 {
		t.Fatalf("got %+v, %v", got, err)
	}
	for want, got := range map[string]any{
		`{Bücher, "Groß" shop@xn--bcher-kva.example}`:                             got.From,
		`[{Lee, Jo <x@example.com> jo@example.com} {Ünal u@xn--r8jz45g.example}]`: got.To,
		`[{ c@example.com}]`: got.Cc, `[{ hidden@example.com}]`: got.Bcc, `[{ help@example.com}]`: got.ReplyTo,
		"Grüße": got.Subject, "plain ü": got.Text, "<p>rich ü</p>": got.HTML,
		`[{2 Rechnung "März".pdf application/pdf} {3 rows.csv text/csv}]`: got.Attachments,
	} {
		if strings.TrimSpace(fmt.Sprint(got)) != want {
			t.Errorf("\n got %v\nwant %s", got, want)
		}
	}
	for i, want := range [][]byte{pdf, []byte("a,b\n")} {
		if !bytes.Equal(fetch(t, api+"/api/v1/message/"+got.ID+"/part/"+got.Attachments[i].PartID), want) {
			t.Errorf("attachment %d changed", i)
		}
	}
}
