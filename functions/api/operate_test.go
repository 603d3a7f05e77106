package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/view"
)

func TestFiltersThatWouldSelectTheWrongRunsAreRefused(t *testing.T) {
	r := newRig(t, clock.Real{})
	for request, want := range map[string]string{
		`GET /v1/runs?label=order`:                                      "a name and a value",
		`GET /v1/runs?label=order:` + strings.Repeat("x", 257):          "limit of 256",
		`POST /v1/replays|{"q": " "}`:                                   "q is blank",
		`POST /v1/replays|{"step": 3}`:                                  "a string or null",
		`POST /v1/cancellations|{"status": "failed"}`:                   "one of queued, running, waiting",
		`POST /v1/cancellations|`:                                       "or {} to cancel every open run",
		`POST /v1/cancellations|{"workflw": "main"}`:                    "unknown field",
		`POST /v1/incidents/dismiss|{"workflow": "main", "step": null}`: "category must be",
	} {
		route, body, _ := strings.Cut(request, "|")
		if got := decode[view.Problem](r, http.StatusUnprocessableEntity, r.send(route, body)); !strings.Contains(got.Detail, want) {
			t.Errorf("%.60s: %s", request, got.Detail)
		}
	}
}

func TestHealthFailsWhileTheStoreCannotBeWritten(t *testing.T) {
	r := newRig(t, clock.Real{})
	decode[view.Health](r, http.StatusOK, r.send("GET /healthz", ""))
	r.store.fault = table.ErrUnavailable
	decode[view.Problem](r, http.StatusServiceUnavailable, r.send("GET /healthz", ""))
	r.store.fault = nil
	decode[view.Health](r, http.StatusOK, r.send("GET /healthz", ""))
}

func TestReloadErrors(t *testing.T) {
	r := newRig(t, clock.Real{})
	if got := decode[view.Page[view.ReloadError]](r, http.StatusOK, r.send("GET /v1/reload-errors", "")); got.Items == nil || len(got.Items) > 0 {
		t.Errorf("a server that never reloads lists %#v", got.Items)
	}
	fault := view.ReloadError{File: "main.yaml", Line: 3, Message: "unknown key"}
	r.config.ReloadErrors = func() []view.ReloadError { return []view.ReloadError{fault} }
	if got := decode[view.Page[view.ReloadError]](r, http.StatusOK, r.send("GET /v1/reload-errors", "")); len(got.Items) != 1 || got.Items[0] != fault {
		t.Errorf("got %v, want %v", got.Items, fault)
	}
}
