package slack

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/workflow"
)

func post(t *testing.T, url string) (any, *action.Failure) {
	request := nodetest.Request(t, workflow.ModeSafe, url, `{"webhook": "$URL/services/TOKEN", "text": "<!here> Grüße"}`)
	return Node{HTTP: httpaction.New(httpaction.Config{})}.Attempt(t.Context(), request)
}

func TestTextIsPosted(t *testing.T) {
	posted := make(chan string, 1)
	output, failed := post(t, nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- strings.Join([]string{r.Method, r.URL.Path, r.Header.Get("Content-Type"), string(body)}, " ")
		_, _ = io.WriteString(w, "ok")
	}))
	nodetest.WantOutput(t, output, failed, "null")
	if got := <-posted; got != `POST /services/TOKEN application/json {"text":"<!here> Grüße"}` {
		t.Errorf("got %s", got)
	}
}

func TestFailuresLeaveOutTheAddress(t *testing.T) {
	for _, want := range []action.Failure{
		{Category: failure.BadRequest, Status: 302},
		{Category: failure.BadRequest, Status: 303},
		{Category: failure.NotFound, Status: 410, Refused: true},
		{Category: failure.RateLimited, Status: 429, Refused: true},
		{Category: failure.Unavailable, Status: 500},
	} {
		_, failed := post(t, nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", "3")
			w.Header().Set("Location", "/help")
			http.Error(w, "cannot post "+r.URL.Path, want.Status)
		}))
		want.Message, want.RetryAfter = "cannot post [secret]", 3*time.Second
		if want.Status < 400 {
			want.Message = http.StatusText(want.Status)
		}
		nodetest.WantFailure(t, failed, want)
	}
	for url, category := range map[string]failure.Category{"http://" + testtools.FreeAddress(t): failure.Network, "hooks": failure.BadRequest} {
		_, failed := post(t, url)
		nodetest.WantFailure(t, failed, action.Failure{Category: category, Refused: true})
		if strings.Contains(failed.Message, "TOKEN") {
			t.Errorf("got %s", failed.Message)
		}
	}
}
