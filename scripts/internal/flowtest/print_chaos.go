package flowtest

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/view"
)

const dependsOnKey = "depends on key"

var fateStyles = map[Fate]terminal.Style{Absorbed: terminal.Green, Handled: terminal.Cyan, Untold: terminal.Red, Held: terminal.Yellow}

func (c *Chaos) print(screen *terminal.Screen) {
	for _, trials := range runsOf(c.Trials, func(t Trial) string { return t.Workflow }) {
		screen.Print(nil, terminal.Bold.Linef("chaos: %s", trials[0].Workflow))
		screen.Print(terminal.Indent(table(screen, trials)...)...)
	}
	screen.Print(nil, terminal.Bold.Linef("%s injected", counted(len(c.Trials), "fault")))
	screen.Print(terminal.Indent(c.tally()...)...)
	if len(c.Untaken) == 0 {
		screen.Print(nil, terminal.Plain.Linef("every failure edge is taken by a test"))
		return
	}
	screen.Print(nil, terminal.Bold.Linef("failure edges that no test takes"))
	for _, edge := range c.Untaken {
		screen.Print(terminal.Plain.Linef("  %s:%d: %s, when %s", edge.File, edge.Line, edge.Step, strings.Join(edge.When, ", ")))
	}
}

// table shows one workflow's trials. Its tests mostly agree, so a step comes up again only where
// it fares otherwise.
func table(screen *terminal.Screen, trials []Trial) (lines []terminal.Line) {
	var head []terminal.Line
	for _, title := range []string{"STEP", "FAULT", "OUTCOME", "REPLAY", "WRITE"} {
		head = append(head, terminal.Dim.Linef("%s", title))
	}
	rows, titles, seen := [][]terminal.Line{head}, map[int]string{}, map[Trial]bool{}
	for _, ofTest := range runsOf(trials, func(t Trial) string { return t.Test }) {
		first := len(rows)
		for _, ofStep := range runsOf(ofTest, func(t Trial) string { return t.Step }) {
			news := false
			for _, trial := range ofStep {
				if trial.Test = ""; trial.recovers() {
					trial.Replay = ""
				}
				news, seen[trial] = news || !seen[trial], true
			}
			if news {
				rows = append(rows, rowsOf(ofStep)...)
			}
		}
		if len(rows) > first {
			titles[first] = ofTest[0].Test
		}
	}
	for i, line := range screen.Columns(rows...) {
		if title, starts := titles[i]; starts {
			lines = append(lines, terminal.Dim.Linef("%s", title))
		}
		lines = append(lines, terminal.Indent(line)...)
	}
	return lines
}

// recovers reports whether nothing of the fault is left once the run has been replayed.
func (t Trial) recovers() bool {
	return slices.Contains([]string{view.Succeeded, view.Waiting, replayNotNeeded, replayAsInTest}, t.Replay)
}

// rowsOf gives one step's trials, with the faults that end alike side by side.
func rowsOf(trials []Trial) (rows [][]terminal.Line) {
	const faultsWidth = 25
	step := terminal.Bold.Linef("%s", trials[0].Step)
	for len(trials) > 0 {
		first, faults := trials[0], []string{""}
		var others []Trial
		for _, trial := range trials {
			switch last := &faults[len(faults)-1]; {
			case trial.Fate != first.Fate || trial.Replay != first.Replay || trial.DependsOnKey != first.DependsOnKey:
				others = append(others, trial)
			case len(*last)+len(trial.Fault) < faultsWidth:
				*last = strings.TrimSpace(*last + " " + trial.Fault)
			default:
				faults = append(faults, trial.Fault)
			}
		}
		replayStyle := terminal.Yellow
		if first.recovers() {
			replayStyle = terminal.Plain
		}
		row := []terminal.Line{step, terminal.Plain.Linef("%s", faults[0]), fateStyles[first.Fate].Linef("%s", first.Fate), replayStyle.Linef("%s", first.Replay)}
		if first.DependsOnKey {
			row = append(row, terminal.Yellow.Linef(dependsOnKey))
		}
		rows = append(rows, row)
		for _, more := range faults[1:] {
			rows = append(rows, []terminal.Line{nil, terminal.Plain.Linef("%s", more)})
		}
		trials, step = others, nil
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

func (c *Chaos) tally() (lines []terminal.Line) {
	counts, keyed := map[Fate]int{}, 0
	for _, trial := range c.Trials {
		if counts[trial.Fate]++; trial.DependsOnKey {
			keyed++
		}
	}
	add := func(count int, style terminal.Style, name, meaning string) {
		if count > 0 {
			lines = append(lines, terminal.Line{terminal.Plain.Textf("%5d  ", count), style.Textf("%-21s", name), terminal.Dim.Text(meaning)})
		}
	}
	fate := func(fate Fate, meaning string) { add(counts[fate], fateStyles[fate], string(fate), meaning) }
	fate(Absorbed, "the run went on")
	fate(Handled, "it failed, and a handler, an alert or a dead letter says so")
	fate(Untold, "only the history shows it: name an on_error handler")
	fate(Held, "someone must find out whether the write happened")
	add(keyed, terminal.Yellow, dependsOnKey, "sent again in doubt: safe only if the service honours its key")
	return lines
}
