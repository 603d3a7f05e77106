package snsaction

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

func TestAMessageIsSentOnceWithItsAttributes(t *testing.T) {
	var sent []string
	node := New(nodetest.AWSAt(t, func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.FormValue("Message")+" "+r.FormValue("MessageAttributes.entry.1.Value.DataType"))
		w.WriteHeader(http.StatusBadGateway)
	}))
	settings := map[string]any{"topic": "arn:aws:sns:us-east-1:123456789012:news", "message": "Hello", "attributes": map[string]any{"n": json.Number("1")}}
	_, failed := node.Attempt(t.Context(), action.Request{Settings: settings, Mode: workflow.ModeNone, Timeout: time.Minute})
	if failed.Category != failure.Unavailable || failed.Refused || fmt.Sprint(sent) != "[Hello Number]" {
		t.Errorf("sent %v, with %+v", sent, failed)
	}
}
