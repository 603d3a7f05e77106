package nodes

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/node"
)

func TestTransferSendsTheKeyAndMarksItsErrors(t *testing.T) {
	for answer, want := range map[string]*node.Meaning{
		"<r><id>t-1</id><status>booked</status></r>": nil,
		"<r><status>closed</status></r>":             {Category: node.RateLimited, RetryAfter: 15 * time.Minute},
		"<r><status>no-funds</status></r>":           {Category: node.Rejected},
		"Bad Gateway":                                {Category: node.Unavailable, InDoubt: true},
	} {
		bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) != `<order reference="k1"><iban>X</iban><cents>5</cents></order>` {
				t.Errorf("the bank got %s", body)
			}
			_, _ = io.WriteString(w, answer)
		}))
		out, err := transfer.Run(t.Context(), node.Call{Key: "k1"}, fmt.Appendf(nil, `{"bank": %q, "iban": "X", "cents": 5}`, bank.URL))
		bank.Close()
		if want == nil && (err != nil || out.(receipt).ID != "t-1") || want != nil && node.Explain(err) != *want {
			t.Errorf("%s: got %v and %v", answer, out, err)
		}
	}
}
