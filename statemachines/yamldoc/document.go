// Package yamldoc reads a YAML file into values that know their places, and collects the problems
// found at those places. Workflows, the platform's settings and tests are all read through it.
package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/shared/limits"
)

// maxProblems bounds the report on one file, and with it the work spent on one that is no workflow.
const maxProblems = 1000

// Document is one YAML file, read into values with positions, and the problems found in it.
type Document struct {
	// File is the name that problems carry.
	File string
	// Root is nil if the file is not YAML, and of kind Null if it is empty.
	Root *Node

	lines    []string
	problems Problems
	reported map[finding]bool
	failed   bool
}

type finding struct {
	at      Position
	message string
}

// FileStart is where a problem stands that is about the whole file.
var FileStart = Position{Line: 1, Column: 1}

// ReadDocument reads a YAML file. A file that cannot be read gives a Document with that problem.
func ReadDocument(path string) *Document {
	return ReadFS(os.DirFS(filepath.Dir(path)), filepath.Base(path), path)
}

// ReadFS is ReadDocument for any file system. Problems carry the name file.
func ReadFS(fsys fs.FS, name, file string) *Document {
	data, err := readStart(fsys, name, limits.WorkflowFileBytes+1)
	if err == nil {
		return NewDocument(file, data)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	d := &Document{File: file}
	d.Errorf(FileStart, "the file cannot be read: %v", err)
	return d
}

func readStart(fsys fs.FS, name string, size int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, size))
	return data, errors.Join(err, file.Close())
}

// NewDocument reads YAML 1.2 from UTF-8, or from UTF-16 with a byte order mark.
func NewDocument(file string, data []byte) *Document {
	d := &Document{File: file}
	if len(data) > limits.WorkflowFileBytes {
		d.Errorf(FileStart, "the file is larger than the limit of %s", fileLimit)
		return d
	}
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	if err != nil {
		d.Errorf(FileStart, "the file is not text: %v", err)
		return d
	}
	// YAML reads every kind of line break as a line feed.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	d.lines = strings.Split(text, "\n")
	if d.checkCharacters() {
		d.Root = d.readYAML(text)
	}
	return d
}

var fileLimit = fmt.Sprintf("%d MiB", limits.WorkflowFileBytes>>20)

func (d *Document) checkCharacters() bool {
	for i, line := range d.lines {
		at := Position{Line: i + 1}
		for offset, c := range line {
			at.Column++
			if c == 0 || c == utf8.RuneError && !strings.HasPrefix(line[offset:], "\uFFFD") {
				d.Errorf(at, "the byte 0x%02X is not UTF-8 text: save the file as UTF-8", line[offset])
				return false
			}
			if c < ' ' && c != '\t' {
				d.Errorf(at, `the control character %U is not allowed in YAML: remove it, or write "\x%02X" in double quotes`, c, c)
				return false
			}
		}
	}
	return true
}

// Errorf reports a problem that makes the file invalid.
func (d *Document) Errorf(at Position, format string, args ...any) {
	d.failed = true
	d.report(at, fmt.Sprintf(format, args...), false)
}

// Warnf reports a problem that leaves the file valid.
func (d *Document) Warnf(at Position, format string, args ...any) {
	// Warnings leave half of the report free, so that they never crowd out an error.
	if len(d.problems) < maxProblems/2 {
		d.report(at, fmt.Sprintf(format, args...), true)
	}
}

// Expected reports a value of the wrong type, as in `"steps" must be a list, not a map`.
func (d *Document) Expected(n *Node, what, want string) {
	if n.Kind != Invalid {
		d.Errorf(n.Position, "%s must be %s, not %s", what, want, n.Describe())
	}
}

func (d *Document) report(at Position, message string, warning bool) {
	// A fault under an anchor is met once for each alias.
	if d.Full() || d.reported[finding{at, message}] {
		return
	}
	if d.reported == nil {
		d.reported = map[finding]bool{}
	}
	d.reported[finding{at, message}] = true
	if len(d.problems) == maxProblems {
		message = fmt.Sprintf("more than %d problems: the rest are not shown", maxProblems)
	}
	d.problems = append(d.problems, Problem{
		File: d.File, Line: at.Line, Column: at.Column, Message: message, Warning: warning, Source: d.Line(at.Line),
	})
}

// Failed reports whether any problem so far is more than a warning.
func (d *Document) Failed() bool { return d.failed }

// Lines is the text of the file.
func (d *Document) Lines() []string { return d.lines }

// Full reports whether the report takes no more problems, so that looking for them can stop.
func (d *Document) Full() bool { return len(d.problems) > maxProblems }

// Problems lists what was reported so far, from the top of the file down.
func (d *Document) Problems() Problems {
	return slices.SortedStableFunc(slices.Values(d.problems), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// Line gives a line by its number, or "" past the end.
func (d *Document) Line(number int) string {
	if number < 1 || number > len(d.lines) {
		return ""
	}
	return d.lines[number-1]
}

// Within finds a byte of a string's content in the file. Quotes, escapes, folding and indentation
// only add characters, so the content is matched in order, less what may be folded or escaped.
func (d *Document) Within(n *Node, offset int) Position {
	offset = min(max(offset, 0), len(n.Text))
	rest := strings.TrimLeftFunc(n.Text[offset:], unicode.IsSpace)
	_, width := utf8.DecodeRuneInString(rest)
	wanted := slices.DeleteFunc([]rune(n.Text[:offset]), func(c rune) bool { return c <= ' ' || c > unicode.MaxASCII })
	wanted = append(wanted, []rune(rest[:width])...)
	if d.Full() || len(wanted) == 0 {
		return n.Position
	}
	for number := n.Line; number <= min(len(d.lines), n.Line+2*len(n.Text)); number++ {
		column := 0
		for _, c := range d.Line(number) {
			if column++; c != wanted[0] || number == n.Line && column < n.Column {
				continue
			}
			if wanted = wanted[1:]; len(wanted) == 0 {
				return Position{Line: number, Column: column}
			}
		}
	}
	return n.Position
}
