package expression

import (
	"regexp"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// maxNodes bounds a rewritten expression. The parser's own limit is not enough: it counts a
// shared node once, and nested `?:` doubles the shared part at each level.
const maxNodes = 20_000

// rewriter builds the tree that is run from the tree that was written. expr keeps control flow,
// variables and loops. Whatever looks into a value or builds one becomes a call of a helper,
// because expr knows no json.Number, lets integers wrap, and does not count bytes.
type rewriter struct {
	source source
	// bound are the `let` names in scope, and loop the function whose predicate is being read.
	bound []string
	loop  string
	nodes int

	// variables are the identifiers that are read from the Env.
	variables map[*ast.IdentifierNode]bool
	// defaulted are those of them that a `??` gives a default.
	defaulted map[*ast.IdentifierNode]bool
	volatile  bool
	fault     *SyntaxError
}

// call makes a call of a helper, which gets the evaluation before its arguments.
func call(helper string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: variable(helper), Arguments: append([]ast.Node{variable("$env")}, args...)}
}

func variable(name string) ast.Node { return &ast.IdentifierNode{Value: name} }

func constant(value any) ast.Node { return &ast.ConstantNode{Value: value} }

func let(name string, value, body ast.Node) ast.Node {
	return &ast.VariableDeclaratorNode{Name: name, Value: value, Expr: body}
}

// userName keeps a `let` from hiding a name that the rewriter uses.
func userName(name string) string { return "let " + name }

func (r *rewriter) refuse(node ast.Node, format string, args ...any) ast.Node {
	if r.fault == nil {
		r.fault = syntaxError(r.source.offset(node.Location().From), format, args...)
	}
	return &ast.NilNode{}
}

func (r *rewriter) all(nodes []ast.Node) []ast.Node {
	rewritten := make([]ast.Node, len(nodes))
	for i, node := range nodes {
		rewritten[i] = r.rewrite(node)
	}
	return rewritten
}

func (r *rewriter) rewrite(node ast.Node) ast.Node {
	if node == nil || r.fault != nil {
		return &ast.NilNode{}
	}
	if r.nodes++; r.nodes > maxNodes {
		return r.refuse(node, "this expression has more than %d parts", maxNodes)
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return r.identifier(n)
	case *ast.FloatNode:
		return r.fraction(n)
	case *ast.BytesNode:
		return constant(string(n.Value))
	case *ast.PointerNode:
		if n.Name != "" && n.Name != "index" && (n.Name != "acc" || r.loop != "reduce") {
			return r.refuse(n, "#%s is not known here: use #, #index, or #acc in reduce", n.Name)
		}
		if n.Name == "acc" {
			return call("unbox", n)
		}
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			return &ast.UnaryNode{Operator: n.Operator, Node: r.condition(n.Node)}
		}
		return call("sign", constant(n.Operator), r.rewrite(n.Node))
	case *ast.BinaryNode:
		return r.binary(n)
	case *ast.ChainNode, *ast.MemberNode, *ast.SliceNode, *ast.CallNode:
		path, optional := r.path(n)
		if optional {
			return call("present", path)
		}
		return path
	case *ast.BuiltinNode:
		if slices.Contains(loops, n.Name) {
			return r.loopOf(n)
		}
		return r.function(n, n.Name, n.Arguments)
	case *ast.ConditionalNode:
		return &ast.ConditionalNode{Cond: r.condition(n.Cond), Exp1: r.rewrite(n.Exp1), Exp2: r.rewrite(n.Exp2)}
	case *ast.VariableDeclaratorNode:
		value := r.rewrite(n.Value)
		r.bound = append(r.bound, n.Name)
		defer func() { r.bound = r.bound[:len(r.bound)-1] }()
		return let(userName(n.Name), value, r.rewrite(n.Expr))
	case *ast.SequenceNode:
		return &ast.SequenceNode{Nodes: r.all(n.Nodes)}
	case *ast.ArrayNode:
		return call("built", &ast.ArrayNode{Nodes: r.all(n.Nodes)})
	case *ast.MapNode:
		return call("built", &ast.MapNode{Pairs: r.all(n.Pairs)})
	case *ast.PairNode:
		return &ast.PairNode{Key: call("key", r.rewrite(n.Key)), Value: r.rewrite(n.Value)}
	}
	return node
}

func (r *rewriter) condition(node ast.Node) ast.Node { return call("condition", r.rewrite(node)) }

func (r *rewriter) identifier(n *ast.IdentifierNode) ast.Node {
	switch {
	case slices.Contains(r.bound, n.Value):
		return variable(userName(n.Value))
	case n.Value == "null":
		return &ast.NilNode{}
	}
	r.variables[n] = true
	return call("variable", constant(n.Value))
}

