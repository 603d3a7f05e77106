package report

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

// Heading names a run that is about to be followed.
func (r *Reporter) Heading(run *view.Run) {
	heading := line{bold.Text(run.Workflow), dim.Text("  run "), plain.Text(run.ID)}
	if executions := len(run.Executions); executions > 1 {
		heading = append(heading, dim.Textf("  execution %d, from %s", executions, run.Executions[executions-1].From))
	}
	r.Screen.Print(heading)
}

// Standing is one line on how a run's last execution stands.
func (r *Reporter) Standing(run *view.Run) {
	standing := append(line{looks[run.Status].mark(), bold.Text(run.Workflow + " ")}, looks[run.Status].style.Text(run.Status))
	if spent := took(lastExecution(run).StartedAt, run.EndedAt); spent != "" {
		standing = append(standing, dim.Text(" after "+spent))
	}
	r.Screen.Print(standing)
}

// Outcome tells how a run ended: its output, or what failed and how to replay it.
func (r *Reporter) Outcome(ctx context.Context, run *view.Run) {
	r.Screen.Print(nil)
	r.Standing(run)
	if run.Status == view.Succeeded {
		r.printValue("", run.Output)
		r.noteLetters(ctx, run)
		return
	}
	facts := r.failure(ctx, run)
	facts.add("Console", run.URL)
	r.printFields(facts)
	r.Advise(ctx, run)
}

func lastExecution(run *view.Run) (last view.Execution) {
	if len(run.Executions) > 0 {
		last = run.Executions[len(run.Executions)-1]
	}
	return last
}

func (r *Reporter) failure(ctx context.Context, run *view.Run) (facts fields) {
	last := lastExecution(run)
	facts.add("Cancelled by", string(last.CancelledBy))
	if run.Error == nil {
		return facts
	}
	facts.add("Step", string(run.Error.Step))
	facts.add("Cause", cause(run.Error))
	if run.Error.Step != "" {
		// The failure is worth telling even if its step cannot be read.
		if step, err := r.API.Step(ctx, run.ID, string(run.Error.Step)); err == nil {
			facts.add("Attempts", attempts(step.Attempts, last.Number))
			facts.add("Called run", string(step.CalledRun))
		}
	}
	facts.add("Handler run", string(last.HandlerRun))
	return facts
}

func attempts(all []view.Attempt, execution int) string {
	recent := 0
	for _, attempt := range all {
		if attempt.Execution == execution {
			recent++
		}
	}
	switch {
	case len(all) == 0:
		return ""
	case recent == len(all):
		return strconv.Itoa(recent)
	}
	return fmt.Sprintf("%d in this execution, %d in all", recent, len(all))
}

// noteLetters keeps a success from hiding the failures that it absorbed.
func (r *Reporter) noteLetters(ctx context.Context, run *view.Run) {
	if letters, err := r.API.DeadLetters(run.ID).First(ctx, 1); err == nil && len(letters) > 0 {
		r.Screen.Print(nil)
		r.Suggest("It left dead letters:", "dead-letters", "--run", run.ID)
	}
}

// Advise prints the command that replays a failed or cancelled run, with the flags that it needs.
func (r *Reporter) Advise(ctx context.Context, run *view.Run) {
	r.Screen.Print(nil)
	preview, err := r.API.Preview(ctx, run.ID, view.ReplayRequest{})
	switch {
	case run.Trigger.Kind == "call" && client.StatusOf(err) == http.StatusConflict:
		r.Suggest("Replay the run that called it:", "replay", string(run.Trigger.Run))
	case err == nil && r.AdviseOn(preview, "replay", run.ID):
		r.offerResend(ctx, run, preview)
	case run.Status == view.Skipped:
		r.Suggest("Its `concurrency` had no free place. To have it wait for one:", "replay", run.ID)
	case run.Error == nil:
		r.Suggest("Replay what is left of it:", "replay", run.ID)
	case run.Error.Category.Permanent():
		r.Suggest("Mend the cause, then replay it from the failed step:", "replay", run.ID)
		r.Screen.Print(dim.Linef("Add --definition latest for a changed workflow, or --edit or --input for changed data."))
	default:
		r.Suggest("Replay it from the failed step:", "replay", run.ID)
	}
}

// offerResend is for steps held in mode careful, which alone may be sent again without a resolve.
func (r *Reporter) offerResend(ctx context.Context, run *view.Run, held *view.Preview) {
	if len(held.Unresolved) == 0 {
		return
	}
	if allowed, err := r.API.Preview(ctx, run.ID, view.ReplayRequest{AllowRepeats: true}); err == nil && len(allowed.Unresolved) == 0 {
		r.Suggest("Or send it again under the same key. It may happen twice, unless the service honours keys:", "replay", run.ID, "--allow-repeats")
	}
}

// AdviseOn prints what a command must add for the replay to start, and reports whether it must.
func (r *Reporter) AdviseOn(preview *view.Preview, command ...string) bool {
	resolved := func(as string) []string {
		args := command[:len(command):len(command)]
		for _, path := range preview.Unresolved {
			args = append(args, "--resolve", path+"="+as)
		}
		return args
	}
	switch {
	case len(preview.Unresolved) > 0:
		r.Screen.Print(yellow.Linef("It is not known whether %s took effect. Find out at the service, then replay.", some(preview.Unresolved)))
		r.Suggest("If it did:", resolved("applied")...)
		r.Suggest("If it did not:", resolved("not-applied")...)
	case len(preview.Repeats) > 0:
		r.Suggest("A replay could make "+some(preview.Repeats)+" happen twice. If that is what you want:", append(resolved(""), "--allow-repeats")...)
	default:
		return false
	}
	return true
}

// printValue prints JSON indented under a label, and only the size of what is not at hand.
func (r *Reporter) printValue(label string, value json.RawMessage) {
	var text bytes.Buffer
	if ref, isRef := view.RefOf(value); isRef {
		fmt.Fprintf(&text, "(%s of JSON, which --json prints)", humanize.IBytes(uint64(ref.Bytes)))
	} else if json.Indent(&text, value, "", "  ") != nil || text.String() == "null" {
		return
	}
	var lines []line
	if label != "" {
		lines = append(lines, nil, bold.Linef("%s", label))
	}
	for row := range strings.SplitSeq(text.String(), "\n") {
		lines = append(lines, plain.Linef("  %s", row))
	}
	r.Screen.Print(lines...)
	if files := client.FilesIn(value); len(files) > 0 {
		first, which := files[0], "the file"
		if len(files) > 1 {
			which = fmt.Sprintf("the first of these %d files", len(files))
		}
		r.Screen.Print(nil)
		r.Suggest(fmt.Sprintf("Save %s (%s of %s):", which, humanize.IBytes(uint64(first.Bytes)), first.Type), "download", first.Route(), "--out", "FILE")
	}
}
