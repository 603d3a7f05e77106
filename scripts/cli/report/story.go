package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// story turns snapshots of one execution into lines, and tells each thing once.
type story struct {
	*Reporter
	// since is the execution's start. Whatever ended before it belongs to an earlier one.
	since time.Time
	told  map[string]bool
	news  []event
	// width is that of the longest path so far.
	width int
}

type event struct {
	at    time.Time
	lines []line
}

func newStory(r *Reporter, run *view.Run) *story {
	s := &story{Reporter: r, told: map[string]bool{}, width: 8}
	if len(run.Executions) > 0 {
		s.since = run.Executions[len(run.Executions)-1].StartedAt.Time
	}
	return s
}

func (s *story) row(look look, path string, words ...line) line {
	return slices.Concat(line{plain.Text("  "), look.mark(), plain.Textf("%-*s  ", s.width, path)}, slices.Concat(words...))
}

func (s *story) note(key string, at time.Time, lines ...line) {
	if !s.told[key] && !at.Before(s.since) {
		s.told[key], s.news = true, append(s.news, event{at, s.Screen.Fit(lines...)})
	}
}

// tell prints what has happened since the last snapshot, in the order of time.
func (s *story) tell(now snapshot) {
	for _, step := range now.steps {
		s.width = max(s.width, len(step.Path))
	}
	for _, step := range now.steps {
		s.noteRetries(step)
		if isOpen(step) {
			s.noteProgress(step)
		} else {
			s.noteEnd(step)
		}
	}
	for _, gate := range now.gates {
		s.noteGate(gate)
	}
	slices.SortStableFunc(s.news, func(a, b event) int { return a.at.Compare(b.at) })
	for _, event := range s.news {
		s.Screen.Print(event.lines...)
	}
	s.news = nil
}

// noteRetries leaves the last attempt to the line of the step's end.
func (s *story) noteRetries(step view.Step) {
	for i, attempt := range step.Attempts {
		if attempt.Error == nil || i == len(step.Attempts)-1 && step.RetryAt.IsZero() {
			continue
		}
		words := line{yellow.Textf("attempt %d failed", attempt.Number), dim.Text("  " + cause(attempt.Error))}
		if i == len(step.Attempts)-1 && !s.Screen.Live() {
			words = append(words, plain.Text("; retry in "+took(attempt.EndedAt, step.RetryAt)))
		}
		s.note(fmt.Sprint(step.Path, " attempt ", attempt.Number), attempt.EndedAt.Time, s.row(retrying, step.Path, words))
	}
}

// noteProgress gives a pipe what a terminal has in its redrawn lines.
func (s *story) noteProgress(step view.Step) {
	switch counts := step.Counts; {
	case s.Screen.Live():
	case counts != nil && counts.Total > 0:
		tenths := 10 * (counts.Succeeded + counts.Failed) / counts.Total
		s.note(fmt.Sprint(step.Path, " tenths ", tenths), s.afterAll(), s.row(looks[view.Running], step.Path, plain.Linef("running  %s", tally(counts))))
	case step.Kind == string(workflow.Wait) && !step.WakeAt.IsZero():
		s.note(step.Path+" waits", step.StartedAt.Time, s.row(looks[view.Waiting], step.Path, plain.Linef("waits until %s", s.moment(step.WakeAt))))
	}
}

// afterAll is a time that sorts last, whatever the server's clock says.
func (s *story) afterAll() time.Time { return s.since.AddDate(100, 0, 0) }

func (s *story) noteEnd(step view.Step) {
	// A step that was undone had succeeded, and the step that undid it has a line of its own.
	if step.Status == view.Undone {
		step.Status = view.Succeeded
	}
	look := looks[step.Status]
	words := line{look.style.Text(step.Status)}
	if len(step.Attempts) > 1 && !step.Attempts[len(step.Attempts)-1].StartedAt.Before(s.since) {
		words = append(words, plain.Textf(" on attempt %d", len(step.Attempts)))
	}
	if spent := took(step.StartedAt, step.EndedAt); spent != "" && step.Status == view.Succeeded {
		words = append(words, dim.Text(" in "+spent))
	}
	if more := detail(step); more != "" {
		words = append(words, dim.Text("  "+more))
	}
	s.note(step.Path+" ended", step.EndedAt.Time, s.row(look, step.Path, words))
}

// noteGate does not cut its lines: a person must read the prompt, and paste the command.
func (s *story) noteGate(gate view.Approval) {
	if key := gate.ID + " opened"; !s.told[key] {
		s.told[key], s.news = true, append(s.news, event{s.afterAll(), []line{
			s.row(looks[view.Waiting], gate.Step, line{yellow.Text("asks"), plain.Text("  " + gate.Prompt)}),
			cyan.Linef("      %s", s.Command("approve", gate.ID)),
			cyan.Linef("      %s", s.Command("reject", gate.ID)),
		}})
	}
}

// ongoing is a line for each open step.
func (s *story) ongoing(last snapshot, now time.Time) (lines []line) {
	busy := look{spinner(now), cyan}
	for _, step := range last.steps {
		if isOpen(step) {
			lines = append(lines, s.row(busy, step.Path, doing(step, now)))
		}
	}
	if len(lines) == 0 {
		return []line{{plain.Text("  "), busy.mark()}}
	}
	return lines
}

func spinner(now time.Time) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[now.UnixMilli()/frameTime.Milliseconds()%int64(len(frames))])
}

func doing(step view.Step, now time.Time) line {
	switch counts := step.Counts; {
	case counts != nil:
		done := counts.Succeeded + counts.Failed
		words := append(bar(done, counts.Total), plain.Textf("%s of %s", humanize.Comma(int64(done)), count(counts.Total, "item")))
		if counts.Failed > 0 {
			words = append(words, red.Textf(", %s failed", humanize.Comma(int64(counts.Failed))))
		}
		return words
	case !step.RetryAt.IsZero():
		return yellow.Linef("attempt %d in %s", len(step.Attempts)+1, countdown(now, step.RetryAt))
	case step.Approval != "":
		return dim.Linef("waits for a decision, %s left", countdown(now, step.WakeAt))
	case !step.WakeAt.IsZero():
		return dim.Linef("waits, %s left", countdown(now, step.WakeAt))
	case len(step.Attempts) > 1:
		return dim.Linef("running, attempt %d", len(step.Attempts))
	case now.Sub(step.StartedAt.Time) >= time.Second && !step.StartedAt.IsZero():
		return dim.Linef("running for %s", length(now.Sub(step.StartedAt.Time).Truncate(time.Second)))
	}
	return dim.Linef("running")
}
