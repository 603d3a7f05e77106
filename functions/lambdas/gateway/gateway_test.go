package gateway_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"github.com/reprise/reprise/functions/lambdas/gateway"
)

func send(t *testing.T, handler http.HandlerFunc, eventJSON string) events.APIGatewayV2HTTPResponse {
	t.Helper()
	var event events.APIGatewayV2HTTPRequest
	if err := json.Unmarshal([]byte(eventJSON), &event); err != nil {
		t.Fatal(err)
	}
	event.RequestContext.DomainName, event.RequestContext.HTTP.Method = "api.example", http.MethodPost
	response, err := gateway.Adapter{Handler: handler, NameClaim: "username"}.Handle(t.Context(), event)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func TestTheAPIIsClosedWithoutTheRightAuthorizer(t *testing.T) {
	const (
		iam = `{"iam": {"userArn": "arn:aws:iam::123456789012:user/ci"}}`
		jwt = `{"jwt": {"claims": {"sub": "41"}}}`
	)
	for _, c := range []struct {
		path, authorizer string
		served           bool
	}{
		{"/v1/runs", iam, true},
		{"/console/v1/runs", jwt, true},
		{"/hooks/checkout", "null", true},
		{"/v1.css", "null", true},
		{"/v1/runs", "null", false},
		{"/v1", "{}", false},
		{"/v1/runs", jwt, false},
		{"/console/v1/runs", iam, false},
		{"/console/v1/runs", `{"jwt": {}}`, false},
		{"/hooks/../v1/runs", "null", false},
		{"/%761/runs", "null", false},
		{"//console//v1/runs", "null", false},
	} {
		served := false
		response := send(t, func(w http.ResponseWriter, _ *http.Request) {
			served = true
			w.WriteHeader(http.StatusNoContent)
		}, fmt.Sprintf(`{"rawPath": %q, "requestContext": {"authorizer": %s}}`, c.path, c.authorizer))
		if served != c.served || served == (response.StatusCode == http.StatusUnauthorized) {
			t.Errorf("%s with %s: served %t, status %d", c.path, c.authorizer, served, response.StatusCode)
		}
	}
}

func TestTheRequestArrivesAsItWasSent(t *testing.T) {
	response := send(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, "%q %q %q", body, r.URL.Query()["tag"], r.Header.Get("Webhook-Signature"))
	}, `{"rawPath": "/hooks/a", "rawQueryString": "tag=a%2Cb&tag=c", "queryStringParameters": {"tag": "a,b,c"},
		"headers": {"webhook-signature": "v1,abc v1,def"}, "body": "e30K/w==", "isBase64Encoded": true}`)
	if want := `"{}\n\xff" ["a,b" "c"] "v1,abc v1,def"`; response.Body != want {
		t.Errorf("got %s, want %s", response.Body, want)
	}
}

func TestABodyThatIsNotBase64IsABadRequest(t *testing.T) {
	response := send(t, http.NotFound, `{"rawPath": "/hooks/a", "body": "!", "isBase64Encoded": true}`)
	if response.StatusCode != http.StatusBadRequest || !strings.Contains(response.Body, "base64") {
		t.Errorf("got %d %s", response.StatusCode, response.Body)
	}
}

func TestAnswersFitLambdasLimit(t *testing.T) {
	for size, status := range map[int]int{1000 << 10: 200, 4 << 20: 200, 4500 << 10: 200, 5 << 20: 500} {
		body := strings.Repeat("<", size)
		response := send(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }, `{"rawPath": "/"}`)
		encoded, _ := json.Marshal(response)
		if response.StatusCode != status || len(encoded) > 6<<20 {
			t.Errorf("%d bytes gave status %d in %d bytes", size, response.StatusCode, len(encoded))
		}
		if response.IsBase64Encoded && response.Body != base64.StdEncoding.EncodeToString([]byte(body)) {
			t.Errorf("%d bytes came back changed", size)
		}
	}
}

func TestAPathMayArriveDecoded(t *testing.T) {
	for path, want := range map[string]string{
		"/notify[3].send": "/notify[3].send", "/notify%5B3%5D.send": "/notify[3].send", "/50% off": "/50% off", "/#41": "/#41", "/why?": "/why?",
	} {
		response := send(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprint(w, r.URL.Path, " ", r.URL.RawQuery)
		}, fmt.Sprintf(`{"rawPath": %q, "rawQueryString": "wait=1s"}`, path))
		if response.Body != want+" wait=1s" {
			t.Errorf("%s arrived as %s", path, response.Body)
		}
	}
}