func (r *rewriter) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "and", "&&", "or", "||":
		return &ast.BinaryNode{Operator: n.Operator, Left: r.condition(n.Left), Right: r.condition(n.Right)}
	case "??":
		r.markDefaulted(n.Left)
		// expr's own ?? follows pointers, which would take files and secrets apart.
		left := variable("$left")
		return let("$left", r.rewrite(n.Left), &ast.ConditionalNode{Cond: call("isNull", left), Exp1: r.rewrite(n.Right), Exp2: left})
	case "contains", "startsWith", "endsWith", "matches":
		text := func(node ast.Node) ast.Node { return call("searched", constant(n.Operator), r.rewrite(node)) }
		rewritten := &ast.BinaryNode{Operator: n.Operator, Left: text(n.Left), Right: text(n.Right)}
		if pattern, fixed := n.Right.(*ast.StringNode); fixed && n.Operator == "matches" {
			if _, err := regexp.Compile(pattern.Value); err != nil {
				return r.refuse(pattern, "%v", err)
			}
			rewritten.Right = pattern
		}
		return rewritten
	}
	return call("operate", constant(n.Operator), r.rewrite(n.Left), r.rewrite(n.Right))
}

// path rewrites a row of members, slices and method calls, and reports whether it has a `?.`.
func (r *rewriter) path(node ast.Node) (rewritten ast.Node, optional bool) {
	r.nodes++
	switch n := node.(type) {
	case *ast.ChainNode:
		return r.path(n.Node)
	case *ast.MemberNode:
		if vars := r.asVars(n.Node); vars != nil {
			return call("var", r.rewrite(vars), r.rewrite(n.Property), constant(r.defaulted[vars])), r.defaulted[vars]
		}
		base, optional := r.path(n.Node)
		return call("member", base, constant(n.Optional), r.rewrite(n.Property)), optional || n.Optional
	case *ast.SliceNode:
		base, optional := r.path(n.Node)
		return call("slice", base, constant(n.Optional), r.rewrite(n.From), r.rewrite(n.To)), optional || n.Optional
	case *ast.CallNode:
		method, isMethod := n.Callee.(*ast.MemberNode)
		if !isMethod {
			return r.function(n, n.Callee.String(), n.Arguments), false
		}
		base, optional := r.path(method.Node)
		args := append([]ast.Node{base, constant(method.Optional), r.rewrite(method.Property)}, r.all(n.Arguments)...)
		return call("method", args...), optional || method.Optional
	}
	return r.rewrite(node), false
}

func (r *rewriter) function(n ast.Node, name string, args []ast.Node) ast.Node {
	f := functions[name]
	switch count := len(args); {
	case f.run == nil:
		return r.refuse(n, "there is no function %s", name)
	case count < f.least || count > f.most:
		return r.refuse(n, "%s takes %s, not %d", name, f.arity(), count)
	}
	r.volatile = r.volatile || volatile[name]
	return call("function", append([]ast.Node{constant(name)}, r.all(args)...)...)
}

// loops are the functions that take a predicate.
var loops = []string{
	"all", "none", "any", "one", "filter", "map", "count", "sum",
	"find", "findIndex", "findLast", "findLastIndex", "groupBy", "sortBy", "reduce",
}

func (r *rewriter) loopOf(n *ast.BuiltinNode) ast.Node {
	list := call("list", constant(n.Name), r.rewrite(n.Arguments[0]))
	var body ast.Node = &ast.PointerNode{}
	var rest []ast.Node
	if len(n.Arguments) > 1 {
		outer := r.loop
		r.loop = n.Name
		body = r.rewrite(n.Arguments[1].(*ast.PredicateNode).Node)
		r.loop = outer
		rest = r.all(n.Arguments[2:])
	}
	over := func(name string, list, mark, body ast.Node, rest ...ast.Node) ast.Node {
		return &ast.BuiltinNode{Name: name, Arguments: append([]ast.Node{list, call("turn", mark, body)}, rest...)}
	}
	// The result of a map is as long as its list, so it is paid for before the first turn.
	mapped := func(list ast.Node) ast.Node { return over("map", call("built", list), call("mark"), body) }
	switch n.Name {
	case "reduce":
		if len(rest) > 0 {
			rest[0] = call("box", rest[0])
		} else {
			list = call("boxFirst", list)
		}
		// Each turn's result replaces the one before, so all turns share one mark.
		reduced := over(n.Name, variable("$list"), variable("$mark"), body, rest...)
		return let("$list", list, let("$mark", call("mark"), call("unbox", reduced)))
	case "sum", "groupBy", "sortBy":
		keys := mapped(variable("$list"))
		return let("$list", list, call(n.Name, append([]ast.Node{variable("$list"), keys}, rest...)...))
	case "map":
		return mapped(list)
	case "filter":
		return call("built", over(n.Name, list, call("mark"), call("condition", body)))
	}
	return over(n.Name, list, call("mark"), call("condition", body))
}
