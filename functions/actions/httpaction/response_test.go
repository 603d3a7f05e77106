package httpaction

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
)

func answered(t *testing.T, answer Canned, adjust ...func(*action.Request)) (any, *action.Failure) {
	t.Helper()
	request := nodetest.Request(t, keyed, "https://shop.example", `{"url": "$URL/charge?token=1", "method": "POST"}`)
	for _, change := range adjust {
		change(&request)
	}
	now := clock.NewVirtual(time.Date(2027, 1, 8, 6, 0, 0, 0, time.UTC))
	return New(Config{Transport: answer, Clock: now}).Attempt(t.Context(), request)
}

func TestOutput(t *testing.T) {
	output, failed := answered(t, Canned{Status: 201, Headers: map[string]string{"X-Id": "7"}, Body: []any{1}})
	nodetest.WantOutput(t, output, failed, `{"body":[1],"headers":{"content-type":"application/json","x-id":"7"},"status":201}`)

	for _, c := range [][3]string{
		{"application/json", "", `null`},
		{"application/vnd.api+json", `{"id": 9007199254740993, "price": 19.90}`, `{"id":9007199254740993,"price":19.90}`},
		{"Application/JSON; charset", "\ufeff[1]", `[1]`},
		{"application/json", `{"cut`, `"{\"cut"`},
		{"text/plain", `{"a": 1}`, `"{\"a\": 1}"`},
		{"text/plain; charset=ISO-8859-1", "Gr\xfc\xdfe", `"Grüße"`},
		{`application/json; charset="utf-16le"`, "[\x001\x00]\x00", `[1]`},
		{"text/plain; charset=nonsense", "ü", `"ü"`},
	} {
		output, failed := answered(t, Canned{Headers: map[string]string{"Content-Type": c[0]}, Body: c[1]})
		fields, _ := output.(map[string]any)
		nodetest.WantOutput(t, fields["body"], failed, c[2])
	}
}

func TestStatuses(t *testing.T) {
	for status, category := range map[int]failure.Category{
		304: failure.BadRequest, 400: failure.BadRequest, 401: failure.Auth, 403: failure.Auth, 404: failure.NotFound,
		408: failure.Timeout, 409: failure.BadRequest, 410: failure.NotFound, 429: failure.RateLimited,
		500: failure.Unavailable, 503: failure.Unavailable,
	} {
		_, failed := answered(t, Canned{Status: status, Body: "out of\nstock"})
		nodetest.WantFailure(t, failed, action.Failure{
			Category: category, Status: status, Refused: status >= 400 && status < 500, Message: http.StatusText(status) + ": out of stock",
		})
	}
	_, failed := answered(t, Canned{Status: 409}, func(r *action.Request) { r.EarlierDoubt = true })
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Unavailable, Status: 409, Message: "POST shop.example answered 409 Conflict"})
}

func TestClassify(t *testing.T) {
	as := func(result string) func(*action.Request) {
		return func(r *action.Request) {
			r.Classify = func(response map[string]any) string { return map[any]string{"match": result}[response["body"]] }
		}
	}
	output, failed := answered(t, Canned{Status: 404, Body: "match"}, as(workflow.Success))
	nodetest.WantOutput(t, output, failed, `{"body":"match","headers":{"content-type":"text/plain; charset=utf-8"},"status":404}`)
	_, failed = answered(t, Canned{Status: 404, Body: "other"}, as(workflow.Success))
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.NotFound, Status: 404, Refused: true})
	_, failed = answered(t, Canned{Body: "match"}, as("unavailable"))
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Unavailable, Status: 200, Message: "match"})
	_, failed = answered(t, Canned{Status: 400, Body: "match"}, as("rate_limited"))
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.RateLimited, Status: 400, Refused: true})
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "1.5": 2 * time.Second, "99999999999999999999999": limits.RetryAfter,
		"Fri, 08 Jan 2027 06:01:00 GMT": time.Minute, "Fri, 08 Jan 2027 05:00:00 GMT": 0, "Sat, 08 Jan 2028 06:00:00 GMT": limits.RetryAfter,
		"soon": 0, "-3": 0, "Inf": 0, "1e3": 0, "": 0,
	} {
		_, failed := answered(t, Canned{Status: 503, Headers: map[string]string{"Retry-After": header}})
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.Unavailable, Status: 503, RetryAfter: want})
	}
}

