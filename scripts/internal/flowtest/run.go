package flowtest

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/scripts/internal/cost"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// Report is what came of a project's tests.
type Report struct {
	Passed int       `json:"passed"`
	Failed int       `json:"failed"`
	Tests  []*Result `json:"tests"`
	// Problems are set, and no test has run, if the project or a test file is invalid.
	Problems yamldoc.Problems `json:"problems"`
	// Chaos is null unless it was asked for.
	Chaos *Chaos `json:"chaos"`
}

// OK reports whether nothing failed.
func (r *Report) OK() bool { return r.Failed == 0 && len(r.Problems) == 0 }

// Result is what came of one test.
type Result struct {
	Workflow string `json:"workflow"`
	Name     string `json:"name"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Passed   bool   `json:"passed"`
	// Replay counts from 1 to the replay that Mismatches are about; 0 is the run itself.
	Replay     int        `json:"replay"`
	Mismatches []Mismatch `json:"mismatches"`
	// Story tells a failed test's run in a few lines.
	Story []string `json:"story"`
	// Seconds is real time.
	Seconds float64 `json:"seconds"`
	// Cost is left out unless it was asked for.
	Cost *cost.Usage `json:"cost,omitempty"`

	taken map[edgeID]bool
}

// Run runs the tests. The error is for one that could not be carried out.
func (p *Project) Run(ctx context.Context) (*Report, error) {
	report := &Report{Tests: []*Result{}, Problems: append(yamldoc.Problems{}, p.Problems...)}
	if len(p.Problems) > 0 {
		return report, nil
	}
	results, err := inParallel(ctx, p, p.Tests, p.runTest)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if report.Tests = append(report.Tests, result); result.Passed {
			report.Passed++
		} else {
			report.Failed++
		}
	}
	return report, nil
}

// inParallel keeps the order of its inputs. Sandboxes share nothing but the project's Go nodes,
// which may count on having one test at a time.
func inParallel[In, Out any](ctx context.Context, p *Project, inputs []In, do func(context.Context, In) (Out, error)) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	group, ctx := errgroup.WithContext(ctx)
	if group.SetLimit(1); len(p.nodes.Names()) == 0 {
		group.SetLimit(runtime.GOMAXPROCS(0))
	}
	for i, input := range inputs {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				outputs[i], err = do(ctx, input)
			}
			return err
		})
	}
	return outputs, group.Wait()
}

func (p *Project) runTest(ctx context.Context, test *Test) (*Result, error) {
	began := time.Now()
	result := &Result{
		Workflow: test.Workflow, Name: test.Name, File: test.File, Line: test.Line, Passed: true,
		Mismatches: []Mismatch{}, Story: []string{}, taken: map[edgeID]bool{},
	}
	y := p.open(ctx, test)
	defer y.box.Close()
	for i, s := range test.stages {
		o, err := y.stage(ctx, s)
		if err != nil {
			return nil, test.broke(err)
		}
		o.markEdges(result.taken)
		// A replay of a run that went otherwise than expected would only add noise.
		if found := s.judge(o); len(found) > 0 {
			result.Passed, result.Replay, result.Mismatches, result.Story = false, i, found, o.story()
			break
		}
	}
	result.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	var err error
	if p.Cost {
		result.Cost, err = y.bill(ctx)
	}
	return result, err
}

func (t *Test) broke(err error) error {
	return fmt.Errorf("%s:%d: the test %q could not run: %w", t.File, t.Line, t.Name, err)
}

// story gives a line for each step, or in a long run for those that went wrong, and one for the run.
func (o *outcome) story() []string {
	const most = 20
	lines := []string{}
	if o.run == nil {
		return lines
	}
	steps := o.steps
	if len(steps) > most {
		steps = slices.DeleteFunc(slices.Clone(steps), func(step recorded) bool { return step.Status == view.Succeeded || step.Status == view.Skipped })
		steps = steps[:min(len(steps), most)]
	}
	for _, step := range steps {
		line := step.name + " " + step.Status
		if attempts := attemptsOf(step.Step); attempts != view.Succeeded && attempts != "" {
			line += " (" + attempts + ")"
		}
		if slices.ContainsFunc(o.sent, func(s sent) bool { return s.name == step.name && !s.mocked && !s.request.Check }) {
			line += ", with no mock"
		} else if step.Approval != "" {
			line += ", with no decision"
		}
		lines = append(lines, line)
	}
	if left := len(o.steps) - len(steps); left > 0 {
		lines = append(lines, "and "+counted(left, "more step"))
	}
	ending := "the run " + o.run.Status
	if err := o.run.Error; err != nil {
		ending += " as " + string(err.Category) + ": " + err.Message
	} else if o.run.Status != view.Succeeded {
		ending = "the run is " + o.run.Status
	}
	return append(lines, ending)
}

func attemptsOf(step view.Step) string {
	words := make([]string, len(step.Attempts))
	for i, attempt := range step.Attempts {
		switch err := attempt.Error; {
		case err == nil:
			words[i] = view.Succeeded
		case err.Status != nil:
			words[i] = fmt.Sprint(*err.Status)
		default:
			words[i] = string(err.Category)
		}
	}
	return strings.Join(words, ", ")
}
