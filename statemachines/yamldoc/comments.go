package yamldoc

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"
)

const cutFault = `the text ends before " #", which starts a comment: to keep the rest, put all of it in quotes`

// checkComments refuses `subject: Order #${{ input.id }}`, which YAML reads as "Order".
func (d *Document) checkComments(tokens token.Tokens) {
	for _, t := range tokens {
		if t.Type != token.CommentType || !strings.HasPrefix(t.Value, Opening) || t.Prev == nil {
			continue
		}
		before, at := t.Prev, positionOf(t)
		unquoted := isPlain(before) || before.Type == token.MappingValueType || before.Type == token.SequenceEntryType
		// On a line of its own, it goes on with the value above if it is indented past that value's key.
		goesOn := isPlain(before) && indentOf(d.Line(at.Line)) > indentOf(d.Line(before.Position.Line))
		if unquoted && !strings.HasPrefix(strings.TrimSpace(d.Line(at.Line)), "#") || goesOn {
			d.Errorf(at, "%s", cutFault)
		}
	}
}

// CheckCut warns of the likes of `subject: Order #12`, which YAML reads as "Order".
func (d *Document) CheckCut(n *Node, comment *regexp.Regexp) {
	line := d.Line(n.Line)
	if n.Kind != String || len(line) > longestLine || !strings.Contains(line, " #") {
		return
	}
	chars := []rune(line)
	rest, plain := strings.CutPrefix(string(chars[min(max(n.Column-1, 0), len(chars)):]), n.Text)
	if plain && comment.MatchString(rest) && !strings.HasPrefix(rest, " #"+Opening) {
		d.Warnf(n.Position, "%s", cutFault)
	}
}
