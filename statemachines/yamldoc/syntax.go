package yamldoc

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/reprise/reprise/shared/limits"
)

// maxLevels leaves room for the deepest value inside the deepest step.
const maxLevels = limits.JSONDepth + 5*(limits.Nesting+2)

// readYAML gives the file's one document, or nil after a fault that hides the rest.
func (d *Document) readYAML(text string) (root *Node) {
	defer func() {
		// The library panics on some malformed input, and a bad edit must not end `reprise dev`.
		if recover() != nil {
			d.Errorf(FileStart, "invalid YAML: the file cannot be parsed")
			root = nil
		}
	}()
	tokens, ok := d.tokenize(text)
	if !ok || !d.checkLevels(tokens) {
		return nil
	}
	d.checkComments(tokens)
	restoreKeys := hideKeys(tokens)
	var long folds
	file, err := parser.Parse(long.fold(tokens), 0, parser.AllowDuplicateMapKey())
	long.unfold(file)
	restoreKeys()
	if err != nil {
		d.reportSyntax(err)
		return nil
	}
	root = &Node{Position: FileStart, Kind: Null}
	tree := treeBuilder{Document: d, anchors: map[string]*Node{}, size: len(text)}
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if root.Kind != Null {
			d.Errorf(positionOf(document.Start), "a second YAML document starts here: a file holds only one")
			break
		}
		root = tree.build(document.Body)
	}
	if tree.misread {
		return nil
	}
	return root
}

// checkLevels goes before the parser, whose memory grows with the square of the depth.
func (d *Document) checkLevels(tokens token.Tokens) bool {
	var indents []int
	brackets := 0
	for _, t := range tokens {
		switch {
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			brackets = max(brackets-1, 0)
		case brackets == 0 && (t.Type == token.SequenceEntryType || t.NextType() == token.MappingValueType):
			for len(indents) > 0 && indents[len(indents)-1] >= t.Position.Column {
				indents = indents[:len(indents)-1]
			}
			indents = append(indents, t.Position.Column)
		}
		if brackets+len(indents) > maxLevels {
			d.Errorf(positionOf(t), "nested too deep: the limit is %d levels for a value, and %d for steps", limits.JSONDepth, limits.Nesting)
			return false
		}
	}
	return true
}

func (d *Document) reportSyntax(err error) {
	at, message := FileStart, err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		at, message = positionOf(syntax.GetToken()), syntax.GetMessage()
	}
	d.Errorf(at, "invalid YAML: %s", explain(message, d.Line(at.Line)))
}

const (
	noBreakSpace = "\u00a0"
	noBreakFault = "this line is indented with no-break spaces, as text copied from a web page often is: use plain spaces"
)

// explain adds the likely cause to the library's message about a line.
func explain(message, line string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"+noBreakSpace))]
	switch {
	case strings.Contains(indent, "\t"):
		return "this line is indented with a tab: use spaces"
	case strings.Contains(indent, noBreakSpace):
		return noBreakFault
	case strings.Contains(line, ":"+noBreakSpace) || strings.Contains(line, "-"+noBreakSpace):
		return "this line has a no-break space where YAML needs a plain one"
	case strings.HasPrefix(line, "```"):
		return "this line is a Markdown fence: remove it"
	case strings.Contains(line, Opening):
		return message + `; a value with an expression needs quotes inside {…} or […], or if it contains ": "`
	case strings.Contains(line, "{{ "):
		return message + "; an expression is written ${{ … }}"
	case strings.Contains(line, "cron: *"):
		return `a cron line that starts with * needs quotes: "*/5 * * * *"`
	case strings.Contains(message, "in this context") || strings.Contains(message, "key name"):
		return message + `; check the indentation here and on the next line, put a space after each key's colon, and quote text that contains ": "`
	}
	return message
}

func positionOf(t *token.Token) Position {
	if t == nil || t.Position == nil {
		return FileStart
	}
	return Position{Line: max(t.Position.Line, 1), Column: max(t.Position.Column, 1)}
}
