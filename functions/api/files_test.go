package api

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
)

// storeFile makes the file a step's output, and gives the route that the API shows for it.
func (r *rig) storeFile(prefix string, data []byte, mediaType string) string {
	r.t.Helper()
	id, records := r.start("").ID, r.config.System.Ledger
	encoded, err := value.Encode(value.NewFile(data, mediaType))
	r.must(err)
	kept, err := records.KeepEncoded(r.t.Context(), id, encoded)
	r.must(err)
	r.must(records.Save(r.t.Context(), &ledger.Step{Run: id, Address: ledger.Address{ID: "ship"}, Status: ledger.Succeeded, Output: kept}))
	return decode[map[string]any](r, 200, r.send("GET "+prefix+"/runs/"+id+"/steps/ship/output", ""))["$file"].(string)
}

func TestAFileIsServedOnlyAsADownload(t *testing.T) {
	r := newRig(t, clock.Real{})
	for _, prefix := range []string{programPrefix, consolePrefix} {
		for mediaType, data := range map[string]string{
			"image/svg+xml": "<svg><script>alert(1)</script></svg>", "text/html; charset=latin1": "<p>\xe9\x00\xff", "application/pdf": "",
		} {
			route := r.storeFile(prefix, []byte(data), mediaType)
			answer := r.send("GET "+route, "")
			if !strings.HasPrefix(route, prefix+"/runs/") || answer.Code != 200 || answer.Body.String() != data {
				t.Fatalf("%s answered %d: %q", route, answer.Code, answer.Body)
			}
			for name, want := range map[string]string{
				"Content-Type": mediaType, "Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff",
				"Content-Security-Policy": "sandbox; default-src 'none'",
			} {
				if got := answer.Header().Get(name); got != want {
					t.Errorf("%s is %q, want %q", name, got, want)
				}
			}
		}
	}
}

func TestALargeFileComesFromTheStoresLink(t *testing.T) {
	r := newRig(t, clock.Real{})
	route := r.storeFile(programPrefix, bytes.Repeat([]byte{0xff}, servedBytes+1), "image/png")
	answer := r.send("GET "+route, "")
	want := "https://bucket.example" + strings.TrimPrefix(route, programPrefix) + "?attachment=image/png"
	if got := answer.Header().Get("Location"); answer.Code != http.StatusTemporaryRedirect || got != want {
		t.Errorf("got %d to %q, want a redirect to %q", answer.Code, got, want)
	}
}

func TestOnlyARunsOwnFilesAreServed(t *testing.T) {
	r := newRig(t, clock.Real{})
	run, name, _ := strings.Cut(r.storeFile(programPrefix, []byte{0xff}, "image/png"), "/files/")
	asPage := name[:33] + "dGV4dC9odG1s"
	for _, route := range []string{"/v1/runs/" + r.start("").ID + "/files/" + name, run + "/files/" + asPage, run + "/files/..%2Fx", "/v1/runs/x/files/" + name} {
		if answer := r.send("GET "+route, ""); answer.Code != http.StatusNotFound {
			t.Errorf("%s answered %d", route, answer.Code)
		}
	}
}
