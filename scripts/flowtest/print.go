package flowtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// The styles of a terminal.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// printer builds text for people.
type printer struct {
	strings.Builder
	color bool
}

// paint also keeps the control characters in users' text from reaching the terminal.
func (p *printer) paint(style, text string) string {
	text = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
	if !p.color || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p *printer) line(parts ...string) {
	p.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

// Write prints the report for people.
func (r *Report) Write(w io.Writer, color bool) error {
	if len(r.Problems) > 0 {
		return r.Problems.Write(w, color)
	}
	p := &printer{color: color}
	for i, result := range r.Tests {
		if i == 0 || r.Tests[i-1].File != result.File {
			p.line(p.paint(bold, result.File))
		}
		if result.Passed {
			p.line("  ", p.paint(green, "ok  "), "  ", p.paint("", result.Name))
			continue
		}
		p.line("  ", p.paint(bold+";"+red, "FAIL"), "  ", p.paint("", result.Name))
		p.failure(result, "        ")
		p.line()
	}
	if r.Chaos != nil {
		p.chaos(r.Chaos)
	}
	switch {
	case len(r.Tests) == 0:
		p.line("no tests: they go in files named like checkout_test.yaml, beside the workflows")
	case r.Failed > 0:
		p.line("\n", p.paint(bold+";"+red, fmt.Sprintf("%d of %s failed", r.Failed, counted(len(r.Tests), "test"))))
	default:
		p.line("\n", p.paint(green, counted(r.Passed, "test")+" passed"))
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *printer) failure(result *Result, indent string) {
	const most = 20
	stage := ""
	if result.Replay > 0 {
		stage = fmt.Sprintf("replay %d: ", result.Replay)
	}
	for _, m := range result.Mismatches[:min(len(result.Mismatches), most)] {
		p.line(indent, p.paint(bold, fmt.Sprintf("%s:%d:%d:", result.File, m.Line, m.Column)), " ", p.paint("", stage+m.Subject))
		p.side(indent, red, "- want ", m.Want)
		p.side(indent, green, "+ got  ", m.Got)
	}
	if left := len(result.Mismatches) - most; left > 0 {
		p.line(indent, "and ", counted(left, "more difference"))
	}
	if len(result.Story) > 0 {
		p.line(indent, p.paint(faint, "what happened:"))
	}
	for _, line := range result.Story {
		p.line(indent, "  ", p.paint(faint, line))
	}
}

// side prints one side of a difference, and a long value over several lines.
func (p *printer) side(indent, style, label, value string) {
	const oneLine, mostLines, longest = 80, 40, 1000
	var spread bytes.Buffer
	if len(value) > oneLine && json.Indent(&spread, []byte(value), "", "  ") == nil {
		value = spread.String()
	}
	lines := strings.Split(value, "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "… and "+counted(len(lines)-mostLines, "more line"))
	}
	for _, line := range lines {
		if start := fmt.Sprintf("%.*s", longest, line); start != line {
			line = start + "…"
		}
		p.line(indent, "  ", p.paint(style, label+line))
		label = label[:1] + strings.Repeat(" ", len(label)-1)
	}
}
