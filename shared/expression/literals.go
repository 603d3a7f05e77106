package expression

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
)

// parseCode is expr's parser, but for numbers past 64 bits, which that refuses. It sees a fraction of
// the same length in place of each, and the rewriter reads every fraction from the source.
func parseCode(code string) (*parser.Tree, error) {
	tree, err := parser.Parse(code)
	if err == nil {
		return tree, nil
	}
	tokens, _ := lexer.Lex(file.NewSource(code)) // The parser reports the same fault.
	characters := []rune(code)
	for _, token := range tokens {
		if digits := strings.ReplaceAll(token.Value, "_", ""); token.Kind == lexer.Number && len(digits) > 2 && numberSyntax.MatchString(digits) {
			if _, err := strconv.Atoi(digits); err != nil {
				copy(characters[token.From:token.To], []rune("0."+strings.Repeat("0", len(token.Value))))
			}
		}
	}
	return parser.Parse(string(characters))
}

// fraction keeps the digits that were typed, which expr has rounded to a float.
func (r *rewriter) fraction(n *ast.FloatNode) ast.Node {
	digits := strings.ReplaceAll(r.source.text(n.Location()), "_", "")
	if json.Valid([]byte(digits)) {
		return constant(json.Number(digits))
	}
	return call("function", constant("decimal"), constant(digits))
}
