package api

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/view"
)

func TestTryingARetryPolicy(t *testing.T) {
	r := newRig(t, clock.Real{})
	const route = "GET /v1/workflows/main/steps/ship/retry?"
	for query, want := range map[string]string{
		"":                                   "[{2 2.4} {4 4.8}]",
		"jitter=full&attempts=2":             "[{0 2}]",
		"jitter=none&delay=1m&max_delay=90s": "[{60 60} {90 90}]",
		"when=[]":                            "[]",
		"when=503,timeout&multiplier=3&delay=20s": "[{20 22} {60 62}]",
	} {
		if got := fmt.Sprint(decode[view.Retry](r, http.StatusOK, r.send(route+query, "")).Waits); got != want {
			t.Errorf("%s gives the waits %s, want %s", query, got, want)
		}
	}
	for _, query := range []string{"attempts=12", "delay=1.5s", "max_delay=400d", "multiplier=NaN", "jitter=some", "when=in_doubt", "when=600", "timeout=15m"} {
		setting, _, _ := strings.Cut(query, "=")
		if got := decode[view.Problem](r, http.StatusUnprocessableEntity, r.send(route+query, "")); !strings.HasPrefix(got.Detail, setting+" must be") {
			t.Errorf("%s is refused with %q", query, got.Detail)
		}
	}
}

func TestAProblemCarriesTheCodeOfItsCause(t *testing.T) {
	r := newRig(t, clock.Real{})
	for route, want := range map[string]string{
		"GET /v1/workflows/main/steps/nothing/retry":    "not_found",
		"GET /v1/runs?colour=red":                       "invalid",
		"POST /v1/workflows/strict/runs":                "input_schema",
		"POST /v1/runs/" + r.start("{}").ID + "/replay": "not_ended",
	} {
		answer := r.send(route, "")
		if got := decode[view.Problem](r, answer.Code, answer); string(got.Code) != want {
			t.Errorf("%s has the code %q, want %q", route, got.Code, want)
		}
	}
}
