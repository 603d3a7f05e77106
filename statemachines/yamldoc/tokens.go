package yamldoc

import (
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// This file mends, or else refuses, what the library's lexer would get wrong without a word.

// idleTabs matches tabs that indent nothing: on a blank line, or at the margin before a comment.
var idleTabs = regexp.MustCompile(`(?m)^(?: *\t[ \t]*$|\t[ \t]*(#))`)

func (d *Document) tokenize(text string) (token.Tokens, bool) {
	tokens := lexer.Tokenize(idleTabs.ReplaceAllString(text, "$1"))
	for _, t := range tokens {
		typed := strings.Trim(t.Origin, " \t\n")
		switch {
		case t.Type == token.DoubleQuoteType && strings.Contains(typed, "\t"):
			d.Errorf(positionOf(t), `this text has a tab inside double quotes: write \t for it`)
			return nil, false
		case isPlain(t) && strings.Contains(typed, "\t") && !strings.Contains(typed, "\n"):
			t.Value = typed
		}
	}
	return tokens, d.checkEscapes(tokens)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }

func isPlain(t *token.Token) bool {
	inBlock := t.PreviousType() == token.LiteralType || t.PreviousType() == token.FoldedType
	if t.PreviousType() == token.CommentType {
		inBlock = t.Prev.PreviousType() == token.LiteralType || t.Prev.PreviousType() == token.FoldedType
	}
	return t.Indicator == token.NotIndicator && t.Type != token.InvalidType && !inBlock
}

// longestLine bounds the work on a line that holds many values.
const longestLine = 1000

// startOf finds where a plain scalar starts. The lexer moves its column by the blanks after it.
func (d *Document) startOf(t *token.Token) Position {
	at := positionOf(t)
	line := d.Line(at.Line)
	if len(line) > longestLine {
		return at
	}
	start, column := at, 0
	for offset := range line {
		if column++; column <= at.Column && strings.HasPrefix(line[offset:], t.Value) {
			start.Column = column
		}
	}
	return start
}

var escape = regexp.MustCompile(`\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)

// checkEscapes refuses the likes of "C:\users", which the lexer would turn into some character.
func (d *Document) checkEscapes(tokens token.Tokens) bool {
	for i, line := range d.lines {
		at, counted := Position{Line: i + 1, Column: 1}, 0
		for _, span := range escape.FindAllStringIndex(line, -1) {
			at.Column, counted = at.Column+utf8.RuneCountInString(line[counted:span[0]]), span[0]
			if found := line[span[0]:span[1]]; found != `\x` && found != `\u` && found != `\U` {
				continue
			}
			after := sort.Search(len(tokens), func(i int) bool {
				start := positionOf(tokens[i])
				return start.Line > at.Line || start.Line == at.Line && start.Column > at.Column
			})
			if after > 0 && tokens[after-1].Type == token.DoubleQuoteType {
				d.Errorf(at, `in double quotes, %s must be followed by hexadecimal digits; for a backslash, write \\ or use single quotes`, line[span[0]:span[1]])
				return false
			}
		}
	}
	return true
}

// hideKeys blanks the keys until restore is called. The parser keeps a copy of the whole path to
// each value, which under long keys would take gigabytes.
func hideKeys(tokens token.Tokens) (restore func()) {
	hidden := map[*token.Token]string{}
	for _, t := range tokens {
		isText := t.Type == token.StringType || t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
		if isText && t.NextType() == token.MappingValueType {
			hidden[t], t.Value = t.Value, ""
		}
	}
	return func() {
		for t, text := range hidden {
			t.Value = text
		}
	}
}
