package pack

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/console"
)

func TestAPageNeedsOneScriptAndOneSheet(t *testing.T) {
	dir := t.TempDir()
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	for name, holds := range map[string]string{"main.js": "reprise.oidc.tokens", "styles/all.css": "../vendor/inter.woff2"} {
		answer := httptest.NewRecorder()
		console.Handler(console.Config{Packed: dir}).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/static/v/"+name, nil))
		if text := answer.Body.String(); !strings.Contains(text, holds) || regexp.MustCompile(`(import|from)[ (]?"\.`).MatchString(text) {
			t.Errorf("%s lacks %s, or asks for further files: %.200s", name, holds, text)
		}
	}
}
