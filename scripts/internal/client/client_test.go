package client

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func serving(t *testing.T, config Config, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	config.URL = server.URL + config.URL
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAddressesAreTakenAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:7380":                "http://localhost:7380",
		" http://127.0.0.1:7380/\r":     "http://127.0.0.1:7380",
		"flows.example/prod/v1/":        "https://flows.example/prod",
		"http://[::1]:1/?token=private": "http://[::1]:1",
		"ftp://flows.example":           "",
		"http://":                       "",
	} {
		if c, err := New(Config{URL: typed}); (err != nil) != (want == "") || err == nil && c.URL() != want {
			t.Errorf("%q: %+v, %v", typed, c, err)
		}
	}
}

func TestListsGoOnPastEmptyPages(t *testing.T) {
	var asked []string
	c := serving(t, Config{Token: "sesame"}, func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.Header.Get("Authorization")+" "+r.URL.RawQuery)
		_, _ = io.WriteString(w, map[string]string{
			"":    `{"items": [{"id": "a"}], "next": "1&2"}`,
			"1&2": `{"items": [], "next": "3"}`,
			"3":   `{"items": [{"id": "b"}], "next": "never asked for"}`,
		}[r.URL.Query().Get("cursor")])
	})
	runs, err := c.Runs(RunFilter{Workflow: "x y"}).First(t.Context(), 2)
	want := []string{"Bearer sesame limit=2&workflow=x+y", "Bearer sesame cursor=1%262&limit=1&workflow=x+y", "Bearer sesame cursor=3&limit=1&workflow=x+y"}
	if err != nil || len(runs) != 2 || runs[1].ID != "b" || !slices.Equal(asked, want) {
		t.Errorf("got %v and %v, by %q", runs, err, asked)
	}
}

func TestEveryKindOfRefusalNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		transient  bool
	}{
		{409, `{"detail": "the run has not ended"}`, "the run has not ended", false},
		{403, `{"message": "The token has expired"}`, "403 Forbidden: The token has expired", false},
		{502, `<html>`, "502 Bad Gateway", true},
		{200, `<html>`, "is not Reprise", false},
	} {
		api := serving(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		if _, err := api.Run(t.Context(), "a"); err == nil || !strings.Contains(err.Error(), c.want) || Transient(err) != c.transient {
			t.Errorf("%d %s: %v", c.status, c.body, err)
		}
	}
}

func TestAReferenceIsFollowedWithoutCredentials(t *testing.T) {
	useTestCredentials(t)
	bucket := serving(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "%q", r.Header.Get("Authorization")+r.Header.Get("X-Amz-Security-Token")+r.URL.RawQuery)
	})
	c := serving(t, Config{Sign: true, URL: "/prod"}, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.EscapedPath() == "/prod/v1/runs/a/steps/each%5B0%5D.get/output" {
			http.Redirect(w, r, bucket.URL()+"/blob?signed", http.StatusTemporaryRedirect)
		}
	})
	for value, want := range map[string]string{`{"$ref": "/v1/runs/a/steps/each%5B0%5D.get/output"}`: `"signed"`, `[1.10]`: `[1.10]`} {
		if got, err := c.Value(t.Context(), json.RawMessage(value)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", value, got, err)
		}
	}
}