func TestASecretIsMaskedBeforeTheBodyIsCut(t *testing.T) {
	token := strings.Repeat("S3", 200)
	_, failed := answered(t, Canned{Status: 400, Body: strings.Repeat("ü", 200) + token + strings.Repeat("ü", 9000)}, func(r *action.Request) {
		r.Redact = strings.NewReplacer(token, "[secret]").Replace
	})
	if strings.Contains(failed.Message, "S3") || !strings.HasSuffix(failed.Message, "ü…") || len(failed.Message) > 600 {
		t.Errorf("got %s", failed.Message)
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) Canned {
		return Canned{Headers: map[string]string{"Content-Type": "application/json"}, Body: strings.Repeat("[", depth) + strings.Repeat("]", depth)}
	}
	if _, failed := answered(t, nested(limits.JSONDepth)); failed != nil {
		t.Errorf("at the limit: %+v", failed)
	}
	_, failed := answered(t, nested(limits.JSONDepth+1))
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.TooLarge, Status: 200, Applied: true, Message: "100 levels"})

	var megabyte bytes.Buffer
	packer := gzip.NewWriter(&megabyte)
	_, _ = packer.Write(make([]byte, 1<<20))
	_ = packer.Close()
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		if r.URL.Path == "/down" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write(bytes.Repeat(megabyte.Bytes(), 1000))
	})
	applied := action.Failure{Category: failure.TooLarge, Status: 200, Applied: true, Message: "32 MiB"}
	for settings, want := range map[string]action.Failure{
		`{"url": "$URL"}`: applied,
		`{"url": "$URL", "headers": {"Accept-Encoding": "gzip"}}`: applied,
		`{"url": "$URL/down"}`: {Category: failure.Unavailable, Status: 503},
	} {
		_, failed := New(Config{}).Attempt(t.Context(), nodetest.Request(t, keyed, url, settings))
		nodetest.WantFailure(t, failed, want)
	}
}

func TestRateLimits(t *testing.T) {
	const inAMinute = "1799388060"
	for _, c := range []struct {
		status   int
		headers  map[string]string
		category failure.Category
		wait     time.Duration
	}{
		{403, map[string]string{"Retry-After": "7", "X-RateLimit-Reset": inAMinute}, failure.RateLimited, 7 * time.Second},
		{403, map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": inAMinute}, failure.RateLimited, time.Minute},
		{403, map[string]string{"X-RateLimit-Remaining": "12", "X-RateLimit-Reset": inAMinute}, failure.Auth, 0},
		{429, map[string]string{"RateLimit-Reset": "30"}, failure.RateLimited, 30 * time.Second},
		{429, map[string]string{"X-RateLimit-Reset": inAMinute + "000"}, failure.RateLimited, time.Minute},
		{429, map[string]string{"X-RateLimit-Reset": "1700000000"}, failure.RateLimited, 0},
		{404, map[string]string{"X-RateLimit-Remaining": "0", "RateLimit-Reset": "30"}, failure.NotFound, 0},
	} {
		_, failed := answered(t, Canned{Status: c.status, Headers: c.headers})
		nodetest.WantFailure(t, failed, action.Failure{Category: c.category, Status: c.status, Refused: true, RetryAfter: c.wait})
	}
}

func TestA409SettlesNoEarlierDoubtUnderItsKey(t *testing.T) {
	for mode, want := range map[workflow.Mode]action.Failure{
		careful: {Category: failure.Unavailable, Status: 409}, none: {Category: failure.BadRequest, Status: 409, Refused: true},
	} {
		_, failed := answered(t, Canned{Status: 409}, func(r *action.Request) { r.Mode, r.EarlierDoubt = mode, true })
		nodetest.WantFailure(t, failed, want)
	}
}
