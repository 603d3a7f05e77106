package parse_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/statemachines/parse"
)

const trivial = "steps: [{id: a, set: 1}]"

func names(result *parse.Result) []string {
	var all []string
	for _, plan := range result.Plans {
		all = append(all, plan.Name)
	}
	return all
}

func folder(t *testing.T, f files) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, f.fs()); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestWhichFilesAreWorkflows(t *testing.T) {
	result := readClean(t, files{
		"a.yaml": trivial, "b.yml": trivial, "Other File.yaml": "name: c\n" + trivial, "reprise.yml": "# Nothing yet.",
		".hidden.yaml": "[", "a_test.yaml": "[", "b_test.yml": "[", "notes.txt": "[", "inner/d.yaml": "[", "dir.yaml/e.yaml": "[",
	}.fs())
	same(t, "files", result.Files, map[string]string{"a": "a.yaml", "b": "b.yml", "c": "Other File.yaml"})
	same(t, "plans", names(result), []string{"a", "b", "c"})
}

func TestABrokenFileKeepsItsNameAndSparesItsCallers(t *testing.T) {
	result := read(t, files{
		"x.yaml":    "name: child\nsteps: [",
		"main.yaml": "steps: [{id: a, call: {workflow: child}}]",
	}.fs())
	same(t, "plans", names(result), []string{"main"})
	same(t, "files", result.Files, map[string]string{"child": "x.yaml", "main": "main.yaml"})
	same(t, "broken", []bool{result.Problems.In("x.yaml").HasErrors(), result.Problems.In("main.yaml").HasErrors()}, []bool{true, false})
}

func TestBrokenPlatformSettingsGiveNoPlans(t *testing.T) {
	result := read(t, files{"reprise.yaml": "vars: [", "main.yaml": `steps: [{id: a, set: "${{ vars.X }}"}]`}.fs())
	same(t, "plans", names(result), nil)
	same(t, "problems outside reprise.yaml", len(result.Problems.In("main.yaml")), 0)
}

func TestTheEnvironmentOverridesAndDefinesVars(t *testing.T) {
	result, err := parse.ProjectFS(files{
		"reprise.yaml": "vars: {SHOP: a, ZIP: '1', LIMIT: 10, KEPT: 19.90}",
		"main.yaml":    `steps: [{id: a, set: "${{ vars.EXTRA }}"}]`,
	}.fs(), "", environment(map[string]string{
		"REPRISE_VAR_SHOP": "b", "REPRISE_VAR_ZIP": "2", "REPRISE_VAR_LIMIT": "20", "REPRISE_VAR_EXTRA": "",
	}))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "problems", headings(result.Problems), "")
	same(t, "vars", result.Vars, map[string]any{
		"SHOP": "b", "ZIP": "2", "LIMIT": json.Number("20"), "KEPT": json.Number("19.90"), "EXTRA": "",
	})
}

func TestOneFileIsReadInItsFolder(t *testing.T) {
	dir := folder(t, files{
		"reprise.yaml": "vars: {X: 1}\non_error: broken",
		"main.yaml":    `steps: [{id: a, set: "${{ vars.X }}"}, {id: b, call: {workflow: broken}}]`,
		"broken.yaml":  "steps: 1", "fine.yaml": trivial, "draft.txt": trivial, "main_test.yaml": "tests: []",
	})
	for file, want := range map[string]struct {
		plans  []string
		faulty bool
	}{
		"main.yaml": {plans: []string{"main"}}, "draft.txt": {plans: []string{"draft"}},
		"broken.yaml": {faulty: true}, "reprise.yaml": {}, "main_test.yaml": {},
	} {
		path := filepath.Join(dir, file)
		result, err := parse.File(path, environment(nil))
		if err != nil {
			t.Fatal(err)
		}
		same(t, file+": plans", names(result), want.plans)
		same(t, file+": faulty", result.Problems.HasErrors(), want.faulty)
		same(t, file+": problems", headings(result.Problems), headings(result.Problems.In(path)))
	}
}

func TestOneFileReportsThePlatformErrorsThatStopIt(t *testing.T) {
	dir := folder(t, files{"reprise.yaml": "default: {}", "main.yaml": trivial})
	result, err := parse.File(filepath.Join(dir, "main.yaml"), environment(nil))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "plans", names(result), nil)
	same(t, "errors in reprise.yaml", result.Problems.In(filepath.Join(dir, "reprise.yaml")).HasErrors(), true)
}

func TestMissingAndEmptyFolders(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	if _, err := parse.Project(missing, parse.Options{Actions: actions.All, Triggers: triggers.All}); err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("a missing folder gave %v", err)
	}
	if _, err := parse.File(missing, parse.Options{Actions: actions.All, Triggers: triggers.All}); err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("a missing file gave %v", err)
	}
	same(t, "an empty folder", headings(read(t, files{}.fs()).Problems), ".: warning: the folder holds no workflow files (*.yaml or *.yml)\n")
}

func TestAnInputSchemaReadsNoOtherFile(t *testing.T) {
	other := filepath.ToSlash(filepath.Join(folder(t, files{"other.json": `{"type": "object"}`}), "other.json"))
	result := read(t, files{"main.yaml": "input: {$ref: 'file://" + other + "'}\n" + trivial}.fs())
	if got := headings(result.Problems); !strings.Contains(got, "nothing is fetched") {
		t.Errorf("got %q", got)
	}
}
