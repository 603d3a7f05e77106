package s3action

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/value"
)

func TestBytesGoInAndComeOutUnchangedButNotFromTheLedger(t *testing.T) {
	var stored []byte
	var mediaType string
	node := New(nodetest.AWSAt(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			stored, _ = io.ReadAll(r.Body)
			mediaType = r.Header.Get("Content-Type")
			return
		}
		w.Header().Set("Content-Type", mediaType)
		_, _ = w.Write(stored)
	}), "ledger")
	attempt := func(op, bucket string, body any) (any, *action.Failure) {
		return node.Attempt(t.Context(), action.Request{Settings: map[string]any{"op": op, "bucket": bucket, "key": "a", "body": body}, Timeout: time.Minute})
	}
	file := value.NewFile([]byte("\x89PNG"), "image/png")
	_, unput := attempt(put, "reports", file)
	got, ungot := attempt(get, "reports", nil)
	if _, refused := attempt(get, "ledger", nil); unput != nil || ungot != nil || !value.Same(jsonvalue.At(got, "body"), file) || refused == nil {
		t.Errorf("got %v (%+v, %+v), and from the ledger %+v", got, unput, ungot, refused)
	}
}
