package flowtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/view"
)

const dependsOnKey = "depends on key"

var fateStyles = map[Fate]string{Absorbed: green, Handled: cyan, Untold: red, Held: yellow}

// cell is a piece of a table. Tables hold only ASCII, so its length is its width.
type cell struct{ text, style string }

func (p *printer) chaos(chaos *Chaos) {
	var widths [4]int
	for _, trials := range runsOf(chaos.Trials, func(t Trial) string { return t.Workflow + "/" + t.Test + "/" + t.Step }) {
		for _, row := range append(rowsOf(trials), tableHead) {
			for i := range widths {
				widths[i] = max(widths[i], len(row[i].text))
			}
		}
	}
	printRow := func(row []cell) {
		line := "    "
		for i, c := range row {
			if line += p.paint(c.style, c.text); i < len(widths) {
				line += strings.Repeat(" ", widths[i]-len(c.text)+2)
			}
		}
		p.line(line)
	}
	for _, ofWorkflow := range runsOf(chaos.Trials, func(t Trial) string { return t.Workflow }) {
		p.line("\n", p.paint(bold, "chaos: "+ofWorkflow[0].Workflow))
		printRow(tableHead)
		// Tests of one workflow mostly agree, so a step comes up again only where it fares otherwise.
		shown := map[string]bool{}
		for _, ofTest := range runsOf(ofWorkflow, func(t Trial) string { return t.Test }) {
			var rows [][]cell
			for _, ofStep := range runsOf(ofTest, func(t Trial) string { return t.Step }) {
				if own := rowsOf(ofStep); !shown[fmt.Sprint(own)] {
					shown[fmt.Sprint(own)], rows = true, append(rows, own...)
				}
			}
			if len(rows) == 0 {
				p.line("  ", p.paint(faint, ofTest[0].Test+": as above"))
				continue
			}
			p.line("  ", p.paint("", ofTest[0].Test))
			for _, row := range rows {
				printRow(row)
			}
		}
	}
	p.tally(chaos.Trials)
	p.untaken(chaos.Untaken)
}

var tableHead = []cell{{"STEP", faint}, {"FAULT", faint}, {"OUTCOME", faint}, {"REPLAY", faint}, {"WRITE", faint}}

// rowsOf gives one step's trials, with a row for all the faults that end alike.
func rowsOf(trials []Trial) [][]cell {
	var rows [][]cell
	for _, trial := range trials {
		row := []cell{{}, {text: trial.Fault}, {string(trial.Fate), fateStyles[trial.Fate]}, {text: trial.Replay}, {}}
		switch trial.Replay {
		case replayNotNeeded:
			row[3].style = faint
		case view.Succeeded, view.Waiting:
		default:
			row[3].style = yellow
		}
		if trial.DependsOnKey {
			row[4] = cell{dependsOnKey, yellow}
		}
		if at := slices.IndexFunc(rows, func(other []cell) bool { return slices.Equal(other[2:], row[2:]) }); at >= 0 {
			rows[at][1].text += " " + trial.Fault
		} else {
			rows = append(rows, row)
		}
	}
	rows[0][0] = cell{trials[0].Step, bold}
	return wrapFaults(rows)
}

// wrapFaults moves the end of a long list of faults to rows of their own.
func wrapFaults(rows [][]cell) [][]cell {
	const width = 25
	for i := 0; i < len(rows); i++ {
		if faults := rows[i][1].text; len(faults) > width {
			cut := strings.LastIndex(faults[:width+1], " ")
			rows[i][1].text = faults[:cut]
			rows = slices.Insert(rows, i+1, []cell{{}, {text: faults[cut+1:]}, {}, {}, {}})
		}
	}
	return rows
}

// runsOf cuts trials where their key changes.
func runsOf(trials []Trial, key func(Trial) string) [][]Trial {
	var runs [][]Trial
	for i, trial := range trials {
		if i == 0 || key(trial) != key(trials[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], trial)
	}
	return runs
}

func (p *printer) tally(trials []Trial) {
	counts := map[string]int{}
	for _, trial := range trials {
		if counts[string(trial.Fate)]++; trial.DependsOnKey {
			counts[dependsOnKey]++
		}
	}
	p.line("\n", p.paint(bold, counted(len(trials), "fault")+" injected"))
	for _, entry := range []struct{ name, style, meaning string }{
		{string(Absorbed), green, "the run went on"},
		{string(Handled), cyan, "it failed, and a handler, an alert or a dead letter says so"},
		{string(Untold), red, "only the history shows it: name an on_error handler"},
		{string(Held), yellow, "someone must find out whether the write happened"},
		{dependsOnKey, yellow, "sent again in doubt: safe only if the service honours its key"},
	} {
		if count := counts[entry.name]; count > 0 {
			p.line(fmt.Sprintf("  %5d  ", count), p.paint(entry.style, fmt.Sprintf("%-21s", entry.name)), p.paint(faint, entry.meaning))
		}
	}
}

func (p *printer) untaken(edges []Edge) {
	if len(edges) == 0 {
		p.line("\nEvery failure edge is taken by a test.")
		return
	}
	p.line("\n", p.paint(bold, "failure edges that no test takes"))
	for _, edge := range edges {
		p.line("  ", p.paint("", fmt.Sprintf("%s:%d: %s, when %s", edge.File, edge.Line, edge.Step, strings.Join(edge.When, ", "))))
	}
}
