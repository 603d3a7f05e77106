package yamldoc

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Problem is one finding, at its place in a file.
type Problem struct {
	File string `json:"file"`
	// Line and Column count from 1, columns in characters. Both are 0 for a finding about a folder.
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	// Warning is set if the file can be used all the same.
	Warning bool `json:"warning"`
	// Source is the text of Line.
	Source string `json:"-"`
}

// String gives `file:line:column: message`.
func (p Problem) String() string { return p.heading(false) }

// Problems are findings, in the order of their files and lines.
type Problems []Problem

// HasErrors reports whether any finding is more than a warning.
func (ps Problems) HasErrors() bool {
	return slices.ContainsFunc(ps, func(p Problem) bool { return !p.Warning })
}

// In keeps the findings of one file.
func (ps Problems) In(file string) Problems {
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return p.File != file })
}

// Write prints each finding, then its source line with a caret under the place.
func (ps Problems) Write(w io.Writer, color bool) error {
	var text strings.Builder
	for _, p := range ps {
		text.WriteString(p.heading(color) + "\n")
		if strings.TrimSpace(p.Source) == "" {
			continue
		}
		line, indent := p.excerpt()
		number := fmt.Sprintf("%5d", p.Line)
		fmt.Fprintf(&text, "%s %s\n", paint(color, faint, number+" |"), line)
		fmt.Fprintf(&text, "%s %s%s\n", paint(color, faint, strings.Repeat(" ", len(number))+" |"),
			strings.Repeat(" ", indent), paint(color, p.tint(), "^"))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
)

func paint(color bool, style, text string) string {
	if !color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p Problem) tint() string {
	if p.Warning {
		return yellow
	}
	return red
}

func (p Problem) heading(color bool) string {
	place := p.File + ":"
	if p.Line > 0 {
		place += fmt.Sprintf("%d:%d:", p.Line, p.Column)
	}
	heading := paint(color, bold, printable(place)) + " "
	if p.Warning {
		heading += paint(color, yellow, "warning:") + " "
	}
	return heading + printable(p.Message)
}

// excerpt gives the part of the source line around the column, and the cells before the caret.
func (p Problem) excerpt() (string, int) {
	const reach = 100
	line := []rune(p.Source)
	at := min(max(p.Column-1, 0), len(line))
	before, after := string(line[:at]), string(line[at:])
	if at > reach {
		before = "…" + string(line[at-reach:at])
	}
	if len(line)-at > reach {
		after = string(line[at:at+reach]) + "…"
	}
	return printable(before + after), uniseg.StringWidth(printable(before))
}

// printable keeps a file's control characters from reaching the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}
