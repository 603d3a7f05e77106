package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// through answers 204 to the local caller, and 200 to a request that has no caller.
func through(g Guard, request *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	g.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller, known := callerOf(r.Context()); known && caller.Name == "local" {
			w.WriteHeader(http.StatusNoContent)
		}
	})).ServeHTTP(recorder, request)
	return recorder
}

func TestGuard(t *testing.T) {
	exposed := Guard{Token: "t0ken", Exposed: true}
	for _, c := range []struct {
		guard       Guard
		url, header string
		want        int
	}{
		{Guard{}, "http://127.0.0.1:7/v1/runs", "", 204},
		{Guard{}, "http://[::1]:7/v1/runs", "", 204},
		{Guard{}, "http://LOCALHOST:7/v1/runs", "Origin: http://127.0.0.1:7", 204},
		{Guard{}, "http://localhost.example:7/v1/runs", "", 403},
		{Guard{}, "http://127.0.0.1.example/", "", 403},
		{Guard{}, "http://localhost:7/v1/runs", "Origin: http://localhost:8", 403},
		{Guard{}, "http://localhost:7/v1/runs", "Origin: null", 403},
		{Guard{}, "http://localhost:7/hooks/a", "Origin: https://other.example", 403},
		{Guard{Token: "t0ken"}, "http://localhost:7/v1/runs", "", 401},
		{Guard{Exposed: true}, "http://box.example/v1/runs", "Authorization: Bearer ", 401},
		{exposed, "http://box.example/console/v1/runs", "", 401},
		{exposed, "http://box.example/v1/runs", "Authorization: Bearer t0ke", 401},
		{exposed, "http://box.example/v1/runs?token=t0ken", "", 401},
		{exposed, "http://box.example/v1/runs", "Authorization: bearer t0ken", 204},
		{exposed, "http://box.example/v1/runs", "Origin: http://other.example", 403},
		{exposed, "http://box.example/hooks/a?token=theirs", "", 200},
		{exposed, "http://box.example/healthz", "", 200},
	} {
		request := httptest.NewRequest(http.MethodPost, c.url, nil)
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			request.Header.Set(name, value)
		}
		if got := through(c.guard, request).Code; got != c.want {
			t.Errorf("%+v, %s, %q: got %d, want %d", c.guard, c.url, c.header, got, c.want)
		}
	}
}

func TestABrowserTradesTheTokenForACookie(t *testing.T) {
	guard := Guard{Token: `a b;"`, Exposed: true}
	if got := through(guard, httptest.NewRequest(http.MethodGet, "http://box.example/?token=wrong", nil)); got.Code != 401 {
		t.Errorf("a wrong token got %d", got.Code)
	}
	signedIn := through(guard, httptest.NewRequest(http.MethodGet, "http://box.example//other.example?status=failed&token=a+b%3B%22", nil))
	if got := signedIn.Header().Get("Location"); got != "/other.example?status=failed" {
		t.Errorf("redirected to %q", got)
	}
	request := httptest.NewRequest(http.MethodGet, "http://box.example/v1/runs", nil)
	cookie, err := http.ParseSetCookie(signedIn.Header().Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly {
		t.Fatalf("the cookie is %v: %v", cookie, err)
	}
	request.AddCookie(cookie)
	if got := through(guard, request).Code; got != 204 {
		t.Errorf("with the cookie: got %d", got)
	}
}
