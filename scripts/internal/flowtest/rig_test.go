package flowtest

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/node"
)

var update = flag.Bool("update", false, "write the expected reports under testdata again")

const (
	examples = "../../../statemachines/examples"
	features = "testdata/features"
)

var double = node.Define("double", func(_ context.Context, _ node.Call, in struct{ N int }) (int, error) { return 2 * in.N, nil })

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, path string, nodes ...node.Node) *Project {
	t.Helper()
	registry, err := node.NewRegistry(nodes...)
	must(t, err)
	project, err := Load(path, "", registry)
	must(t, err)
	return project
}

func run(t *testing.T, project *Project) *Report {
	t.Helper()
	report, err := project.Run(t.Context())
	must(t, err)
	return report
}

// passing runs a project that must have tests, and pass them.
func passing(t *testing.T, project *Project) *Report {
	t.Helper()
	report := run(t, project)
	if !report.OK() || report.Passed == 0 {
		t.Fatal("\n" + printed(report))
	}
	return report
}

func printed(report *Report) string {
	var text strings.Builder
	if len(report.Problems) == 0 {
		report.Print(terminal.New(&text))
	}
	for _, problem := range report.Problems {
		text.WriteString(problem.String() + "\n")
	}
	return text.String()
}

func golden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(file, []byte(got), 0o600))
	}
	want, err := os.ReadFile(file)
	must(t, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", file, diff)
	}
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}
