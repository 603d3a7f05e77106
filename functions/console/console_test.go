package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

func get(handler http.Handler, target, accept string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, target, nil)
	request.Header.Set("Accept", accept)
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func TestRoutes(t *testing.T) {
	const page, problem, forGood = "text/html", "application/problem+json", "public, max-age=31536000, immutable"
	files := "/static/" + embedded().version
	for _, c := range []struct {
		target, accept string
		status         int
		contentType    string
		cache          string
	}{
		{"/?status=failed", "", 200, page, "no-store"},
		{"/runs/01J", "", 200, page, "no-store"},
		{"/workflows", "", 200, page, "no-store"},
		{"/workflows/checkout", "", 200, page, "no-store"},
		{"/services", "", 200, page, "no-store"},
		{"/replays", "", 200, page, "no-store"},
		{"/approvals", "", 200, page, "no-store"},
		{"/dead-letters", "", 200, page, "no-store"},
		{"/runs/01J/steps", "text/html", 404, page, "no-store"},
		{"/nothing", "*/*", 404, problem, "no-store"},
		{"/static/settings.json", "", 200, "application/json", "no-store"},
		{files + "/main.js", "", 200, "text/javascript", forGood},
		{files + "/vendor/inter.woff2", "", 200, "font/woff2", forGood},
		{"/static/older/main.js", "", 200, "text/javascript", "no-store"},
		{files + "/types.d.ts", "", 404, problem, "no-store"},
		{files + "/lib/", "", 404, problem, "no-store"},
	} {
		got := get(Handler(Config{}), c.target, c.accept)
		header := got.Header()
		if got.Code != c.status || !strings.HasPrefix(header.Get("Content-Type"), c.contentType) || header.Get("Cache-Control") != c.cache {
			t.Errorf("%s: got %d %v, want %d, %s, %s", c.target, got.Code, header, c.status, c.contentType, c.cache)
		}
		policy := header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || !strings.HasSuffix(policy, "connect-src 'self'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", c.target, policy)
		}
	}
}

func TestEveryFileThatIsNamedIsServed(t *testing.T) {
	handler := Handler(Config{})
	named := regexp.MustCompile(`(?:from |@import |import\(|URL\(|url\(|href=|src=)"((?:\.|/static)[^"]+)"`)
	queue, seen := []string{"/"}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		got := get(handler, queue[0], "")
		if got.Code != http.StatusOK {
			t.Errorf("%s: %d", queue[0], got.Code)
		}
		for _, match := range named.FindAllStringSubmatch(got.Body.String(), -1) {
			if target := path.Join(path.Dir(queue[0]), match[1]); !seen[target] {
				seen[target], queue = true, append(queue, target)
			}
		}
	}
	for name := range embedded().files {
		if ext := path.Ext(name); (ext == ".js" || ext == ".css") && !seen["/static/"+embedded().version+"/"+name] {
			t.Errorf("nothing uses %s", name)
		}
	}
}

func TestDiscoveryIsTriedAgainAndThenKept(t *testing.T) {
	var calls atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 || r.URL.Path != "/pool/.well-known/openid-configuration" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprint(w, `{"authorization_endpoint": "https://login.example/authorize", "token_endpoint": "https://tokens.example/token"}`)
	}))
	defer issuer.Close()
	handler := Handler(Config{
		APIBase: "/console/v1", OIDC: &OIDC{Issuer: issuer.URL + "/pool/", ClientID: "console", Scope: "reprise/use"},
		ValueOrigins: []string{"https://values.example/"},
	})

	if got := get(handler, "/static/settings.json", ""); got.Code != http.StatusBadGateway || !strings.Contains(got.Body.String(), "503") {
		t.Errorf("with the issuer down: %d %s", got.Code, got.Body)
	}
	policy := get(handler, "/", "").Header().Get("Content-Security-Policy")
	if !strings.HasSuffix(policy, "connect-src 'self' https://tokens.example https://values.example") {
		t.Errorf("the policy is %q", policy)
	}
	var settings struct{ OIDC signIn }
	if err := json.NewDecoder(get(handler, "/static/settings.json", "").Body).Decode(&settings); err != nil {
		t.Fatal(err)
	}
	if got := settings.OIDC; got.Scope != "openid reprise/use" || got.AuthorizeURL != "https://login.example/authorize" || calls.Load() != 2 {
		t.Errorf("got %+v after %d requests to the issuer", got, calls.Load())
	}
}

func TestGivenEndpointsNeedNoDiscovery(t *testing.T) {
	oidc := &OIDC{Issuer: "unused", AuthorizeURL: "https://login.example/a", TokenURL: "https://login.example/t", LogoutURL: "https://login.example/out"}
	got := get(Handler(Config{OIDC: oidc}), "/static/settings.json", "")
	if !strings.Contains(got.Body.String(), `"end_session_endpoint":"https://login.example/out"`) {
		t.Errorf("got %d %s", got.Code, got.Body)
	}
}
