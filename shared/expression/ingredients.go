package expression

import (
	"strconv"

	"github.com/expr-lang/expr/ast"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// ingredientsOf lists the fixed paths whose values always go into an expression's result: by `+`,
// in a list or a map, or through a function. It leaves out those behind `??` or a condition.
func ingredientsOf(node ast.Node) (paths [][]string) {
	var parts []ast.Node
	switch node := node.(type) {
	case *ast.BinaryNode:
		if node.Operator == "+" {
			parts = []ast.Node{node.Left, node.Right}
		}
	case *ast.ArrayNode:
		parts = node.Nodes
	case *ast.MapNode:
		parts = node.Pairs
	case *ast.PairNode:
		parts = []ast.Node{node.Value}
	case *ast.CallNode:
		parts = node.Arguments
	case *ast.BuiltinNode:
		parts = node.Arguments
	default:
		if path := fixedPath(node); path != nil {
			return [][]string{path}
		}
	}
	for _, part := range parts {
		paths = append(paths, ingredientsOf(part)...)
	}
	return paths
}

// fixedPath is nil unless the node names a variable, or a part of one by constant names.
func fixedPath(node ast.Node) []string {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return []string{node.Value}
	case *ast.ChainNode:
		return fixedPath(node.Node)
	case *ast.MemberNode:
		if path := fixedPath(node.Node); path != nil {
			switch name := node.Property.(type) {
			case *ast.StringNode:
				return append(path, name.Value)
			case *ast.IntegerNode:
				return append(path, strconv.Itoa(name.Value))
			}
		}
	}
	return nil
}

// showIngredients passes on the value of each ingredient, but for the members of a file or a secret.
func (p *program) showIngredients(env Env, see func(any)) {
	for _, path := range p.ingredients {
		switch jsonvalue.At(map[string]any(env), path[:len(path)-1]...).(type) {
		case map[string]any, []any:
			see(jsonvalue.At(map[string]any(env), path...))
		}
	}
}
