package parse_test

import (
	"io"
	"slices"
	"testing"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// FuzzWorkflow holds that any file gives either a plan that can be stored, or errors with a place.
func FuzzWorkflow(f *testing.F) {
	for _, path := range slices.Concat(glob(f, "testdata/ok/*.yaml"), glob(f, "testdata/err/*.yaml")) {
		f.Add(contents(f, path))
	}
	f.Add("steps: [&a {id: a, set: !!str 1}, {<<: *a, id: b, on_failure: {then: end}}]")
	f.Add("input: {multipleOf: 1e999999999}\n" + trivial)
	f.Fuzz(func(t *testing.T, text string) {
		read(t, files{"reprise.yaml": text}.fs())
		result := read(t, files{"main.yaml": text}.fs())
		if result.Problems.HasErrors() == (len(result.Plans) == 1) {
			t.Fatalf("%d plans, and these problems:\n%s", len(result.Plans), headings(result.Problems))
		}
		if slices.ContainsFunc(result.Problems, func(p yamldoc.Problem) bool { return p.Line < 1 || p.Column < 1 }) {
			t.Errorf("a problem has no place:\n%s", headings(result.Problems))
		}
		if err := result.Problems.Write(io.Discard, true); err != nil {
			t.Error(err)
		}
		for _, plan := range result.Plans {
			if _, err := workflow.Decode(plan.Encoded()); err != nil {
				t.Errorf("the plan cannot be read back: %v", err)
			}
			for _, step := range plan.All() {
				if step.ID == "" || step.Kind == "" || step.Kind.IsAction() != (step.Action != nil) {
					t.Errorf("an incomplete step: %+v", step)
				}
			}
		}
	})
}
