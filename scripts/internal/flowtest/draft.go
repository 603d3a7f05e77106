package flowtest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// draft is a test in the making.
type draft struct {
	*Recording
	project *Project
	reader  *reader
	file    string
	// headers is set if the mocks keep the responses' headers.
	headers bool
}

// Draft writes the recording as a test file of the given name, and runs it. What the recorded
// definition does not give again, such as a run's id in its output, is left out of the expectations.
func (p *Project) Draft(ctx context.Context, recording *Recording, file string) ([]byte, *Result, error) {
	plan := p.plan(recording.Run.Workflow)
	if plan == nil {
		return nil, nil, fmt.Errorf("%s has no valid workflow %s, which the run is of: name the project's folder, and mend what `reprise check` finds",
			p.Dir, recording.Run.Workflow)
	}
	d := &draft{Recording: recording, project: p, reader: &reader{plans: p.reach(plan)}, file: file}
	lean, err := d.rehearse(ctx)
	if err != nil {
		return nil, nil, err
	}
	d.headers = true
	outcomes, err := d.rehearse(ctx)
	if err != nil {
		return nil, nil, err
	}
	d.headers = summary(lean) != summary(outcomes)
	text, test, err := d.write(outcomes)
	if err != nil {
		return nil, nil, err
	}
	result, err := p.runTest(ctx, test)
	return text, result, err
}

// summary is all in a rehearsal that a test would look at.
func summary(outcomes []*outcome) string {
	var parts []any
	for _, o := range outcomes {
		if parts = append(parts, o.refused, len(o.sent)); o.run != nil {
			parts = append(parts, o.run.Status, o.run.Output, o.run.Error)
		}
	}
	return string(encode(parts))
}

