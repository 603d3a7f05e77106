package expression

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// Mention is one use of a variable: `steps.charge.output.body` has the Root "steps", the Name
// "charge" and the Part "output". Name and Part are empty where they are absent or computed.
type Mention struct {
	// Offset is in bytes from the start of the template's text.
	Offset           int
	Root, Name, Part string
	// HasDefault is set if a `??` stands in for it, as in `vars.LIMIT ?? 10`.
	HasDefault bool
}

// visitor makes an ast.Visitor of a function. A node is visited after its children.
type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// use is a variable and the fixed names that follow it.
type use struct {
	root  *ast.IdentifierNode
	names []string
}

func (u *use) name(i int) string {
	if i < len(u.names) {
		return u.names[i]
	}
	return ""
}

// usesOf lists the uses of the given variables, in the order written.
func usesOf(tree ast.Node, variables map[*ast.IdentifierNode]bool) []*use {
	var uses []*use
	endingAt := map[ast.Node]*use{}
	ast.Walk(&tree, visitor(func(node *ast.Node) {
		// The parser shares a node between two parents in `a < b < c` and `a ?: b`.
		if endingAt[*node] != nil {
			return
		}
		switch node := (*node).(type) {
		case *ast.IdentifierNode:
			if variables[node] {
				endingAt[node] = &use{root: node}
				uses = append(uses, endingAt[node])
			}
		case *ast.ChainNode:
			endingAt[node] = endingAt[node.Node]
		case *ast.MemberNode:
			name, fixed := node.Property.(*ast.StringNode)
			if found := endingAt[node.Node]; found != nil && fixed {
				found.names = append(found.names, name.Value)
				endingAt[node] = found
			}
		}
	}))
	slices.SortFunc(uses, func(a, b *use) int { return cmp.Compare(a.root.Location().From, b.root.Location().From) })
	return uses
}

// record notes one use, unless it would hide what the expression reads.
func (p *program) record(u *use, offset int, hasDefault bool) error {
	root, name := u.root.Value, u.name(0)
	refs := Refs{Roots: []string{root}}
	switch {
	case root == "$env":
		return syntaxError(offset, "$env is not allowed: name the variable, as in input.order")
	case root == "steps" && name == "":
		return syntaxError(offset, "steps must be followed by a step's id, as in steps.charge.output")
	case root == "secrets" && name == "":
		return syntaxError(offset, "secrets must be followed by a secret's name, as in secrets.API_KEY")
	case root == "steps":
		refs.Steps = []StepRef{{ID: name, Part: u.name(1), Member: u.name(2)}}
	case root == "previous":
		refs.Previous = []StepRef{{ID: name, Part: u.name(1), Member: u.name(2)}}
	case root == "secrets":
		refs.Secrets = []string{name}
	case root == "vars" && name != "":
		refs.Vars = []string{name}
	case root == "input":
		refs.Input = make([]jsonvalue.Path, 1)
		copy(refs.Input[0][:], u.names)
	}
	if step := slices.Concat(refs.Steps, refs.Previous); name != "" && len(step) > 0 && step[0].ReadsOutput() {
		refs.Outputs = []OutputRef{{ID: name}}
		copy(refs.Outputs[0].Path[:], u.names[min(2, len(u.names)):])
	}
	p.refs = p.refs.With(refs)
	p.mentions = append(p.mentions, Mention{Offset: offset, Root: root, Name: name, Part: u.name(1), HasDefault: hasDefault})
	return nil
}
