package scenarios

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/actions/slack"
	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
)

// world is a sandbox with a scripted service. In workflow text, `POST(x)` and `GET(x)` are http
// nodes for the route x, and `UP` is the service's address.
type world struct {
	*sandbox.Sandbox
	t       *testing.T
	files   map[string]string
	secrets secret.Static
	scripts map[string][]any
	seen    map[string][]request
}

type request struct {
	key, body string
	url       *url.URL
	header    http.Header
	at        time.Time
}

// slow is an answer that takes time. An answer is also a status, a httpaction.Canned or a func(request) any.
type slow struct {
	takes  time.Duration
	answer any
}

var shorthand = regexp.MustCompile(`(GET|POST)\((\w+)(, [^)]*)?\)`)

// trustsKeys goes before the text of a workflow whose service honours keys.
const trustsKeys = "defaults: {idempotency: key}\n"

// lost is an answer that never arrives.
const lost = -1

func body(value any) httpaction.Canned { return httpaction.Canned{Body: value} }

// open takes main's text, then the names and texts of further files.
func open(t *testing.T, main string, others ...string) *world {
	return openWith(t, sandbox.Config{}, main, others...)
}

func openWith(t *testing.T, config sandbox.Config, main string, others ...string) *world {
	t.Helper()
	w := &world{t: t, files: map[string]string{"main": main}, secrets: secret.Static{}, scripts: map[string][]any{}, seen: map[string][]request{}}
	for pair := range slices.Chunk(others, 2) {
		w.files[pair[0]] = pair[1]
	}
	config.Clock = clock.NewVirtual(sandbox.Dawn)
	project := w.parse()
	config.Plans, config.Services, config.Secrets, config.Engine.KeepEnded = project.Plans, project.Services, w.secrets, true
	web := httpaction.New(httpaction.Config{Clock: config.Clock, Transport: w})
	config.Nodes = action.Nodes{workflow.HTTP: web, workflow.Slack: slack.Node{HTTP: web}, workflow.Email: action.Func(w.mail)}
	w.Sandbox = sandbox.New(config)
	t.Cleanup(w.Close)
	return w
}

func (w *world) parse() *parse.Result {
	w.t.Helper()
	files := fstest.MapFS{}
	for name, text := range w.files {
		text = shorthand.ReplaceAllString(text, `http: {method: $1, url: "UP/$2"$3}`)
		files[name+".yaml"] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "UP/", "https://up.example/"))}
	}
	result, err := parse.ProjectFS(files, "project", parse.Options{Actions: actions.All, Triggers: triggers.All})
	w.must(err)
	if result.Problems.HasErrors() {
		var text strings.Builder
		w.must(result.Problems.Write(&text, false))
		w.t.Fatal(text.String())
	}
	return result
}

func (w *world) redefine(name, old, replacement string) {
	w.t.Helper()
	w.files[name] = strings.ReplaceAll(w.files[name], old, replacement)
	project := w.parse()
	w.Deploy(project.Plans, nil, project.Services)
	w.must(w.Services.Reconsider(w.t.Context()))
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// script gives a route's answers in turn, and the last one from then on.
func (w *world) script(route string, answers ...any) { w.scripts[route] = answers }

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	route, _, _ := strings.Cut(r.URL.Path[1:], "/")
	got := request{key: r.Header.Get("Idempotency-Key"), url: r.URL, header: r.Header, at: w.Clock.Now()}
	if r.Body != nil {
		text, _ := io.ReadAll(r.Body)
		got.body = string(text)
	}
	w.seen[route] = append(w.seen[route], got)
	var answer any = 200
	if script := w.scripts[route]; len(script) > 0 {
		answer, w.scripts[route] = script[0], script[min(1, len(script)-1):]
	}
	if decide, ok := answer.(func(request) any); ok {
		answer = decide(got)
	}
	if late, ok := answer.(slow); ok {
		if err := w.Clock.Sleep(w.t.Context(), late.takes); err != nil {
			return nil, err
		}
		answer = late.answer
	}
	switch answer := answer.(type) {
	case httpaction.Canned:
		return answer.RoundTrip(r)
	case int:
		if answer != lost {
			return httpaction.Canned{Status: answer}.RoundTrip(r)
		}
	}
	return nil, errors.New("connection reset")
}

// mail notes an email's settings as the body of a request to the route `mail`.
func (w *world) mail(_ context.Context, r action.Request) (any, *action.Failure) {
	w.seen["mail"] = append(w.seen["mail"], request{body: w.text(r.Settings)})
	return nil, nil
}

func (w *world) counts(routes ...string) (counts []int) {
	for _, route := range routes {
		counts = append(counts, len(w.seen[route]))
	}
	return counts
}

func (w *world) bodies(route string) (bodies []json.RawMessage) {
	for _, r := range w.seen[route] {
		bodies = append(bodies, json.RawMessage(r.body))
	}
	return bodies
}

func (w *world) headers(route, name string) (values []string) {
	for _, r := range w.seen[route] {
		values = append(values, r.header.Get(name))
	}
	return values
}

// keys names each request's key by a letter, in the order of first use.
func (w *world) keys(route string) string {
	var known []string
	var letters []byte
	for _, r := range w.seen[route] {
		if !slices.Contains(known, r.key) {
			known = append(known, r.key)
		}
		letters = append(letters, byte('a'+slices.Index(known, r.key)))
	}
	return string(letters)
}

func (w *world) gaps(route string) (seconds []float64) {
	for i, r := range w.seen[route][1:] {
		seconds = append(seconds, r.at.Sub(w.seen[route][i].at).Seconds())
	}
	return seconds
}

