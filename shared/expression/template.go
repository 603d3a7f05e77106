// Package expression parses and evaluates the `${{ … }}` expressions of a workflow.
//
// The language is expr (https://expr-lang.org), with exact numbers and a bound on what one
// evaluation may build.
package expression

import (
	"fmt"
	"strings"
)

const (
	opening = "${{"
	closing = "}}"
)

// SyntaxError is a fault in the text of a template.
type SyntaxError struct {
	// Offset is in bytes from the start of the text.
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

func syntaxError(offset int, format string, args ...any) *SyntaxError {
	return &SyntaxError{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// Template is a text that may hold expressions. It is safe for concurrent use.
type Template struct {
	source string
	// literals has one more element than programs: the text before, between and after them.
	literals []string
	programs []*program
	refs     Refs
}

// Parse finds and compiles the expressions in a text. Its error is a *SyntaxError.
func Parse(text string) (*Template, error) {
	template := &Template{source: text}
	for at := 0; ; {
		literal, _, found := strings.Cut(text[at:], opening)
		template.literals = append(template.literals, literal)
		if !found {
			return template, nil
		}
		start := at + len(literal) + len(opening)
		length, fault := codeLength(text[start:])
		if fault != "" {
			return nil, syntaxError(start-len(opening), "%s", fault)
		}
		compiled, err := compile(text[start:start+length], start)
		if err != nil {
			return nil, err
		}
		template.programs = append(template.programs, compiled)
		template.refs = template.refs.With(compiled.refs)
		at = start + length + len(closing)
	}
}

// codeLength finds the `}}` that ends an expression, passing over those in its strings,
// comments and objects.
func codeLength(text string) (length int, fault string) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case depth == 0 && strings.HasPrefix(rest, closing):
			return i, ""
		case rest[0] == '{':
			depth++
		case rest[0] == '}':
			depth = max(depth-1, 0)
		case rest[0] == '"' || rest[0] == '\'' || rest[0] == '`':
			end := closingQuote(rest)
			if end < 0 {
				return 0, fmt.Sprintf("a string in this expression has no closing %c", rest[0])
			}
			i += end
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				return 0, "a comment in this expression has no closing */"
			}
			i += end + 3
		case strings.HasPrefix(rest, "//"):
			i += lineCommentLength(rest) - 1
		}
	}
	return 0, "this ${{ has no closing }}"
}

func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == text[0]:
			return i
		case text[i] == '\\' && text[0] != '`':
			i++
		}
	}
	return -1
}

// lineCommentLength lets `}}` end a comment, so that `${{ x // why }}` fits on one line.
func lineCommentLength(text string) int {
	for i := range len(text) {
		if text[i] == '\n' || strings.HasPrefix(text[i:], closing) {
			return i
		}
	}
	return len(text)
}

// Source is the text as written.
func (t *Template) Source() string { return t.source }

// Refs is what its expressions mention.
func (t *Template) Refs() Refs { return t.refs }

// IsSingle reports whether the text is one expression. The line breaks that a YAML block puts around
// it do not count; a space that was typed between quotes is text.
func (t *Template) IsSingle() bool {
	return len(t.programs) == 1 && isLayout(t.literals[0]+t.literals[1])
}

// Mentions lists each use of a variable, in the order written.
func (t *Template) Mentions() []Mention {
	var all []Mention
	for _, program := range t.programs {
		all = append(all, program.mentions...)
	}
	return all
}

func isLayout(text string) bool { return text == "" || isBlank(text) && strings.Contains(text, "\n") }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
