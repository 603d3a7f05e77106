package parse

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/reprise/reprise/statemachines/yamldoc"
)

// This file warns of what is valid, but hardly what its author meant.

// foreignPlaceholder matches a variable in another tool's brackets: {{ input.x }} or ${input.x}.
var foreignPlaceholder = regexp.MustCompile(`(?:^|[^$])(\{\{|\$\{|\$ \{\{) *(?:input|steps|vars|secrets|item|error|run|step)(?:\.\w| *\})`)

func (r *reader) checkPlaceholders(n *yamldoc.Node) {
	if found := foreignPlaceholder.FindStringSubmatchIndex(n.Text); found != nil {
		r.Warnf(r.Within(n, found[2]), "this stays text: an expression is written ${{ … }}")
	}
}

var (
	// A comment seldom starts without a space, and hardly ever with a number.
	tightComment  = regexp.MustCompile(`^ #[^\s#]`)
	numberComment = regexp.MustCompile(`^ #\d`)
	proseKeys     = []string{"log", "fail", "text", "html", "subject", "prompt", "reason"}
)

func (r *reader) checkProse(e yamldoc.Entry) {
	if slices.Contains(proseKeys, e.Key.Text) {
		r.CheckCut(e.Value, tightComment)
	}
}

// nearlyYAML matches the .txt that Notepad adds.
var nearlyYAML = regexp.MustCompile(`(?i)^[^.].*\.ya?ml\.txt$`)

func unreadFiles(fsys fs.FS, label string) (problems yamldoc.Problems) {
	entries, _ := fs.ReadDir(fsys, ".") // The folder has just been listed.
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && nearlyYAML.MatchString(name) {
			problems = append(problems, yamldoc.Problem{
				File: filepath.Join(label, name), Line: 1, Column: 1, Warning: true,
				Message: "this file is not read: its name must end in .yaml or .yml",
			})
		}
	}
	return problems
}
