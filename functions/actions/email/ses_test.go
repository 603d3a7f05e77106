package email

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
)

func TestSESGetsTheMessage(t *testing.T) {
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent, _ := jsonvalue.Decode(body)
		nodetest.WantOutput(t, sent, nil, `{"Content":{"Simple":{"Body":{"Text":{"Charset":"UTF-8","Data":"Hello"}},`+
			`"Subject":{"Charset":"UTF-8","Data":"Hi"}}},"Destination":{"ToAddresses":["a@example.com","b@example.com"]},"FromEmailAddress":"shop@example.com"}`)
		_, _ = io.WriteString(w, `{"MessageId": "m-1"}`)
	})
	output, failed := NewSES(nodetest.AWS(url)).Attempt(t.Context(), nodetest.Request(t, workflow.ModeNone, "", plain))
	nodetest.WantOutput(t, output, failed, `{"message_id":"m-1"}`)
}

func TestSESErrorsAreSortedAndNeverRetried(t *testing.T) {
	for code, want := range map[string]action.Failure{
		"TooManyRequestsException": {Category: failure.RateLimited, Status: 429, Refused: true},
		"LimitExceededException":   {Category: failure.RateLimited, Status: 400, Refused: true},
		"MessageRejected":          {Category: failure.BadRequest, Status: 400, Refused: true, Message: "MessageRejected: why"},
		"AccessDeniedException":    {Category: failure.Auth, Status: 403, Refused: true},
		"InternalFailure":          {Category: failure.Unavailable, Status: 500},
		hangUp:                     {Category: failure.Network},
	} {
		var calls atomic.Int32
		url := nodetest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1); code == hangUp {
				nodetest.HangUp()
			}
			w.Header().Set("X-Amzn-Errortype", code)
			w.WriteHeader(want.Status)
			_, _ = io.WriteString(w, `{"message": "why"}`)
		})
		_, failed := NewSES(nodetest.AWS(url)).Attempt(t.Context(), nodetest.Request(t, workflow.ModeNone, "", plain))
		nodetest.WantFailure(t, failed, want)
		if calls.Load() != 1 {
			t.Errorf("%s: there were %d calls", code, calls.Load())
		}
	}
}

func TestSESGetsCopiesHTMLAndAttachments(t *testing.T) {
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for path, want := range map[string]string{
			"Destination.CcAddresses.0": "c@example.com", "Destination.BccAddresses.0": "hidden@example.com",
			"ReplyToAddresses.0": "help@example.com", "Content.Simple.Body.Html.Data": "<p>rich ü</p>",
			"Content.Simple.Attachments.0.RawContent": "/wA=", "Content.Simple.Attachments.0.ContentTransferEncoding": "BASE64",
			"Content.Simple.Attachments.1.FileName": "rows.csv", "Content.Simple.Attachments.1.ContentType": "text/csv",
		} {
			if got := gjson.GetBytes(body, path).Str; got != want {
				t.Errorf("%s is %q, want %q", path, got, want)
			}
		}
		_, _ = io.WriteString(w, `{"MessageId": "m-1"}`)
	})
	output, failed := NewSES(nodetest.AWS(url)).Attempt(t.Context(), letter(t, []byte{0xff, 0}))
	nodetest.WantOutput(t, output, failed, `{"message_id":"m-1"}`)
}