func (d *draft) rehearse(ctx context.Context) ([]*outcome, error) {
	_, test, err := d.write(nil)
	if err != nil {
		return nil, err
	}
	y := d.project.open(ctx, test)
	defer y.box.Close()
	outcomes := make([]*outcome, len(test.stages))
	for i, s := range test.stages {
		if outcomes[i], err = y.stage(ctx, s); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// write gives the file and its test. Without the outcomes of a rehearsal it expects nothing.
func (d *draft) write(rehearsed []*outcome) ([]byte, *Test, error) {
	test := object{}.with("name", "run "+d.Run.ID).with("input", d.value(d.Run.Input))
	if trigger := d.trigger(); trigger != nil {
		test = test.with("trigger", trigger)
	}
	if mocks := d.mocks(); len(mocks) > 0 {
		test = test.with("mock", mocks)
	}
	if outage := d.outage(); outage != nil {
		test = test.with("outage", outage)
	}
	var replays []any
	for i, execution := range d.Run.Executions {
		var stage object
		if i > 0 {
			stage = d.replay(i, rehearsed)
		}
		if execution.Status == view.Cancelled {
			stage = stage.with("cancel_after", workflow.FormatDuration(max(execution.EndedAt.Sub(execution.StartedAt.Time), time.Millisecond)))
		}
		if rehearsed != nil {
			stage = stage.with("expect", d.expect(i, rehearsed[i]))
		}
		if i == 0 {
			test = append(test, stage...)
		} else {
			replays = append(replays, stage)
		}
	}
	if len(replays) > 0 {
		test = test.with("replay", replays)
	}
	body := toYAML(object{}.with("workflow", d.Run.Workflow).with("tests", []any{test}))
	text := fmt.Appendf(nil, "# Recorded from a run of %s. Read it before you commit it: it holds that run's data.\n%s",
		d.Run.StartedAt.UTC().Format(time.DateOnly), body)
	document := yamldoc.NewDocument(d.file, text)
	tests := d.project.read(document, d.Files())
	if problems := document.Problems(); len(problems) > 0 {
		return nil, nil, fmt.Errorf("run %s does not make a test: %s", d.Run.ID, problems[0].Message)
	}
	return text, tests[0], nil
}

// planned finds a recorded step in today's workflows, or returns nil.
func (d *draft) planned(step recorded) *workflow.Step {
	t, err := d.reader.resolve(strings.Split(step.name, "/"))
	if err != nil || string(t.step.Kind) != step.Kind {
		return nil
	}
	return t.step
}

// grain is how finely times are kept. They decide where a cancel finds the run.
func (d *draft) grain() time.Duration {
	if slices.ContainsFunc(d.Run.Executions, func(e view.Execution) bool { return e.Status == view.Cancelled }) {
		return time.Millisecond
	}
	return time.Second
}

// executionAt is the position of the execution that was going at a time. Called runs number theirs apart.
func (d *draft) executionAt(at view.Time) int {
	if later := slices.IndexFunc(d.Run.Executions, func(e view.Execution) bool { return e.StartedAt.After(at.Time) }); later >= 0 {
		return max(later-1, 0)
	}
	return len(d.Run.Executions) - 1
}

// held reports whether an attempt's execution ended on an unknown outcome.
func (d *draft) held(attempt view.Attempt) bool {
	err := d.Run.Executions[d.executionAt(attempt.StartedAt)].Error
	return err != nil && err.Category == failure.UnknownOutcome
}

// heldAtOnce reports whether the action holds this doubt, with no check that might settle it.
func heldAtOnce(action *workflow.Action, doubt *view.Error) bool {
	cause := &failure.Error{Category: doubt.Category, InDoubt: true}
	if doubt.Status != nil {
		cause.Status = *doubt.Status
	}
	return action.Idempotency.Check == nil && action.HoldsDoubt(cause)
}

// replay works out a replay's request from what it led to, since the request is not on record.
func (d *draft) replay(execution int, rehearsed []*outcome) object {
	var request, resolve object
	if from := d.Run.Executions[execution].From; from != ledger.FromFailure {
		request = request.with("from", from)
	}
	for _, step := range d.steps {
		planned := d.planned(step)
		if planned == nil || planned.Action == nil {
			continue
		}
		for i, attempt := range step.Attempts {
			if attempt.Error == nil || !attempt.Error.InDoubt || d.executionAt(attempt.StartedAt) >= execution {
				continue
			}
			if i+1 < len(step.Attempts) {
				if d.executionAt(step.Attempts[i+1].StartedAt) == execution && (heldAtOnce(planned.Action, attempt.Error) || d.held(attempt)) {
					resolve = resolve.with(step.name, object{}.with("applied", false))
				}
			} else if step.Status == view.Succeeded && d.executionAt(step.EndedAt) == execution {
				resolve = resolve.with(step.name, object{}.with("applied", true).with("output", d.value(step.Output)))
			}
		}
	}
	if len(resolve) > 0 {
		request = request.with("resolve", resolve)
	}
	if rehearsed == nil || rehearsed[execution].preview != nil && len(rehearsed[execution].preview.Repeats) > 0 {
		request = request.with("allow_repeats", true)
	}
	return request
}

func (d *draft) expect(position int, rehearsed *outcome) object {
	execution := d.Run.Executions[position]
	// If the workflow has changed, a difference is news, and must show.
	lenient := execution.Version == d.reader.plans[0].Version() && rehearsed.run != nil && rehearsed.run.Status == execution.Status
	expect := object{}.with("status", execution.Status)
	if err := execution.Error; err != nil && execution.Status == view.Failed {
		cause := object{}.with("step", treeOf(err.Step))
		// Which of several items fails first is a matter of chance.
		if lenient && rehearsed.run.Error.Step != err.Step && general(string(rehearsed.run.Error.Step)) == general(string(err.Step)) {
			cause = nil
		}
		expect = expect.with("error", cause.with("category", string(err.Category)))
	}
	if position < len(d.Run.Executions)-1 {
		return expect
	}
	if output := d.expected(d.Run.Output); execution.Status == view.Succeeded && lenient {
		expect = expect.with("output", loosened(output, treeOf(rehearsed.run.Output)))
	} else if execution.Status == view.Succeeded {
		expect = expect.with("output", output)
	}
	counts, again := attemptsByStep(d.steps), attemptsByStep(rehearsed.steps)
	var attempts object
	for _, step := range d.steps {
		if name := general(step.name); counts[name] > 0 && d.planned(step) != nil && (!lenient || counts[name] == again[name]) {
			attempts, counts[name] = attempts.with(name, counts[name]), 0
		}
	}
	if len(attempts) > 0 {
		expect = expect.with("attempts", attempts)
	}
	return expect
}

func attemptsByStep(steps []recorded) map[string]int {
	counts := map[string]int{}
	for _, step := range steps {
		counts[general(step.name)] += len(step.Attempts)
	}
	return counts
}

// loosened is the recorded value, with $any for each scalar or file that differs from run to run.
func loosened(recorded, again any) any {
	switch recorded := recorded.(type) {
	case map[string]any:
		sum, _ := recorded[sha256Key].(string)
		if file, isFile := client.FileOf(again); isFile && sum != "" && !value.Named(file.Name, sum) {
			return map[string]any{anyKey: true}
		}
		other, _ := again.(map[string]any)
		fields := maps.Clone(recorded)
		for key, inner := range recorded {
			fields[key] = loosened(inner, other[key])
		}
		return fields
	case []any:
		other, _ := again.([]any)
		items := slices.Clone(recorded)
		for i := range min(len(items), len(other)) {
			items[i] = loosened(items[i], other[i])
		}
		return items
	}
	if recorded != nil && again != nil && !sameScalar(recorded, again) {
		return map[string]any{anyKey: true}
	}
	return recorded
}
