package flowtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/reprise/reprise/scripts/cli/terminal"
)

// Print shows the report's tests to people. Its Problems print themselves.
func (r *Report) Print(screen *terminal.Screen) {
	for i, result := range r.Tests {
		if i == 0 || r.Tests[i-1].File != result.File {
			screen.Print(terminal.Bold.Linef("%s", result.File))
		}
		if name := terminal.Plain.Text(result.Name); result.Passed {
			screen.Print(terminal.Line{terminal.Green.Text("  ok    "), name})
			if result.Cost != nil {
				screen.Print(costLine(result.Cost))
			}
		} else {
			screen.Print(terminal.Line{terminal.Red.Text("  FAIL  "), name})
			screen.Print(append(terminal.Indent(terminal.Indent(result.details()...)...), nil)...)
		}
	}
	if r.Chaos != nil {
		r.Chaos.print(screen)
	}
	switch {
	case len(r.Tests) == 0:
		screen.Print(terminal.Plain.Linef("no tests: they go in files named like checkout_test.yaml, beside the workflows"))
		return
	case r.Chaos != nil || r.Tests[len(r.Tests)-1].Passed:
		screen.Print(nil)
	}
	if r.Failed > 0 {
		screen.Print(terminal.Red.Linef("%d of %s failed", r.Failed, counted(len(r.Tests), "test")))
	} else {
		screen.Print(terminal.Green.Linef("%s passed", counted(r.Passed, "test")))
	}
}

// details tells why a test failed.
func (r *Result) details() (lines []terminal.Line) {
	const most = 20
	stage := ""
	if r.Replay > 0 {
		stage = fmt.Sprintf("replay %d: ", r.Replay)
	}
	for _, m := range r.Mismatches[:min(len(r.Mismatches), most)] {
		lines = append(lines, terminal.Line{terminal.Bold.Textf("%s:%d:%d: ", r.File, m.Line, m.Column), terminal.Plain.Text(stage + m.Subject)})
		lines = append(lines, side(terminal.Red, "- want ", m.Want)...)
		lines = append(lines, side(terminal.Green, "+ got  ", m.Got)...)
	}
	if left := len(r.Mismatches) - most; left > 0 {
		lines = append(lines, terminal.Plain.Linef("and %s", counted(left, "more difference")))
	}
	if len(r.Story) > 0 {
		lines = append(lines, terminal.Dim.Linef("what happened:"))
	}
	for _, line := range r.Story {
		lines = append(lines, terminal.Dim.Linef("  %s", line))
	}
	return lines
}

// side is one side of a difference, with a long value spread over several lines.
func side(style terminal.Style, label, value string) (lines []terminal.Line) {
	const oneLine, mostLines, longest = 80, 40, 1000
	var spread bytes.Buffer
	if len(value) > oneLine && json.Indent(&spread, []byte(value), "", "  ") == nil {
		value = spread.String()
	}
	texts := strings.Split(value, "\n")
	if len(texts) > mostLines {
		texts = append(texts[:mostLines], "… and "+counted(len(texts)-mostLines, "more line"))
	}
	for _, text := range texts {
		if start := fmt.Sprintf("%.*s", longest, text); start != text {
			text = start + "…"
		}
		lines = append(lines, style.Linef("  %s%s", label, text))
		label = fmt.Sprintf("%-*s", len(label), label[:1])
	}
	return lines
}
