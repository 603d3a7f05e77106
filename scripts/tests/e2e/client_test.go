package e2e

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// client uses the API of either engine.
type client struct {
	*testing.T
	url string
	// signed is set for API Gateway.
	signed bool
}

// send takes headers as names and values in turn.
func (c client) send(status int, method, path, body string, headers ...string) gjson.Result {
	c.Helper()
	_, answer := c.exchange(status, method, path, body, headers...)
	return gjson.ParseBytes(answer)
}

// reply is what is left of a response once its body is read.
type reply struct {
	Header  http.Header
	Request *http.Request
}

func (c client) exchange(status int, method, path, body string, headers ...string) (reply, []byte) {
	c.Helper()
	request, err := http.NewRequestWithContext(c.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		c.Fatal(err)
	}
	if c.signed {
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256")
	}
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := follower.Do(request)
	if err != nil {
		c.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		c.Fatalf("%s %s answered %d, want %d: %.500s (%v)", method, path, response.StatusCode, status, answer, err)
	}
	return reply{response.Header, response.Request}, answer
}

func (c client) get(path string) gjson.Result {
	c.Helper()
	return c.send(http.StatusOK, "GET", path, "")
}

func (c client) start(workflow, input string) (run string) {
	c.Helper()
	return c.send(http.StatusAccepted, "POST", "/v1/workflows/"+workflow+"/runs", input).Get("id").Str
}

func (c client) replay(run string) {
	c.Helper()
	c.send(http.StatusAccepted, "POST", "/v1/runs/"+run+"/replay", "{}")
}

// eventually polls, since the work is in other processes and on their clocks.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(90 * time.Second); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// await returns the run once it has the status, and fails if it ends in another.
func (c client) await(run, status string) (found gjson.Result) {
	c.Helper()
	eventually(c.T, "the run stops", func() bool {
		found = c.get("/v1/runs/" + run + "?wait=5s")
		now := found.Get("status").Str
		return now == status || !slices.Contains([]string{"queued", "running", "waiting"}, now)
	})
	c.expect(found, "status", `"`+status+`"`)
	return found
}

// expect compares the JSON at a gjson path.
func (c client) expect(value gjson.Result, path, want string) {
	c.Helper()
	if got := value.Get(path).Raw; got != want {
		c.Fatalf("%s is %s, want %s, in %.2000s", path, got, want, value.Raw)
	}
}

// varying finds what differs from one run to the next: times, ids, keys, durations and the caller.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|\b[0-9A-Za-z]{26}\b|\bin [\d.]+[mµ]?s\b|\blocal\b|` + caller)

// history is all that the API tells of a run, a line for each record.
func (c client) history(run string) []string {
	c.Helper()
	lines := []string{c.get("/v1/runs/" + run).Get(
		"{workflow,version,status,input,output,error,trigger,executions.#.{number,from,by,version,status,error,cancelled_by,handler_run}}").Raw}
	for _, list := range []string{"/v1/runs/" + run + "/steps", "/v1/runs/" + run + "/log", "/v1/dead-letters?run=" + run} {
		var records []string
		for _, record := range c.get(list).Get("items").Array() {
			records = append(records, varying.ReplaceAllString(record.Raw, "*"))
		}
		// Only steps have an order that does not depend on which of two items was faster.
		if !strings.HasSuffix(list, "/steps") {
			slices.Sort(records)
		}
		lines = append(lines, records...)
	}
	lines[0] = varying.ReplaceAllString(lines[0], "*")
	return lines
}

// follower drops the signature on a redirect, as a client does on AWS, where S3 is another host than the API.
var follower = &http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error {
	next.Header.Del("Authorization")
	return nil
}}
