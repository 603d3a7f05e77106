package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/view"
)

func text(value string) line { return line{plain.Text(value)} }

func table[T any](r *Reporter, items []T, row func(T) []line, headings ...string) []line {
	rows := [][]line{nil}
	for _, heading := range headings {
		rows[0] = append(rows[0], line{dim.Text(heading)})
	}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return r.Screen.Columns(rows...)
}

// section is a table within a longer report, left out if it is empty.
func section[T any](r *Reporter, items []T, row func(T) []line, headings ...string) {
	if len(items) > 0 {
		r.Screen.Print(nil)
		r.Screen.Print(r.Screen.Fit(terminal.Indent(table(r, items, row, headings...)...)...)...)
	}
}

// Runs prints a table of runs.
func (r *Reporter) Runs(runs []view.Run) {
	headings := []string{"RUN", "WORKFLOW", "STATUS", "STARTED", "TOOK", "FAILURE"}
	if slices.ContainsFunc(runs, func(run view.Run) bool { return len(run.Labels) > 0 }) {
		headings = append(headings, "LABELS")
	}
	r.Screen.Print(r.Screen.Fit(table(r, runs, func(run view.Run) []line {
		failure := ""
		if run.Error != nil {
			failure = strings.TrimPrefix(string(run.Error.Step)+": "+string(run.Error.Category), ": ")
		}
		spent := took(lastExecution(&run).StartedAt, run.EndedAt)
		cells := []line{text(run.ID), text(run.Workflow), status(run.Status), text(r.moment(run.StartedAt)), text(spent), text(failure), text(labels(run.Labels))}
		return cells[:len(headings)]
	}, headings...)...)...)
}

func labels(all map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		pairs = append(pairs, name+":"+all[name])
	}
	return strings.Join(pairs, " ")
}

// noStep stands for the step of a failure outside all steps.
const noStep = "(none)"

// Incidents prints each incident with its whole error, and the command that replays it.
func (r *Reporter) Incidents(incidents []view.Incident) {
	for i, incident := range incidents {
		step, where := []string{"--no-step"}, "outside its steps"
		if incident.Step != "" {
			step, where = []string{"--step", string(incident.Step)}, "at "+string(incident.Step)
		}
		var facts fields
		facts.add("Cause", cause(incident.Error))
		facts.add("First", r.moment(incident.FirstAt))
		facts.add("Last", r.moment(incident.LastAt)+", run "+incident.LastRun)
		facts.add("Replay", r.Command(slices.Concat([]string{"replay", "--workflow", incident.Workflow}, step, []string{"--category", string(incident.Category)})...))
		r.card(i, view.Failed, fmt.Sprintf("%s of %s failed %s: %s", count(incident.Runs, "run"), incident.Workflow, where, incident.Category), facts)
	}
}

// Workflows prints a table of workflows.
func (r *Reporter) Workflows(workflows []view.WorkflowSummary) {
	r.Screen.Print(r.Screen.Fit(table(r, workflows, func(w view.WorkflowSummary) []line {
		return []line{text(w.Name + map[bool]string{true: " (paused)"}[w.Paused]), text(w.Version), text(string(w.Description))}
	}, "WORKFLOW", "VERSION", "DESCRIPTION")...)...)
}

// Services prints a table of services.
func (r *Reporter) Services(services []view.Service) {
	states := map[string]look{"up": looks[view.Succeeded], "down": looks[view.Failed], "paused": looks[view.Waiting]}
	r.Screen.Print(r.Screen.Fit(table(r, services, func(s view.Service) []line {
		since, state := "", states[s.State]
		if !s.Since.IsZero() {
			since = r.moment(s.Since)
		}
		return []line{text(s.Name), {state.mark(), state.style.Text(s.State)}, text(since), text(strconv.Itoa(s.Waiting)), text(cause(s.Error))}
	}, "SERVICE", "STATE", "SINCE", "PARKED", "ERROR")...)...)
}

// Approvals prints each approval with its whole prompt, which a table would cut.
func (r *Reporter) Approvals(approvals []view.Approval) {
	for i, approval := range approvals {
		var facts fields
		facts.add("Approval", approval.ID)
		facts.add("Run", approval.Run+" of "+approval.Workflow+", at "+approval.Step)
		facts.add("Approvers", strings.Join(approval.Approvers, ", "))
		facts.add("Expires", r.moment(approval.ExpiresAt))
		r.card(i, view.Waiting, approval.Prompt, facts)
	}
}

// DeadLetters prints each letter with its whole reason.
func (r *Reporter) DeadLetters(letters []view.DeadLetter) {
	for i, letter := range letters {
		var facts fields
		facts.add("Letter", letter.ID)
		facts.add("Run", strings.TrimSuffix(letter.Run+" of "+letter.Workflow+", at "+string(letter.Step), ", at "))
		if letter.Error != nil && !strings.Contains(letter.Reason, letter.Error.Message) {
			facts.add("Cause", cause(letter.Error))
		}
		if _, isRef := view.RefOf(letter.Data); isRef || len(letter.Data) > 200 {
			facts.add("Data", "(--json prints it)")
		} else if string(letter.Data) != "null" {
			facts.add("Data", string(letter.Data))
		}
		facts.add("Labels", labels(letter.Labels))
		facts.add("Filed", r.moment(letter.CreatedAt))
		r.card(i, view.Failed, letter.Reason, facts)
	}
}

func (r *Reporter) card(index int, status, title string, facts fields) {
	if index > 0 {
		r.Screen.Print(nil)
	}
	r.Screen.Print(line{looks[status].mark(), bold.Text(title)})
	r.printFields(facts)
}
