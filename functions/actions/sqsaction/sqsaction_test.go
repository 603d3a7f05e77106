package sqsaction

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

func TestOnlyAFIFOQueueIsSentTheKey(t *testing.T) {
	var sent []string
	node := New(nodetest.AWSAt(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent = append(sent, gjson.GetBytes(body, "[MessageBody,MessageDeduplicationId]").Raw)
		w.WriteHeader(http.StatusInternalServerError)
	}))
	attempt := func(queue string, mode workflow.Mode) *action.Failure {
		settings := map[string]any{"queue": "arn:aws:sqs:us-east-1:123456789012:" + queue, "body": []any{true}}
		_, failed := node.Attempt(t.Context(), action.Request{Settings: settings, Mode: mode, Key: "K", Timeout: time.Minute})
		return failed
	}
	fifo, standard, keyless := attempt("a.fifo", workflow.ModeKey), attempt("a", workflow.ModeNone), attempt("a", workflow.ModeKey)
	if fifo.Refused || standard.Refused || keyless.Category != failure.BadRequest || fmt.Sprint(sent) != `[["[true]","K"] ["[true]"]]` {
		t.Errorf("sent %v, with %+v, %+v and %+v", sent, fifo, standard, keyless)
	}
}
