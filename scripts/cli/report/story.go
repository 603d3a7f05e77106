package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	// done holds the most items that each foreach has been seen to end, so that no bar goes back.
	done map[string]int
}

type event struct {
	at    time.Time
	lines []line
}

func newStory(r *Reporter, run *view.Run) *story {
	s := &story{Reporter: r, told: map[string]bool{}, done: map[string]int{}, width: 8}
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
		s.told[key], s.news = true, append(s.news, event{at, lines})
	}
}

// tell prints what has happened since the last snapshot, in the order of time.
func (s *story) tell(now snapshot) {
	for _, step := range now.steps {
		s.width, s.done[step.Path] = max(s.width, len(step.Path)), max(s.done[step.Path], now.done[step.Path])
	}
	for _, step := range now.steps {
		s.noteRetries(step)
		switch {
		case isOpen(step):
			s.noteProgress(step)
		case isLog(step):
			s.noteLog(step, now.log)
		default:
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
		words := yellow.Linef("attempt %d failed", attempt.Number)
		if i == len(step.Attempts)-1 && !s.Screen.Live() {
			words = append(words, plain.Text(", retry in "+took(attempt.EndedAt, step.RetryAt)))
		}
		s.note(fmt.Sprint(step.Path, " attempt ", attempt.Number), attempt.EndedAt.Time,
			s.explained(s.row(retrying, step.Path, words), s.unlessRepeated(step, i, cause(attempt.Error)))...)
	}
}

// noteProgress gives a pipe what a terminal has in its redrawn lines.
func (s *story) noteProgress(step view.Step) {
	switch counts := step.Counts; {
	case s.Screen.Live():
	case counts != nil && counts.Total > 0:
		tenths := 10 * s.done[step.Path] / counts.Total
		s.note(fmt.Sprint(step.Path, " tenths ", tenths), s.afterAll(), s.row(looks[view.Running], step.Path, text("running  "), s.items(step)))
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
	if len(step.Attempts) > 1 && step.Status != view.Cancelled && !step.Attempts[len(step.Attempts)-1].StartedAt.Before(s.since) {
		words = append(words, plain.Textf(" on attempt %d", len(step.Attempts)))
	}
	if spent := took(step.StartedAt, step.EndedAt); spent != "" && step.Status == view.Succeeded {
		words = append(words, dim.Text(" in "+spent))
	}
	s.note(step.Path+" ended", step.EndedAt.Time, s.explained(s.row(look, step.Path, words), s.unlessRepeated(step, len(step.Attempts)-1, detail(step)))...)
}

func (s *story) noteLog(step view.Step, log []view.LogLine) {
	for _, entry := range log {
		if string(entry.Step) == step.Path {
			s.note(step.Path+" logged", entry.Time.Time, s.row(looks[view.Succeeded], step.Path, text(entry.Message)))
		}
	}
}

// unlessRepeated shortens the cause within a text if the attempt before has just told the same.
func (s *story) unlessRepeated(step view.Step, attempt int, about string) string {
	if attempt < 1 || step.Attempts[attempt-1].Error == nil || step.Attempts[attempt-1].EndedAt.Before(s.since) {
		return about
	}
	return strings.Replace(about, cause(step.Attempts[attempt-1].Error), "the same cause", 1)
}

// explained adds a remark to a line, or under it if a terminal is too narrow for both.
func (s *story) explained(head line, remark string) []line {
	if remark == "" {
		return []line{head}
	}
	if joined := append(slices.Clip(head), dim.Text("  "+remark)); s.Screen.Holds(joined) {
		return []line{joined}
	}
	return append([]line{head}, s.Screen.Wrap(dim.Text(remark), s.width+6, 3)...)
}

func (s *story) noteGate(gate view.Approval) {
	s.note(gate.ID+" opened", s.afterAll(),
		s.row(looks[view.Waiting], gate.Step, line{yellow.Text("asks"), plain.Text("  " + gate.Prompt)}),
		cyan.Linef("      %s", s.Command("approve", gate.ID)),
		cyan.Linef("      %s", s.Command("reject", gate.ID)),
	)
}
