package eventbridgeaction

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
)

func TestAFailureInsideA200IsAFailure(t *testing.T) {
	for code, want := range map[string]failure.Category{"ThrottlingException": failure.RateLimited, "InternalFailure": failure.Unavailable, "MalformedDetail": failure.BadRequest} {
		node := New(nodetest.AWSAt(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"FailedEntryCount": 1, "Entries": [{"ErrorCode": %q, "ErrorMessage": "no"}]}`, code)
		}))
		_, failed := node.Attempt(t.Context(), action.Request{Settings: map[string]any{"source": "shop", "type": "paid"}, Timeout: time.Minute})
		if failed == nil || failed.Category != want || !failed.Refused || !strings.Contains(failed.Message, code) {
			t.Errorf("%s gave %+v", code, failed)
		}
	}
}
