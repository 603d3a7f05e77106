package compile_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/compile"
	"github.com/reprise/reprise/statemachines/examples"
	"github.com/reprise/reprise/statemachines/interpreter"
	"github.com/reprise/reprise/statemachines/parse"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

// version changes with any field of a plan, which says nothing about the compiler.
var version = regexp.MustCompile(`version [0-9a-f]{16}`)

func TestGoldenFiles(t *testing.T) {
	for _, plan := range plansIn(t, os.DirFS("testdata")) {
		t.Run(plan.Name, func(t *testing.T) {
			file := filepath.Join("testdata", plan.Name+".asl.json")
			got := version.ReplaceAllString(definitionOf(t, compile.Machine(plan)), "version VERSION")
			if *update {
				must(t, os.WriteFile(file, []byte(got), 0o644))
			}
			want, err := os.ReadFile(file)
			must(t, err)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s differs; if that is meant, run this test with -update (-want +got):\n%s", file, diff)
			}
		})
	}
}

func TestEveryMachineLoadsFromItsJSON(t *testing.T) {
	for name, plan := range everyPlan(t) {
		machine, err := asl.Unmarshal([]byte(definitionOf(t, compile.Machine(plan))))
		must(t, err)
		if _, err := interpreter.Load(machine); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Neither validator notices a misplaced States.ALL, and AWS refuses it.
func TestTheWildcardIsAloneAndLast(t *testing.T) {
	for workflowName, plan := range everyPlan(t) {
		eachState(compile.Machine(plan), func(name string, state *asl.State) {
			check := func(names []string, last bool) {
				if slices.Contains(names, asl.ErrorAll) && (len(names) > 1 || !last) {
					t.Errorf("%s: %s has a misplaced %s", workflowName, name, asl.ErrorAll)
				}
			}
			for i, retrier := range state.Retry {
				check(retrier.ErrorEquals, i == len(state.Retry)-1)
			}
			for i, catcher := range state.Catch {
				check(catcher.ErrorEquals, i == len(state.Catch)-1)
			}
		})
	}
}

// Without a ResultPath, an error or a reply would replace the state that names the run.
func TestNoStateLosesTheRun(t *testing.T) {
	for workflowName, plan := range everyPlan(t) {
		eachState(compile.Machine(plan), func(name string, state *asl.State) {
			hasResult := slices.Contains([]asl.Type{asl.Task, asl.Pass, asl.Map, asl.Parallel}, state.Type) && state.OutputPath != "$.Payload" // A lane's reply names it.
			if hasResult && state.ResultPath == "" || slices.ContainsFunc(state.Catch, func(c asl.Catcher) bool { return c.ResultPath == "" }) {
				t.Errorf("%s: %s lacks a ResultPath", workflowName, name)
			}
		})
	}
}

func TestStateNamesAreUniqueAndShort(t *testing.T) {
	containers, err := os.ReadFile("testdata/containers.yaml")
	must(t, err)
	const longestID = 64
	padded := regexp.MustCompile(`id: \w+`).ReplaceAllFunc(containers, func(id []byte) []byte {
		return slices.Concat(id, []byte(strings.Repeat("_", len("id: ")+longestID-len(id))))
	})
	plans := everyPlan(t)
	plans["long ids"] = plansIn(t, fstest.MapFS{"long.yaml": {Data: padded}})[0]
	for workflowName, plan := range plans {
		seen := map[string]bool{}
		eachState(compile.Machine(plan), func(name string, _ *asl.State) {
			if seen[name] || len(name) > asl.MaxNameLength {
				t.Errorf("%s: the name %s is repeated or too long", workflowName, name)
			}
			seen[name] = true
		})
	}
}

func TestTheLargestWorkflowsFitInADefinition(t *testing.T) {
	for name, step := range map[string]string{
		"actions":            `{id: ID, http: {url: "https://shop.example"}}`,
		"actions with edges": `{id: ID, http: {url: "https://shop.example"}, on_failure: {then: end}}`,
		"gates":              `{id: ID, gate: {prompt: Go on}}`,
	} {
		source := "steps:\n"
		for i := range limits.Steps {
			source += "  - " + strings.Replace(step, "ID", fmt.Sprintf("a_step_of_usual_length_%d", i), 1) + "\n"
		}
		plan := plansIn(t, fstest.MapFS{"large.yaml": {Data: []byte(source)}})[0]
		size := len(definitionOf(t, compile.Machine(plan)))
		if t.Logf("%d %s take %d bytes", limits.Steps, name, size); size > asl.MaxDefinitionBytes {
			t.Errorf("that is over the limit of %d", asl.MaxDefinitionBytes)
		}
	}
}

// everyPlan holds the examples and the golden workflows.
func everyPlan(t *testing.T) map[string]*workflow.Plan {
	plans := map[string]*workflow.Plan{}
	for folder, files := range map[string]fs.FS{"examples": examples.FS, "testdata": os.DirFS("testdata")} {
		for _, plan := range plansIn(t, files) {
			plans[folder+"/"+plan.Name] = plan
		}
	}
	return plans
}

func plansIn(t *testing.T, files fs.FS) []*workflow.Plan {
	t.Helper()
	result, err := parse.ProjectFS(files, "project", parse.Options{Actions: actions.All, Triggers: triggers.All, Nodes: []string{"custom"}})
	must(t, err)
	if result.Problems.HasErrors() || len(result.Plans) == 0 {
		t.Fatalf("%d plans, with the problems %+v", len(result.Plans), result.Problems)
	}
	return result.Plans
}

func definitionOf(t *testing.T, machine *asl.Machine) string {
	t.Helper()
	definition, err := asl.Marshal(machine)
	must(t, err)
	return string(definition)
}

func eachState(machine *asl.Machine, visit func(name string, state *asl.State)) {
	for name, state := range machine.States {
		visit(name, state)
		for _, branch := range state.Branches {
			eachState(branch, visit)
		}
		if state.ItemProcessor != nil {
			eachState(state.ItemProcessor, visit)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
