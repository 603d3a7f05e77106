package httpaction

import (
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	safe    = workflow.ModeSafe
	keyed   = workflow.ModeKey
	none    = workflow.ModeNone
	careful = workflow.ModeCareful
)

// echo answers with the request, on one line.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	parts := []string{r.Method, r.RequestURI}
	for _, name := range []string{"Authorization", "Content-Type", "Idempotency-Key", "X-Own"} {
		parts = append(parts, r.Header[name]...)
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = fmt.Fprint(w, strings.TrimSpace(strings.Join(append(parts, string(body)), " ")))
}

func wantBody(t *testing.T, request action.Request, want string) {
	t.Helper()
	output, failed := New(Config{}).Attempt(t.Context(), request)
	if fields, _ := output.(map[string]any); fields["body"] != want {
		t.Errorf("%v\n got %v, %+v\nwant %s", request.Settings, fields["body"], failed, want)
	}
}

func TestWhatIsSent(t *testing.T) {
	url := nodetest.Serve(t, echo)
	for _, c := range []struct {
		mode           workflow.Mode
		settings, want string
	}{
		{safe, `{"url": "$URL"}`, `GET /`},
		{safe, `{"url": "$URL/a?z=%2f&flag", "query": {"q": "a&b", "n": [1.50, true], "gone": null}}`, `GET /a?z=%2f&flag&n=1.50&n=true&q=a%26b`},
		{safe, `{"url": "$URL/my für/a%2Fb?q=x y"}`, `GET /my%20f%C3%BCr/a%2Fb?q=x%20y`},
		{safe, `{"url": "$URL", "headers": {"x-own": [1, "two\n"], "Authorization": null}}`, `GET / 1 two`},
		{keyed, `{"url": "$URL", "method": "post", "body": {"a": 19.90, "b": "<"}}`, `POST / application/json key-1 {"a":19.90,"b":"<"}`},
		{keyed, `{"url": "$URL", "method": "DELETE", "headers": {"idempotency-key": "mine"}}`, `DELETE / key-1`},
		{careful, `{"url": "$URL", "method": "POST"}`, `POST / key-1`},
		{none, `{"url": "$URL", "method": "PUT", "body": "{ raw"}`, `PUT / text/plain; charset=utf-8 { raw`},
		{none, `{"url": "$URL", "method": "PUT", "body": false, "headers": {"content-type": "a/b"}}`, `PUT / a/b false`},
		{none, `{"url": "$URL", "method": "POST", "form": {"a": ["x y", 2]}}`, `POST / application/x-www-form-urlencoded a=x+y&a=2`},
	} {
		wantBody(t, nodetest.Request(t, c.mode, url, c.settings), c.want)
	}
	wantBody(t, nodetest.Request(t, safe, strings.Replace(url, "//", "//a:b@", 1), `{"url": "$URL"}`), "GET / Basic YTpi")
	request := nodetest.Request(t, keyed, url, `{"url": "$URL", "method": "POST"}`)
	request.KeyHeader = "X-Own"
	wantBody(t, request, "POST / key-1")
}

func TestARequestThatCannotBeBuiltIsNotSent(t *testing.T) {
	url := nodetest.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for settings, words := range map[string]string{
		`[]`:                               "must be an object",
		`{}`:                               "url is missing",
		`{"url": ["$URL"]}`:                "url must be text, not a list",
		`{"url": "/orders"}`:               "url must start with http",
		`{"url": "$URL/a\nb"}`:             "url is not valid",
		`{"url": "$URL", "metod": "x"}`:    `no setting "metod"`,
		`{"url": "$URL", "method": "A B"}`: "method is not",
		`{"url": "$URL", "read": "text"}`:  "read must be file",
		`{"url": "$URL", "headers": "a"}`:  "headers must be an object",
		`{"url": "$URL", "headers": {"A": "x\r\nB: y"}}`:      "header A holds a line break",
		`{"url": "$URL", "headers": {"A: x\r\nB": "y"}}`:      "cannot be the name of a header",
		`{"url": "$URL", "body": "a", "form": {"b": "both"}}`: "body and form",
	} {
		_, failed := New(Config{}).Attempt(t.Context(), nodetest.Request(t, keyed, url, settings))
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Message: words, Refused: true})
	}
}

func TestRedirects(t *testing.T) {
	other := nodetest.Serve(t, echo)
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		left, err := strconv.Atoi(r.URL.Path[1:])
		switch {
		case r.URL.Path == "/away":
			http.Redirect(w, r, other+"/there", http.StatusTemporaryRedirect)
		case r.URL.Path == "/nowhere":
			http.Redirect(w, r, "mailto:a@example.com", http.StatusFound)
		case err == nil && left > 0:
			http.Redirect(w, r, strconv.Itoa(left-1), http.StatusFound)
		default:
			echo(w, r)
		}
	})
	const read = `{"url": "$URL", "headers": {"Authorization": "a", "X-Own": "b"}}`
	const search = `{"url": "$URL", "method": "POST", "body": [1], "headers": {"X-Own": "b"}}`
	wantBody(t, nodetest.Request(t, safe, url+"/5", read), "GET /0 a b")
	wantBody(t, nodetest.Request(t, safe, url+"/away", read), "GET /there")
	wantBody(t, nodetest.Request(t, safe, url+"/1", search), "GET /0 b")
	wantBody(t, nodetest.Request(t, safe, url+"/away", search), "POST /there application/json [1]")

	for _, c := range []struct {
		mode        workflow.Mode
		path, words string
	}{{safe, "/6", "limit of 5 redirects"}, {safe, "/nowhere", "Location"}, {keyed, "/1", "redirect of a write"}, {none, "/1", "redirect of a write"}} {
		_, failed := New(Config{}).Attempt(t.Context(), nodetest.Request(t, c.mode, url+c.path, read))
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Status: 302, Message: c.words})
	}
}

func TestRefuseLocal(t *testing.T) {
	for refused, addresses := range map[bool][]string{
		true: {
			"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1", "0.0.0.0", "0.1.2.3", "::",
			"169.254.1.2", "::ffff:169.254.1.2", "fe80::1%eth0", "fd00:ec2::1",
		},
		false: {"203.0.113.7", "10.0.0.7", "172.16.0.1", "2001:db8::1", "fd12::1"},
	} {
		for _, address := range addresses {
			if err := RefuseLocal(netip.MustParseAddr(address)); (err != nil) != refused {
				t.Errorf("%s gave %v", address, err)
			}
		}
	}
}

func TestTheAddressRuleSeesWhatANameResolvesTo(t *testing.T) {
	url := nodetest.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	request := nodetest.Request(t, keyed, strings.Replace(url, "127.0.0.1", "localhost", 1), `{"url": "$URL"}`)
	_, failed := New(Config{Allow: RefuseLocal}).Attempt(t.Context(), request)
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Message: "loopback", Refused: true})
}
