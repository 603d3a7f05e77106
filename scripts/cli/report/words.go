package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// previewPaths is where the API cuts each list of a preview.
const previewPaths = 1000

// look is how a status shows. Its symbol and its word tell it apart without colour.
type look struct {
	symbol string
	style  terminal.Style
}

func (l look) mark() terminal.Span { return l.style.Mark(l.symbol) }

var (
	retrying = look{"↻", yellow}
	looks    = map[string]look{
		view.Queued: {"○", yellow}, view.Running: {"●", cyan}, view.Waiting: {"◆", yellow}, view.Succeeded: {"✓", green}, view.Failed: {"✗", red},
		view.Cancelled: {"■", dim}, view.Skipped: {"-", dim}, view.Unknown: {"?", yellow}, view.Undone: {"←", dim},
	}
)

func status(name string) line { return line{looks[name].mark(), looks[name].style.Text(name)} }

func isOpen(step view.Step) bool { return step.Status == view.Running || step.Status == view.Waiting }

func isRepeat(step view.Step) bool { return step.Kind == string(workflow.Repeat) }

func isLog(step view.Step) bool {
	return step.Kind == string(workflow.Log) && step.Status == view.Succeeded
}

// length keeps the digits that matter: 12ms, 3.1s, 4m5s, 2d3h.
func length(d time.Duration) string {
	unit := time.Millisecond
	switch {
	case d >= 24*time.Hour:
		unit = time.Hour
	case d >= time.Hour:
		unit = time.Minute
	case d >= 10*time.Second:
		unit = time.Second
	case d >= time.Second:
		unit = 100 * time.Millisecond
	}
	return workflow.FormatDuration(max(d.Round(unit), time.Millisecond))
}

// countdown is the whole seconds that are left.
func countdown(now time.Time, until view.Time) string {
	return length(max(until.Sub(now)+time.Second-1, time.Second).Truncate(time.Second))
}

func took(start, end view.Time) string {
	if start.IsZero() || end.IsZero() {
		return ""
	}
	return length(end.Sub(start.Time))
}

// moment is relative for a person, and exact for a script.
func (r *Reporter) moment(at view.Time) string {
	if r.Screen.Live() {
		return humanize.RelTime(at.Time, r.Clock.Now(), "ago", "from now")
	}
	return at.UTC().Format(time.RFC3339)
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func cause(err *view.Error) string {
	switch {
	case err == nil:
		return ""
	case err.InDoubt:
		return fmt.Sprintf("%s (in doubt): %s", err.Category, err.Message)
	}
	return fmt.Sprintf("%s: %s", err.Category, err.Message)
}

var itemIndex = regexp.MustCompile(`\[\d+\]`)

// some lists paths, and folds those of a step that many foreach items have: notify[*].send (396).
func some(paths []string) string {
	const named = 5
	alike := map[string]int{}
	for _, path := range paths {
		alike[itemIndex.ReplaceAllString(path, "[*]")]++
	}
	var words []string
	for _, path := range paths {
		switch pattern := itemIndex.ReplaceAllString(path, "[*]"); {
		case alike[pattern] > named:
			words, alike[pattern] = append(words, fmt.Sprintf("%s (%d)", pattern, alike[pattern])), 0
		case alike[pattern] > 0:
			words = append(words, path)
		}
	}
	if len(paths) >= previewPaths {
		words = append(words, "and perhaps more")
	}
	return strings.Join(words, ", ")
}

func tally(loop view.Step) string {
	counts := loop.Counts
	if isRepeat(loop) {
		return count(counts.Total, "round")
	}
	text := fmt.Sprintf("%s of %s succeeded", humanize.Comma(int64(counts.Succeeded)), count(counts.Total, "item"))
	if counts.Failed > 0 {
		text += ", " + humanize.Comma(int64(counts.Failed)) + " failed"
	}
	if counts.Cancelled > 0 {
		text += ", " + humanize.Comma(int64(counts.Cancelled)) + " cancelled"
	}
	return text
}

// bar shows how much of a total is done.
func bar(done, total int) line {
	const width = 24
	full := min(width*done/max(total, 1), width)
	return line{cyan.Text(strings.Repeat("█", full)), dim.Text(strings.Repeat("░", width-full) + " ")}
}

func waitsFor(step view.Step) string {
	return "waits for " + step.WaitingFor.Kind + " " + step.WaitingFor.Name
}

// detail is what there is to say of a step besides its status and time.
func detail(step view.Step) string {
	var parts []string
	if step.Counts != nil {
		parts = append(parts, tally(step))
	}
	if step.CalledRun != "" {
		parts = append(parts, "run "+string(step.CalledRun))
	}
	if step.WaitingFor != nil && step.Approval == "" {
		parts = append(parts, waitsFor(step))
	}
	if step.Absorbed {
		parts = append(parts, "absorbed by on_failure")
	}
	// A step that holds others fails with their error, which their own line has told.
	if err := step.Error; err != nil && step.Status != view.Succeeded {
		if err.Step == "" || string(err.Step) == step.Path || step.CalledRun != "" {
			parts = append(parts, cause(err))
		} else {
			parts = append(parts, "because of "+string(err.Step))
		}
	}
	return strings.Join(parts, "; ")
}
