package httpaction_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

// through is a request by way of the service `pay`, whose settings are given as JSON.
func through(t *testing.T, url, service, settings string) action.Request {
	request := nodetest.Request(t, workflow.ModeKey, url, `{"service": "pay", `+settings+`}`)
	var token string
	request.Service = &action.FromService{
		Name: "pay", Settings: nodetest.Request(t, "", url, service).Settings,
		Token: func(ctx context.Context, rejected string, fetch action.FetchToken) (_ string, failed *action.Failure) {
			if token == rejected {
				token, _, failed = fetch(ctx)
			}
			return token, failed
		},
	}
	return request
}

func TestWhereARequestToAServiceGoes(t *testing.T) {
	var got string
	url := nodetest.Serve(t, func(_ http.ResponseWriter, r *http.Request) { got = r.RequestURI })
	for _, c := range []struct{ base, settings, want, refused string }{
		{"/v1", `"path": "/charges/a%2Fb"`, "/v1/charges/a%2Fb", ""},
		{"/v1/", `"path": "charges?a=1", "query": {"b": 2}`, "/v1/charges?a=1&b=2", ""},
		{"/v1?key=k", `"path": "/x y"`, "/v1/x%20y?key=k", ""},
		{"/v1", `"method": "GET"`, "/v1", ""},
		{"", `"path": "//elsewhere.example/x"`, "/elsewhere.example/x", ""},
		{"/v1", `"url": "$URL/v2/next"`, "/v2/next", ""},
		{"/v1", `"url": "http://elsewhere.example/"`, "", "not the origin of service pay"},
		{"/v1", `"path": "http://elsewhere.example/"`, "", "give that as url"},
		{"/v1", `"path": "/../admin"`, "", `".." segment`},
		{"/v1", `"path": null`, "", "path is null"},
		{"/v1", `"url": null`, "", "url is missing"},
		{"/v1", `"headers": {"Host": "elsewhere.example"}`, "", "the header Host"},
		{"/v1", `"service": "other"`, "", "cannot be changed by an edit"},
	} {
		got = ""
		_, failed := httpaction.New(httpaction.Config{}).Attempt(t.Context(), through(t, url, `{"url": "$URL`+c.base+`"}`, c.settings))
		if c.refused != "" {
			nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Message: c.refused, Refused: true})
		}
		if got != c.want {
			t.Errorf("%s with %s went to %q (%+v), want %q", c.base, c.settings, got, failed, c.want)
		}
	}
}

func TestCredentialsStayAtTheServicesOrigin(t *testing.T) {
	var got []string
	elsewhere := nodetest.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		got = append(got, r.Header.Get("Authorization")+r.Header.Get("X-Key"))
	})
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		got = append(got, r.Header.Get("Authorization"))
		http.Redirect(w, r, elsewhere, http.StatusFound)
	})
	for auth, want := range map[string]string{
		`{"bearer": "tok\n"}`: "Bearer tok", `{"basic": {"user": "me", "password": 7}}`: "Basic bWU6Nw==",
		`{"aws": {"service": "execute-api"}}`: "/eu-west-1/execute-api/aws4_request",
	} {
		got = nil
		request := through(t, url, `{"url": "$URL", "headers": {"X-Key": "k"}, "auth": `+auth+`}`, `"path": "/a"`)
		request.Mode = workflow.ModeSafe
		_, failed := httpaction.New(httpaction.Config{AWS: nodetest.AWS("")}).Attempt(t.Context(), request)
		if failed != nil || len(got) != 2 || !strings.Contains(got[0], want) || got[1] != "" {
			t.Errorf("%s sent %q, %+v", auth, got, failed)
		}
	}
}

const byOAuth = `{"url": "$URL", "auth": {"oauth2": {"token_url": "$URL/token", "client_id": "me", "client_secret": "hush", "scope": "read write"}}}`

func TestA401RenewsTheTokenOnce(t *testing.T) {
	var got []string
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if w.Header().Set("Content-Type", "application/json"); r.URL.Path == "/token" {
			_, _ = fmt.Fprintf(w, `{"access_token": "t%d"}`, len(got))
			return
		}
		got = append(got, r.Header.Get("Authorization")+" "+r.Header.Get("Idempotency-Key")+" "+string(body))
		w.WriteHeader(http.StatusUnauthorized)
	})
	_, failed := httpaction.New(httpaction.Config{}).Attempt(t.Context(), through(t, url, byOAuth, `"method": "POST", "body": "x"`))
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Auth, Status: 401, Refused: true})
	if want := []string{"Bearer t0 key-1 x", "Bearer t1 key-1 x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATokenEndpointsFailureLeavesNoDoubt(t *testing.T) {
	for status, c := range map[int]struct {
		want     action.Failure
		requests int
	}{
		503: {action.Failure{Category: failure.Unavailable, Status: 503, Refused: true}, 1},
		400: {action.Failure{Category: failure.Auth, Status: 400, Message: "invalid_client", Refused: true}, 2},
		0:   {action.Failure{Category: failure.Network, Message: "the token endpoint of service pay", Refused: true}, 1},
	} {
		var requests atomic.Int32
		url := nodetest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1); status == 0 {
				nodetest.HangUp()
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"error": "invalid_client", "error_description": "hush is wrong"}`)
		})
		_, failed := httpaction.New(httpaction.Config{}).Attempt(t.Context(), through(t, url, byOAuth, `"method": "POST"`))
		if nodetest.WantFailure(t, failed, c.want); int(requests.Load()) != c.requests || strings.Contains(failed.Message, "hush") {
			t.Errorf("%d took %d requests, and says %s", status, requests.Load(), failed.Message)
		}
	}
}
