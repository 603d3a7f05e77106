// Package report tells people how runs stand, from the API's records: as they go, when they have
// ended, and in lists.
package report

import (
	"regexp"
	"strings"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/clock"
)

type line = terminal.Line

const (
	plain  = terminal.Plain
	bold   = terminal.Bold
	dim    = terminal.Dim
	red    = terminal.Red
	green  = terminal.Green
	yellow = terminal.Yellow
	cyan   = terminal.Cyan
)

// Reporter writes about the runs of one server.
type Reporter struct {
	API    *client.Client
	Screen *terminal.Screen
	Clock  clock.Clock
	// Flags end each suggested command, so that it reaches the same server.
	Flags []string
}

var needsNoQuotes = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote makes a text one word for a shell.
func Quote(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Command is a reprise command for this server, ready to paste into a shell.
func (r *Reporter) Command(args ...string) string {
	words := []string{"reprise"}
	for _, word := range append(args[:len(args):len(args)], r.Flags...) {
		words = append(words, Quote(word))
	}
	return strings.Join(words, " ")
}

// Suggest prints a sentence, and the command that it leads to.
func (r *Reporter) Suggest(sentence string, args ...string) {
	r.Screen.Print(plain.Linef("%s", sentence), cyan.Linef("  %s", r.Command(args...)))
}

// fields are labelled values, one under the other.
type fields [][]line

// add leaves out an empty value.
func (f *fields) add(label, value string) {
	if value != "" {
		*f = append(*f, []line{{dim.Text(label)}, {plain.Text(value)}})
	}
}

func (r *Reporter) printFields(f fields) {
	r.Screen.Print(terminal.Indent(r.Screen.Columns(f...)...)...)
}
