package report

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/view"
)

// Run prints a run with the given steps, and what can be done about it.
func (r *Reporter) Run(ctx context.Context, run *view.Run, steps []view.Step) error {
	r.Standing(run)
	var facts fields
	facts.add("Run", run.ID)
	facts.add("Started", r.moment(run.StartedAt))
	facts.add("Trigger", strings.TrimSuffix(run.Trigger.Kind+", from run "+string(run.Trigger.Run), ", from run "))
	facts.add("Labels", labels(run.Labels))
	facts.add("Version", run.Version)
	facts.add("Dismissed by", string(run.DismissedBy))
	facts = append(facts, r.failure(ctx, run)...)
	facts.add("Console", run.URL)
	r.printFields(facts)

	section(r, steps, func(step view.Step) []line {
		tries := ""
		if step.Status == view.Skipped {
			step.EndedAt = view.Time{}
		}
		if len(step.Attempts) > 0 {
			tries = strconv.Itoa(len(step.Attempts))
		}
		return []line{text(step.Path), status(step.Status), text(tries), text(took(step.StartedAt, step.EndedAt)), {dim.Text(detail(step))}}
	}, "STEP", "STATUS", "ATTEMPTS", "TOOK", "")
	if len(run.Executions) > 1 {
		section(r, run.Executions, func(e view.Execution) []line {
			return []line{text(strconv.Itoa(e.Number)), status(e.Status), text(e.From), text(r.moment(e.StartedAt)), text(string(e.By))}
		}, "EXECUTION", "STATUS", "FROM", "STARTED", "BY")
	}
	r.printValue("Input", run.Input)
	r.printValue("Output", run.Output)

	switch run.Status {
	case view.Succeeded:
		r.noteLetters(ctx, run)
		return nil
	case view.Failed, view.Cancelled:
		r.Advise(ctx, run)
		return nil
	}
	gates, err := r.Gates(ctx, run.ID)
	for _, gate := range gates {
		r.Screen.Print(nil)
		r.Suggest(gate.Step+" asks: "+gate.Prompt, "approve", gate.ID)
		r.Screen.Print(cyan.Linef("  %s", r.Command("reject", gate.ID)))
	}
	return err
}

// Step prints one step with its attempts and values.
func (r *Reporter) Step(step *view.Step) {
	r.Screen.Print(line{looks[step.Status].mark(), bold.Text(step.Path + " "), looks[step.Status].style.Text(step.Status)})
	var facts fields
	facts.add("Kind", step.Kind)
	facts.add("Took", took(step.StartedAt, step.EndedAt))
	facts.add("Key", string(step.Key))
	facts.add("Detail", detail(*step))
	r.printFields(facts)
	section(r, step.Attempts, func(a view.Attempt) []line {
		outcome := cmp.Or(cause(a.Error), view.Succeeded)
		if a.EndedAt.IsZero() {
			outcome = view.Running
		}
		return []line{text(strconv.Itoa(a.Number)), text(strconv.Itoa(a.Execution)), text(r.moment(a.StartedAt)), text(took(a.StartedAt, a.EndedAt)), text(outcome)}
	}, "ATTEMPT", "EXECUTION", "STARTED", "TOOK", "OUTCOME")
	r.printValue("Input", step.Input)
	r.printValue("Output", step.Output)
}

// Log prints a run's log.
func (r *Reporter) Log(entries []view.LogLine) {
	styles := map[string]terminal.Style{"warn": yellow, "error": red}
	rows := make([][]line, len(entries))
	for i, entry := range entries {
		rows[i] = []line{{dim.Text(entry.Time.UTC().Format(view.TimeLayout))}, {styles[entry.Level].Text(entry.Level)}, text(string(entry.Step)), text(entry.Message)}
	}
	r.Screen.Print(r.Screen.Columns(rows...)...)
}

// Preview prints what a replay would do.
func (r *Reporter) Preview(preview *view.Preview) {
	var facts fields
	facts.add("Reuse", cmp.Or(some(preview.Reuse), "nothing"))
	facts.add("Run", strings.TrimPrefix(some(preview.Run)+", then any step not yet reached", ", then "))
	facts.add("Repeats", cmp.Or(some(preview.Repeats), "nothing"))
	facts.add("Unresolved", some(preview.Unresolved))
	r.Screen.Print(bold.Linef("A preview: nothing has changed."))
	r.printFields(facts)
	r.warn(preview)
}

// Reuse prints what a replay that has begun keeps, and its warnings.
func (r *Reporter) Reuse(preview *view.Preview) {
	if len(preview.Reuse) > 0 {
		r.Screen.Print(line{plain.Text("  "), dim.Mark("="), dim.Text("reused, and not run again: " + some(preview.Reuse))})
	}
	r.warn(preview)
}

func (r *Reporter) warn(preview *view.Preview) {
	for _, warning := range preview.Warnings {
		r.Screen.Print(yellow.Linef("  warning: %s", warning))
	}
}
