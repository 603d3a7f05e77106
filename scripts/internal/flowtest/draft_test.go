package flowtest

import (
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/functions/api"
	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// record plays a test, and fetches its run through the API. It gives nil if there is no run.
func record(t *testing.T, project *Project, test *Test) *Recording {
	y := project.open(t.Context(), test)
	defer y.box.Close()
	y.box.Clock.Advance(time.Hour)
	for _, s := range test.stages {
		// Executions are told apart by their times, which on a real clock differ.
		s.after += time.Second
		_, err := y.stage(t.Context(), s)
		must(t, err)
	}
	if y.run == "" {
		return nil
	}
	handler := api.New(api.Config{System: y.box.System, Clock: y.box.Clock})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(api.WithCaller(r.Context(), api.Local)))
	}))
	defer server.Close()
	remote, err := client.New(client.Config{URL: server.URL})
	must(t, err)
	recording, err := Fetch(t.Context(), remote, y.run)
	must(t, err)
	return recording
}

func drafted(t *testing.T, project *Project, recording *Recording) (string, *Report) {
	text, result, err := project.Draft(t.Context(), recording, "recorded_test.yaml")
	must(t, err)
	report := &Report{Tests: []*Result{result}, Failed: 1}
	if result.Passed {
		report.Passed, report.Failed = 1, 0
	}
	return string(text), report
}

func TestEveryRunMakesATestThatPasses(t *testing.T) {
	testtools.Slow(t, "it drafts and runs many tests")
	for _, project := range []*Project{load(t, examples), load(t, features, double)} {
		for _, test := range project.Tests {
			// A record has neither the vars of its time nor a stand-in's workflow.
			if len(test.vars) > 0 || test.Name == "a call is mocked as a whole" {
				continue
			}
			t.Run(test.Workflow+"/"+test.Name, func(t *testing.T) {
				if recording := record(t, project, test); recording != nil {
					if text, report := drafted(t, project, recording); !report.OK() {
						t.Errorf("\n%s\n%s", text, printed(report))
					}
				}
			})
		}
	}
}

const incident = `on_error: alarm
steps:
  - id: each
    foreach:
      items: ${{ input.parcels }}
      policy: continue
      steps: [{id: send, http: {method: POST, url: "https://shop.example", headers: {Authorization: "${{ secrets.PAY }}"}}}]
  - {id: ask, gate: {prompt: "Go?"}}
  - {id: pay, http: {method: POST, url: "https://shop.example"}, idempotency: none}
output: {at: "${{ run.started_at }}", paid: "${{ steps.pay.output.body.amount }}"}`

func incidentProject(t *testing.T, workflow string) *Project {
	return load(t, folder(t, map[string]string{
		"main.yaml": workflow, "alarm.yaml": `steps: [{id: page, slack: {webhook: "${{ secrets.HOOK }}", text: down}}]`,
		"main_test.yaml": `tests:
  - name: the incident
    input: {parcels: [a, b, c], password: hunter2-hunter2, note: "my password is hunter2-hunter2"}
    secrets: {PAY: sk-live-1}
    mock:
      each[1].send: [{status: 401, body: sk-live-1 is wrong}, {body: {access_token: tok-123456789}}]
      ask: {approve: true, by: finance, after: 90m}
      pay: {fail: timeout}
    replay: {resolve: {pay: {applied: true, output: {body: {amount: 1.10}}}}}`,
	}))
}

func TestADraftAsItIsWritten(t *testing.T) {
	project := incidentProject(t, incident)
	recording := record(t, project, project.Tests[0])
	text, report := drafted(t, project, recording)
	if secrets := regexp.MustCompile(`hunter2|sk-live|tok-123`); !report.OK() || secrets.MatchString(text) {
		t.Errorf("\n%s\n%s", text, printed(report))
	}
	golden(t, "testdata/draft.txt", strings.ReplaceAll(text, recording.Run.ID, "ID"))

	changed := incidentProject(t, strings.Replace(incident, "body.amount", "body.amount * 2", 1))
	if _, report := drafted(t, changed, recording); !strings.Contains(printed(report), "output.paid") {
		t.Errorf("a changed workflow went unnoticed:\n%s", printed(report))
	}
}

func TestYAMLReadsBackAsItWasWritten(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[-a-c1:#&*!|>'"%@\[\]{},?~<\\ \n.]{0,6}`),
		rapid.SampledFrom([]string{"null", "True", "1e3", "0x1F", "<<", "5s", ".inf", "$any", strings.Repeat("long ", 30)}))
	var tree func(depth int) *rapid.Generator[any]
	tree = func(depth int) *rapid.Generator[any] {
		leaves := rapid.OneOf(text.AsAny(), rapid.SampledFrom([]any{nil, true, json.Number("1.10"), json.Number("-12345678901234567890e-2")}))
		if depth == 0 {
			return leaves
		}
		return rapid.OneOf(leaves, rapid.SliceOfN(tree(depth-1), 0, 4).AsAny(), rapid.MapOfN(text, tree(depth-1), 0, 4).AsAny())
	}
	values := tree(3)
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(t, seed.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		value := values.Draw(t, "value")
		written := toYAML(object{}.with("value", value))
		document := yamldoc.NewDocument("value.yaml", []byte(written))
		if diff := cmp.Diff(value, document.Root.Get("value").Value()); diff != "" || len(document.Problems()) > 0 {
			t.Fatalf("%s\n%v\n%s", written, document.Problems(), diff)
		}
	})
}
