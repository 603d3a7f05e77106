package expression

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// VarPrefix starts the name of the environment variable that sets a var.
const VarPrefix = "REPRISE_VAR_"

// readVar gives `vars.NAME`. With a default, a var that nothing defines ends its path as `?.` would.
func readVar(vars, key any, hasDefault bool) any {
	defined, _ := vars.(map[string]any)
	name := keyOf(key)
	if value, found := defined[name]; found {
		return value
	}
	if hasDefault {
		return absent{}
	}
	panic(fmt.Errorf(`the var %s is not defined: add it under "vars" in reprise.yaml, set %s%[1]s, or give a default with ??`, name, VarPrefix))
}

// asVars returns the node if it names the variable `vars`.
func (r *rewriter) asVars(node ast.Node) *ast.IdentifierNode {
	if name, ok := node.(*ast.IdentifierNode); ok && name.Value == "vars" && !slices.Contains(r.bound, name.Value) {
		return name
	}
	return nil
}

// markDefaulted notes the variables whose paths give the left side of a `??` its value.
func (r *rewriter) markDefaulted(node ast.Node) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		r.defaulted[n] = true
	case *ast.ChainNode:
		r.markDefaulted(n.Node)
	case *ast.MemberNode:
		r.markDefaulted(n.Node)
	case *ast.SliceNode:
		r.markDefaulted(n.Node)
	case *ast.ConditionalNode:
		r.markDefaulted(n.Exp1)
		r.markDefaulted(n.Exp2)
	case *ast.BinaryNode:
		if n.Operator == "??" {
			r.markDefaulted(n.Right)
		}
	}
}
