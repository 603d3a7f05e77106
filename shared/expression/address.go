package expression

import (
	"errors"
	"net/url"
	"strings"
	"unicode"
)

var errSegment = errors.New(`its value would make an empty, "." or ".." segment in the URL's path`)

// address writes the values of the template's expressions into it as a URL.
func (t *Template) address(values []string) (any, error) {
	var text strings.Builder
	text.WriteString(strings.TrimLeftFunc(t.literals[0], unicode.IsSpace))
	starts := make([]int, len(values))
	firstEncoded := 0
	for i, value := range values {
		starts[i] = text.Len()
		if i == 0 && text.Len() == 0 {
			firstEncoded = 1
			text.WriteString(strings.TrimSpace(value))
		} else {
			// Nothing is left that has a meaning in a host, a path or a query.
			text.WriteString(strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
		}
		literal := t.literals[i+1]
		if i == len(values)-1 {
			literal = strings.TrimRightFunc(literal, unicode.IsSpace)
		}
		text.WriteString(literal)
	}

	path := text.String()
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	for i := firstEncoded; i < len(values) && starts[i] <= len(path); i++ {
		if movesPath(segmentAt(path, starts[i])) {
			return nil, t.programs[i].failure(errSegment)
		}
	}
	return text.String(), nil
}

func segmentAt(path string, offset int) string {
	segment, _, _ := strings.Cut(path[strings.LastIndex(path[:offset], "/")+1:], "/")
	return segment
}

// movesPath reports whether a server would read the segment as the folder or its parent.
func movesPath(segment string) bool {
	decoded, err := url.PathUnescape(segment)
	return err == nil && (decoded == "" || decoded == "." || decoded == "..")
}

// AfterBase finds a second expression directly after a URL's base, as in `${{ base }}${{ path }}`,
// whose slashes the style URL encodes. It gives that expression's offset in the text, and the
// spelling that keeps them.
func (t *Template) AfterBase() (offset int, spelling string, found bool) {
	if len(t.programs) < 2 || !isBlank(t.literals[0]) || t.literals[1] != "" {
		return 0, "", false
	}
	base, path := t.programs[0], t.programs[1]
	return path.offset - len(opening), opening + " " + base.operand() + " + " + path.operand() + " " + closing, true
}

// operand is the code as one side of an operator.
func (p *program) operand() string {
	if p.isPath {
		return p.code
	}
	return "(" + p.code + ")"
}
