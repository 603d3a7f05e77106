package flowtest

import (
	"context"
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/node"
)

func TestEveryExampleHasTestsThatTakeAllItsEdges(t *testing.T) {
	project := load(t, examples)
	report := passing(t, project)
	for _, plan := range project.plans {
		if !slices.ContainsFunc(project.Tests, func(test *Test) bool { return test.Workflow == plan.Name }) {
			t.Errorf("%s has no tests", plan.Name)
		}
	}
	must(t, project.Chaos(t.Context(), report))
	if untaken := report.Chaos.Untaken; len(untaken) > 0 {
		t.Errorf("no test takes %+v", untaken)
	}
	fates := map[Fate]bool{}
	for _, trial := range report.Chaos.Trials {
		if fates[trial.Fate] = true; !trial.recovers() && trial.Fate != Held {
			t.Errorf("a replay does not get past %+v", trial)
		}
	}
	if len(fates) != len(fateStyles) {
		t.Errorf("the examples show only %v", fates)
	}
}

func TestFeatures(t *testing.T) {
	project := load(t, features, double)
	must(t, project.Chaos(t.Context(), passing(t, project)))
}

func TestReports(t *testing.T) {
	for _, name := range []string{"failing", "invalid", "chaos"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir("testdata/" + name)
			project := load(t, ".")
			report := run(t, project)
			if name == "chaos" {
				must(t, project.Chaos(t.Context(), report))
			} else if report.OK() {
				t.Error("the report is OK")
			}
			golden(t, "report.txt", printed(report))
		})
	}
}

func TestJUnit(t *testing.T) {
	read := func(dir string) (report junitReport) {
		var text strings.Builder
		must(t, run(t, load(t, dir)).WriteJUnit(&text))
		must(t, xml.Unmarshal([]byte(text.String()), &report))
		return report
	}
	report := read("testdata/failing")
	cases := report.Suites[0].Cases
	if report.Tests != 6 || report.Failures != 5 || cases[0].Failure != nil || cases[2].Name != "everything <else>" ||
		!strings.Contains(cases[1].Failure.Text, "main_test.yaml:8:24: attempts.ship") {
		t.Errorf("got %+v with %+v", report, cases)
	}
	if broken := read("testdata/invalid"); broken.Errors == 0 || broken.Errors != broken.Tests {
		t.Errorf("an invalid project gives %+v", broken)
	}
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		path, filter string
		want         int
	}{{"/payout_test.yaml", "", 3}, {"/payout.yaml", "", 3}, {"", "PAYOUT/", 3}, {"", "card is declined", 1}} {
		project := load(t, examples+c.path)
		if project.Filter(c.filter); len(project.Tests) != c.want {
			t.Errorf("%+v: got %d tests", c, len(project.Tests))
		}
	}
	for _, path := range []string{examples + "/examples.go", t.TempDir(), "nowhere"} {
		if _, err := Load(path, "", node.Registry{}); err == nil {
			t.Errorf("%s was taken for a project", path)
		}
	}
}

func TestATestGivesAVarThatIsLeftToTheEnvironment(t *testing.T) {
	passing(t, load(t, folder(t, map[string]string{
		"reprise.yaml": "vars: {A: declared}",
		"main.yaml":    `steps: [{id: a, set: "${{ vars.A }} ${{ vars.B }}"}]`,
		"main_test.yaml": `{vars: {B: given}, tests: [
			{name: one, vars: {A: own}, expect: {output: own given}}, {name: two, expect: {output: declared given}}]}`,
	})))
}

func TestNothingReachesAServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was sent", r.URL) }))
	defer server.Close()
	defer GoOffline()()
	fetch := node.Define("fetch", func(_ context.Context, _ node.Call, _ struct{}) (any, error) {
		response, err := http.Get(server.URL + "/node")
		if err != nil {
			return nil, err
		}
		return nil, response.Body.Close()
	})
	project := load(t, folder(t, map[string]string{
		"main.yaml": strings.ReplaceAll(`steps:
  - {id: a, http: {url: "URL/http"}}
  - {id: b, slack: {webhook: "URL/slack", text: hi}}
  - {id: c, uses: fetch}`, "URL", server.URL),
		"main_test.yaml": "tests: [{name: offline, expect: {status: failed, error: {step: c, message: does not reach the network}}}]",
	}), fetch)
	must(t, project.Chaos(t.Context(), passing(t, project)))
}
