package terminal

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/mattn/go-colorable"
)

// Screen is an output whose last lines can be redrawn. It is not safe for concurrent use.
type Screen struct {
	out io.Writer
	// file is set if the output is a terminal that can move its cursor.
	file  *os.File
	color bool
	// drawn counts the lines that the next write replaces.
	drawn int
	err   error
}

// New looks at what the output is, and at NO_COLOR.
func New(out io.Writer) *Screen {
	file, isFile := out.(*os.File)
	if !isFile || !term.IsTerminal(file.Fd()) || os.Getenv("TERM") == "dumb" {
		return &Screen{out: out}
	}
	colorable.EnableColorsStdout(nil) // Windows' older console heeds escapes only when asked to.
	return &Screen{out: out, file: file, color: os.Getenv("NO_COLOR") == ""}
}

// Live reports whether Draw shows anything.
func (s *Screen) Live() bool { return s.file != nil }

// Color reports whether styles are shown.
func (s *Screen) Color() bool { return s.color }

// Err is the first error of any write.
func (s *Screen) Err() error { return s.err }

// Print writes lines for good, in place of any that were drawn.
func (s *Screen) Print(lines ...Line) {
	var text strings.Builder
	if s.drawn > 0 {
		text.WriteString(strings.Repeat("\x1b[A", s.drawn) + "\r\x1b[J")
		s.drawn = 0
	}
	for _, line := range lines {
		s.render(&text, line)
	}
	if text.Len() > 0 {
		_, err := io.WriteString(s.out, text.String())
		s.err = cmp.Or(s.err, err)
	}
}

// Draw shows lines until the next write, and only in a terminal. They are cut to fit it, since
// a line that wraps or scrolls away could not be taken back.
func (s *Screen) Draw(lines ...Line) {
	if !s.Live() {
		return
	}
	width, height := s.size()
	if most := max(height-2, 1); len(lines) > most {
		lines = append(lines[:most-1:most-1], Dim.Linef("  and %d more", len(lines)-most+1))
	}
	s.Print(cutAll(lines, width-1)...)
	s.drawn = len(lines)
}

// Fit cuts lines to a terminal's width. A pipe gets them whole.
func (s *Screen) Fit(lines ...Line) []Line {
	if !s.Live() {
		return lines
	}
	width, _ := s.size()
	return cutAll(lines, width)
}

// Holds reports whether a line fits the terminal's width. A pipe holds any.
func (s *Screen) Holds(line Line) bool {
	if !s.Live() {
		return true
	}
	width, _ := s.size()
	return line.width(true) <= width
}

// Wrap breaks a text between words into at most so many indented lines that the terminal holds.
func (s *Screen) Wrap(text Span, indent, most int) []Line {
	margin := Plain.Text(strings.Repeat(" ", indent))
	lines := []Line{{margin}}
	for word := range strings.FieldsSeq(text.text) {
		last := &lines[len(lines)-1]
		switch longer := append(slices.Clip(*last), text.style.Text(" "+word)); {
		case len(*last) == 1:
			*last = append(*last, text.style.Text(word))
		case s.Holds(longer):
			*last = longer
		case len(lines) == most:
			*last = longer
			return s.Fit(lines...)
		default:
			lines = append(lines, Line{margin, text.style.Text(word)})
		}
	}
	return s.Fit(lines...)
}

// Columns lines up the cells of rows.
func (s *Screen) Columns(rows ...[]Line) []Line {
	widths := map[int]int{}
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], cell.width(s.Live()))
		}
	}
	lines := make([]Line, len(rows))
	for i, row := range rows {
		gap := 0
		for column, cell := range row {
			width := cell.width(s.Live())
			if width > 0 {
				lines[i], gap = append(append(lines[i], Plain.Text(strings.Repeat(" ", gap))), cell...), 0
			}
			gap += widths[column] - width + 2
		}
	}
	return lines
}

func (s *Screen) size() (width, height int) {
	width, height, _ = term.GetSize(s.file.Fd()) // A terminal that does not say gets the classic size.
	return cmp.Or(max(width, 0), 80), cmp.Or(max(height, 0), 24)
}

func cutAll(lines []Line, width int) []Line {
	short := make([]Line, len(lines))
	for i, line := range lines {
		short[i] = line.cut(width)
	}
	return short
}

func (s *Screen) render(text *strings.Builder, line Line) {
	for _, span := range line {
		switch {
		case span.ornament && !s.Live():
		case s.color && span.style != Plain:
			text.WriteString("\x1b[" + string(span.style) + "m" + span.text + "\x1b[0m")
		default:
			text.WriteString(span.text)
		}
	}
	text.WriteByte('\n')
}
