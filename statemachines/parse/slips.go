package parse

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file warns of what is valid, but hardly what its author meant.

// foreignPlaceholder matches a variable in another tool's brackets: {{ input.x }} or ${input.x}.
var foreignPlaceholder = regexp.MustCompile(`(?:^|[^$])(\{\{|\$\{|\$ \{\{) *(?:input|steps|vars|secrets|item|error|run|step)(?:\.\w| *\})`)

func (r *reader) checkPlaceholders(n *Node) {
	if found := foreignPlaceholder.FindStringSubmatchIndex(n.Text); found != nil {
		r.Warnf(r.within(n, found[2]), "this stays text: an expression is written ${{ … }}")
	}
}

var (
	// A comment seldom starts without a space, and hardly ever with a number.
	tightComment  = regexp.MustCompile(`^ #[^\s#]`)
	numberComment = regexp.MustCompile(`^ #\d`)
	proseKeys     = []string{"log", "fail", "text", "subject", "prompt", "reason"}
)

const cutFault = `the text ends before " #", which starts a comment: to keep the rest, put all of it in quotes`

// checkCut finds the likes of `subject: Order #12`, which YAML reads as "Order".
func (r *reader) checkCut(n *Node, comment *regexp.Regexp) {
	line := r.line(n.Line)
	if n.Kind != String || len(line) > longestLine || !strings.Contains(line, " #") {
		return
	}
	chars := []rune(line)
	rest, plain := strings.CutPrefix(string(chars[min(max(n.Column-1, 0), len(chars)):]), n.Text)
	if plain && comment.MatchString(rest) && !strings.HasPrefix(rest, " #"+opening) {
		r.Warnf(n.Position, "%s", cutFault)
	}
}

func (r *reader) checkProse(e Entry) {
	if slices.Contains(proseKeys, e.Key.Text) {
		r.checkCut(e.Value, tightComment)
	}
}

// nearlyYAML matches the .txt that Notepad adds.
var nearlyYAML = regexp.MustCompile(`(?i)^[^.].*\.ya?ml\.txt$`)

func unreadFiles(fsys fs.FS, label string) (problems Problems) {
	entries, _ := fs.ReadDir(fsys, ".") // The folder has just been listed.
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && nearlyYAML.MatchString(name) {
			problems = append(problems, Problem{
				File: filepath.Join(label, name), Line: 1, Column: 1, Warning: true,
				Message: "this file is not read: its name must end in .yaml or .yml",
			})
		}
	}
	return problems
}
