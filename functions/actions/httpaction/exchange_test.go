package httpaction

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

func TestA303IsAWriteThatWasApplied(t *testing.T) {
	other := nodetest.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another origin was asked") })
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			w.Header().Set("Location", r.URL.Query().Get("to"))
			w.WriteHeader(http.StatusSeeOther)
		case r.URL.Path == "/down":
			w.WriteHeader(http.StatusInternalServerError)
		case r.URL.Path == "/lost":
			nodetest.HangUp()
		default:
			echo(w, r)
		}
	})
	for to, want := range map[string]string{
		"/made/7": `[200,"GET /made/7"]`, "/down": `[303,null]`, "/lost": `[303,null]`, other: `[303,null]`, "": `[303,null]`,
	} {
		output, failed := sendWith(t, url, object{"body": "a", "query": object{"to": to}})
		nodetest.WantOutput(t, []any{output["status"], output["body"]}, failed, want)
	}

	request := nodetest.Request(t, careful, url+"?to=/login", post)
	request.Classify = func(response object) string {
		return map[any]string{"/login": "auth"}[response["headers"].(object)["location"]]
	}
	_, failed := New(Config{}).Attempt(t.Context(), request)
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Auth, Status: 303, Refused: true})
}

func TestCredentialsAreSecrets(t *testing.T) {
	var protected []string
	output, failed := answered(t, Canned{Repeated: http.Header{"Set-Cookie": {"sid=s3ss10n-1d; HttpOnly", "lang=en"}}}, func(r *action.Request) {
		r.Settings.(object)["headers"] = object{"authorization": "Bearer written-out", "Cookie": "a=1; b=from-the-input"}
		r.Protect = func(text string) { protected = append(protected, text) }
	})
	if failed != nil {
		t.Fatal(failed)
	}
	got := []any{output.(object)["cookies"], output.(object)["headers"]}
	if want := []any{
		object{"sid": value.Private{Value: "s3ss10n-1d"}, "lang": value.Private{Value: "en"}},
		object{"set-cookie": value.Private{Value: "sid=s3ss10n-1d; HttpOnly, lang=en"}},
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if slices.Sort(protected); !slices.Equal(protected, []string{"from-the-input", "s3ss10n-1d", "written-out"}) {
		t.Errorf("these are looked for elsewhere: %q", protected)
	}
}

func TestALoginsCookieOutlastsItsRedirect(t *testing.T) {
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.Header().Set("Set-Cookie", "sid=new")
			http.Redirect(w, r, "/home", http.StatusSeeOther)
		} else {
			_, _ = fmt.Fprint(w, r.Header.Get("Cookie"))
		}
	})
	output, failed := sendWith(t, url, object{"headers": object{"Cookie": "sid=old; a=1"}})
	if output["body"] != "a=1; sid=new" || !reflect.DeepEqual(output["cookies"], object{"sid": value.Private{Value: "new"}}) {
		t.Errorf("got %v, %+v", output, failed)
	}
}

func TestASensitiveStepsErrorShowsNoBodyOrAddress(t *testing.T) {
	_, failed := answered(t, Canned{Status: 400, Body: "card 4242"}, func(r *action.Request) {
		r.Step = &workflow.Step{Action: &workflow.Action{Sensitive: true}}
	})
	if !strings.HasPrefix(failed.Message, "POST shop.example answered 400") || strings.Contains(failed.Message, "4242") {
		t.Errorf("got %s", failed.Message)
	}
}