func (w *world) start(input string) string {
	w.t.Helper()
	run, err := w.Start(w.t.Context(), "main", []byte(input))
	w.must(err)
	return run.ID
}

func (w *world) get(id string) view.Run {
	w.t.Helper()
	record, err := w.Ledger.Run(w.t.Context(), id)
	w.must(err)
	run, err := w.History.Run(w.t.Context(), record)
	w.must(err)
	return run
}

// reach runs the clock until the run has the status, and fails if it ends in another.
func (w *world) reach(id, status string) view.Run {
	w.t.Helper()
	_, err := w.RunWhile(w.t.Context(), id, func(run *ledger.Run) bool { return run.Status().Open() && string(run.Status()) != status })
	w.must(err)
	run := w.get(id)
	if run.Status != status {
		w.t.Fatalf("the run is %s, want %s: %+v\n%v", run.Status, status, run.Error, w.statuses(id))
	}
	return run
}

func (w *world) run(status, input string) view.Run {
	w.t.Helper()
	return w.reach(w.start(input), status)
}

func (w *world) replay(id, status string, ask replay.Request) view.Run {
	w.t.Helper()
	_, err := w.Replay.Start(w.t.Context(), id, ask)
	w.must(err)
	return w.reach(id, status)
}

func (w *world) preview(id string, ask replay.Request) *replay.Preview {
	w.t.Helper()
	preview, err := w.Replay.Preview(w.t.Context(), id, ask)
	w.must(err)
	return preview
}

func (w *world) refused(id string, ask replay.Request, kind refusal.Kind, words string) {
	w.t.Helper()
	before := w.get(id)
	if _, err := w.Replay.Start(w.t.Context(), id, ask); refusal.KindOf(err) != kind || !strings.Contains(err.Error(), words) {
		w.t.Errorf("got %d %v, want %d with %q", refusal.KindOf(err), err, kind, words)
	}
	w.same(w.get(id), w.text(before))
}

func (w *world) steps(id string) map[string]view.Step {
	w.t.Helper()
	run, err := w.Ledger.Run(w.t.Context(), id)
	w.must(err)
	steps := map[string]view.Step{}
	for paging := (history.Paging{Limit: 1000}); ; {
		page, err := w.History.Steps(w.t.Context(), run, history.StepFilter{}, paging)
		w.must(err)
		for _, step := range page.Items {
			steps[step.Path] = step
		}
		if paging.Cursor = string(page.Next); paging.Cursor == "" {
			return steps
		}
	}
}

// statuses is "path status, …" in alphabetical order.
func (w *world) statuses(id string) string {
	steps := w.steps(id)
	var all []string
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		all = append(all, path+" "+steps[path].Status)
	}
	return strings.Join(all, ", ")
}

// letters lists the steps of the open dead letters.
func (w *world) letters() []string {
	w.t.Helper()
	open, err := w.Ledger.Letters(w.t.Context(), "", "", 100)
	w.must(err)
	steps := []string{}
	for _, letter := range open {
		steps = append(steps, letter.Step)
	}
	slices.Sort(steps)
	return steps
}

func (w *world) approvals() []view.Approval {
	w.t.Helper()
	page, err := w.History.Approvals(w.t.Context(), "", history.Paging{Limit: 100})
	w.must(err)
	return page.Items
}

func (w *world) approve(yes bool) {
	w.t.Helper()
	_, err := w.Runs.Decide(w.t.Context(), w.approvals()[0].ID, runs.Decision{Approve: yes, By: "local", Anyone: true})
	w.must(err)
}

func (w *world) cancel(id string) {
	w.t.Helper()
	_, err := w.Settle.Cancel(w.t.Context(), id, "local")
	w.must(err)
}

// pass lets time go by, and sweeps at its end.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	w.Clock.Advance(d)
	w.must(w.Settle.Sweep(w.t.Context()))
	w.Clock.Advance(0)
}

func (w *world) runsOf(name string) []*ledger.Run {
	w.t.Helper()
	found, _, err := w.Ledger.Runs(w.t.Context(), ledger.RunFilter{Workflow: name}, "", 100)
	w.must(err)
	return found
}

func (w *world) text(value any) string {
	w.t.Helper()
	text, err := jsonvalue.Marshal(value)
	w.must(err)
	tree, err := jsonvalue.Decode(text)
	w.must(err)
	text, err = jsonvalue.Marshal(tree)
	w.must(err)
	return string(text)
}

// same compares a string as it is, and anything else as JSON.
func (w *world) same(got any, want string) {
	w.t.Helper()
	text := fmt.Sprint(got)
	if reflect.ValueOf(got).Kind() != reflect.String {
		text, want = w.text(got), w.text(json.RawMessage(want))
	}
	if text != want {
		w.t.Errorf("got  %s\nwant %s", cmp.Or(text, "nothing"), want)
	}
}

func list(values ...any) []any { return values }

func resolve(path string, applied bool, output string) replay.Request {
	return replay.Request{Resolve: map[string]replay.Resolve{path: {Applied: &applied, Output: json.RawMessage(output)}}}
}

func edit(path, patch string) replay.Request {
	return replay.Request{Edit: map[string]json.RawMessage{path: json.RawMessage(patch)}}
}

var (
	fromFailure = replay.Request{}
	fromStart   = replay.Request{From: "start"}
	onLatest    = replay.Request{Definition: "latest"}
	repeating   = replay.Request{AllowRepeats: true}
)
