package parse_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/examples"
	"github.com/reprise/reprise/statemachines/parse"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

var update = flag.Bool("update", false, "write the expected messages under testdata again")

func environment(pairs map[string]string) parse.Options {
	return parse.Options{Actions: actions.All, Triggers: triggers.All, Nodes: []string{"resize"}, Getenv: func(name string) (string, bool) {
		value, ok := pairs[name]
		return value, ok
	}}
}

type files map[string]string

func (f files) fs() fs.FS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func read(t testing.TB, fsys fs.FS) *parse.Result {
	t.Helper()
	result, err := parse.ProjectFS(fsys, "", environment(nil))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func readClean(t testing.TB, fsys fs.FS) *parse.Result {
	t.Helper()
	result := read(t, fsys)
	if len(result.Problems) > 0 {
		t.Fatalf("unexpected problems:\n%s", headings(result.Problems))
	}
	return result
}

func planOf(t testing.TB, text string) *workflow.Plan {
	t.Helper()
	return readClean(t, files{"main.yaml": text}.fs()).Plans[0]
}

func headings(problems yamldoc.Problems) string {
	var text strings.Builder
	for _, problem := range problems {
		text.WriteString(problem.String() + "\n")
	}
	return text.String()
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contents(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	return paths
}

func expectMessages(t *testing.T, path string, problems yamldoc.Problems) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(headings(problems)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	same(t, "messages", headings(problems), contents(t, path))
}

func TestValidProjectsAreCleanAndTheirPlansSurviveStorage(t *testing.T) {
	for name, fsys := range map[string]fs.FS{"ok": os.DirFS("testdata/ok"), "examples": examples.FS} {
		t.Run(name, func(t *testing.T) {
			result, again := readClean(t, fsys), readClean(t, fsys)
			same(t, "plans", len(result.Plans), len(result.Files))
			for i, plan := range result.Plans {
				same(t, "version on a second reading", again.Plans[i].Version(), plan.Version())
				stored, err := workflow.Decode(plan.Encoded())
				if err != nil {
					t.Fatal(err)
				}
				if err := stored.Seal(); err != nil {
					t.Fatal(err)
				}
				same(t, "stored plan", string(stored.Encoded()), string(plan.Encoded()))
			}
		})
	}
}

func TestEachExampleSaysWhenToUseIt(t *testing.T) {
	for _, file := range readClean(t, examples.FS).Files {
		if !strings.HasPrefix(contents(t, "../examples/"+file), "# Use ") {
			t.Errorf("%s does not open with a line on when to use it", file)
		}
	}
}

// A faulty line of a file under testdata/err ends in `#!`, so that the expected messages cannot be
// rewritten to hide a missed fault or a false one.
func TestFaultyFiles(t *testing.T) {
	for _, path := range glob(t, "testdata/err/*.yaml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := contents(t, path)
			result := read(t, files{filepath.Base(path): text}.fs())
			expectMessages(t, strings.TrimSuffix(path, "yaml")+"out", result.Problems)
			same(t, "has a plan", len(result.Plans) == 1, !result.Problems.HasErrors())

			marked, named := map[int]bool{}, map[int]bool{}
			for i, line := range strings.Split(text, "\n") {
				if strings.HasSuffix(line, "#!") {
					marked[i+1] = true
				}
			}
			for _, problem := range result.Problems {
				named[problem.Line] = true
			}
			same(t, "lines named", named, marked)
		})
	}
}

func TestFaultyProjects(t *testing.T) {
	for _, path := range glob(t, "testdata/projects/*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			expectMessages(t, filepath.Join(path, "expected.out"), read(t, os.DirFS(path)).Problems)
		})
	}
}

func TestProblemsShowTheirLineWithACaret(t *testing.T) {
	problems := read(t, files{"main.yaml": "steps:\n  - {id: a, log: \"世界 ${{ inptu }}\"}\n"}.fs()).Problems
	var plain, colored strings.Builder
	if err := problems.Write(&plain, false); err != nil {
		t.Fatal(err)
	}
	same(t, "report", plain.String(), `main.yaml:2:26: unknown variable "inptu"; did you mean "input"?
    2 |   - {id: a, log: "世界 ${{ inptu }}"}
      |                            ^
`)
	if err := problems.Write(&colored, true); err != nil || !strings.Contains(colored.String(), "\x1b[1;31m^") {
		t.Errorf("no red caret in %q (%v)", colored.String(), err)
	}
}
