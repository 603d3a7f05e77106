package expression

import (
	"errors"
	"math"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
)

// ClockKey is the entry of an Env that holds the clock.Clock for `now()`; without one, it is the
// system's. No expression can name it.
const ClockKey = "<clock>"

// ContextKey is the entry of an Env that holds the context.Context in which files are read.
const ContextKey = "<context>"

// program is one compiled expression.
type program struct {
	code     string
	bytecode *vm.Program
	refs     Refs
	mentions []Mention
	// offset is where its code starts in the template.
	offset int
	isPath bool
	// ingredients are the paths whose values go into the result.
	ingredients [][]string
}

// reworded puts the parser's commonest complaints in the terms of a workflow's author.
var reworded = strings.NewReplacer(
	"token EOF", "end of the expression",
	`token Operator(":")`, `":"; in a predicate, an object needs parentheses: map(list, ({id: .id}))`,
	`token Operator("=")`, `"="; compare with ==`,
)

// compile takes the code between the braces, which starts at offset in its template.
func compile(code string, offset int) (*program, error) {
	if isBlank(code) {
		return nil, syntaxError(offset-len(opening), "this expression is empty")
	}
	source := newSource(code, offset)
	tree, err := parseCode(code)
	if fault, ok := errors.AsType[*file.Error](err); ok {
		return nil, syntaxError(source.offset(fault.From), "%s", reworded.Replace(fault.Message))
	} else if err != nil {
		return nil, syntaxError(offset, "%v", err)
	}

	rewriter := &rewriter{source: source, variables: map[*ast.IdentifierNode]bool{}, defaulted: map[*ast.IdentifierNode]bool{}}
	rewritten := rewriter.rewrite(tree.Node)
	if rewriter.fault != nil {
		return nil, rewriter.fault
	}
	p := &program{code: strings.TrimSpace(code), offset: offset, isPath: isPath(tree.Node), ingredients: ingredientsOf(tree.Node), refs: Refs{Volatile: rewriter.volatile}}
	for _, u := range usesOf(tree.Node, rewriter.variables) {
		if err := p.record(u, source.offset(u.root.Location().From), rewriter.defaulted[u.root]); err != nil {
			return nil, err
		}
	}
	p.bytecode, err = compiler.Compile(&parser.Tree{Node: rewritten}, &conf.Config{Functions: helpers, ShortCircuit: true})
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, syntaxError(offset, "%s", cause)
	}
	return p, nil
}

// isPath reports whether an expression only picks a value that already exists.
func isPath(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return true
	case *ast.ChainNode:
		return isPath(node.Node)
	case *ast.MemberNode:
		return isPath(node.Node)
	}
	return false
}

// run gives the expression's value as a JSON tree, or the cause of its failure.
func (p *program) run(e *evaluation, form form) (any, error) {
	// The evaluation keeps a budget of its own, in bytes; expr's counts elements.
	machine := vm.VM{MemoryBudget: math.MaxInt, Stack: make([]any, 0, 8)}
	value, err := machine.Run(p.bytecode, e)
	if err != nil {
		return nil, err
	}
	limit := limits.OutputBytes
	if p.isPath {
		limit = limits.GatheredBytes
	}
	e.held = 0
	return (&exporter{evaluation: e, form: form, limit: limit}).export(value)
}

const (
	longestQuote = 200
	longestCause = 400
)

// failure names the expression and the cause. An error of the store's stays as it is.
func (p *program) failure(err error) error {
	if unread, ok := errors.AsType[storeError](err); ok {
		return unread.error
	}
	category, cause := failure.Expression, err.Error()
	if errors.As(err, new(tooLarge)) {
		category = failure.TooLarge
	}
	// A long cause quotes data. Cutting it could leave half a secret, which no mask would find.
	if len(cause) > longestCause {
		cause = "it was given a value that it cannot use"
	}
	quote := []rune(strings.Join(strings.Fields(p.code), " "))
	if len(quote) > longestQuote {
		quote = append(quote[:longestQuote], '…')
	}
	failed := failure.New(category, "${{ %s }}: %s", string(quote), cause)
	if errors.Is(err, ErrSecret) {
		return secretFailure{failed}
	}
	return failed
}

// source turns expr's positions, which count characters, into offsets in the template.
type source struct {
	code   string
	start  int
	starts []int
}

func newSource(code string, start int) source {
	starts := make([]int, 0, len(code)+1)
	for i := range code {
		starts = append(starts, i)
	}
	return source{code: code, start: start, starts: append(starts, len(code))}
}

func (s source) offset(position int) int {
	return s.start + s.starts[min(max(position, 0), len(s.starts)-1)]
}

func (s source) text(location file.Location) string {
	return s.code[s.offset(location.From)-s.start : s.offset(location.To)-s.start]
}
