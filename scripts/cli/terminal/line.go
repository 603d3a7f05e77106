// Package terminal writes text for people: styled and redrawn in a terminal, plain in a pipe.
// All text passes through Clean, so no value from a run can send the terminal a command.
package terminal

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Style is an ANSI text attribute. The basic colours follow the user's theme, light or dark.
type Style string

// The styles in use.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Span is text in one style.
type Span struct {
	style Style
	text  string
	// ornament is left out of a pipe.
	ornament bool
}

// Text styles a text.
func (s Style) Text(text string) Span { return Span{style: s, text: Clean(text)} }

// Textf styles a formatted text.
func (s Style) Textf(format string, args ...any) Span { return s.Text(fmt.Sprintf(format, args...)) }

// Mark is a symbol before words that say the same, so a pipe goes without it.
func (s Style) Mark(symbol string) Span { return Span{style: s, text: symbol + " ", ornament: true} }

// Line is one line of output. An empty one is a blank line.
type Line []Span

// Linef is a line in one style.
func (s Style) Linef(format string, args ...any) Line { return Line{s.Textf(format, args...)} }

// Indent moves lines two columns to the right.
func Indent(lines ...Line) []Line {
	moved := make([]Line, len(lines))
	for i, line := range lines {
		moved[i] = append(Line{Plain.Text("  ")}, line...)
	}
	return moved
}

func (l Line) width(ornaments bool) (width int) {
	for _, span := range l {
		if ornaments || !span.ornament {
			width += uniseg.StringWidth(span.text)
		}
	}
	return width
}

// cut shortens a line to a width, and ends it with an ellipsis if it was longer.
func (l Line) cut(width int) (short Line) {
	if l.width(true) <= width {
		return l
	}
	left := width - 1
	for _, span := range l {
		for letters := uniseg.NewGraphemes(span.text); letters.Next(); {
			if left -= letters.Width(); left < 0 {
				from, _ := letters.Positions()
				span.text = span.text[:from] + "…"
				return append(short, span)
			}
		}
		short = append(short, span)
	}
	return short
}

// Clean makes a text safe for one line: breaks and tabs become spaces, and other control
// characters, those that reverse text among them, are written as escapes.
func Clean(text string) string {
	return escape(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' || r == '\t' {
			return ' '
		}
		return r
	}, text))
}

// CleanLines is Clean for a text that keeps its lines. Indented JSON keeps its meaning too, since
// the escapes are JSON's.
func CleanLines(text string) string { return escape(text) }

func escape(text string) string {
	unsafe := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	var clean strings.Builder
	clean.Grow(len(text))
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&clean, `\u%04x`, r)
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}
