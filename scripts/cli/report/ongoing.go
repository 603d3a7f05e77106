package report

import (
	"time"

	"github.com/dustin/go-humanize"

	"github.com/reprise/reprise/shared/view"
)

// ongoing is a line for each open step.
func (s *story) ongoing(last snapshot, now time.Time) (lines []line) {
	busy := look{spinner(now), cyan}
	for _, step := range last.steps {
		if isOpen(step) {
			lines = append(lines, s.row(busy, step.Path, s.doing(step, now)))
		}
	}
	if ahead := last.run.Ahead; ahead != nil {
		return []line{{plain.Text("  "), looks[view.Queued].mark(), dim.Textf("queued, behind %s", count(*ahead, "other queued run"))}}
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

func (s *story) items(loop view.Step) line {
	words := plain.Linef("%s of %s", humanize.Comma(int64(s.done[loop.Path])), count(loop.Counts.Total, "item"))
	if loop.Counts.Failed > 0 {
		words = append(words, red.Textf(", %s failed", humanize.Comma(int64(loop.Counts.Failed))))
	}
	return words
}

func (s *story) doing(step view.Step, now time.Time) line {
	switch {
	case isRepeat(step) && !step.WakeAt.IsZero():
		return dim.Linef("%s, the next in %s", tally(step), countdown(now, step.WakeAt))
	case isRepeat(step) && step.Counts != nil:
		return dim.Linef("round %d", step.Counts.Total)
	case step.Counts != nil:
		return append(bar(s.done[step.Path], step.Counts.Total), s.items(step)...)
	case !step.RetryAt.IsZero():
		return yellow.Linef("attempt %d in %s", len(step.Attempts)+1, countdown(now, step.RetryAt))
	case step.Approval != "":
		return dim.Linef("waits for a decision, %s left", countdown(now, step.WakeAt))
	case step.WaitingFor != nil:
		return yellow.Linef("%s", waitsFor(step))
	case !step.WakeAt.IsZero():
		return dim.Linef("waits, %s left", countdown(now, step.WakeAt))
	case len(step.Attempts) > 1:
		return dim.Linef("running, attempt %d", len(step.Attempts))
	case now.Sub(step.StartedAt.Time) >= time.Second && !step.StartedAt.IsZero():
		return dim.Linef("running for %s", length(now.Sub(step.StartedAt.Time).Truncate(time.Second)))
	}
	return dim.Linef("running")
}
