package workflow

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

// A kind with no row would be taken for an action, so the constants are read from the source.
func TestEveryFlowNodeHasARow(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "kind.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	var declared []Kind
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && strings.HasPrefix(group.Doc.Text(), "The flow nodes") {
			for _, constant := range group.Specs {
				declared = append(declared, Kind(strings.Trim(constant.(*ast.ValueSpec).Values[0].(*ast.BasicLit).Value, `"`)))
			}
		}
	}
	if !slices.Equal(declared, Kinds()) {
		t.Errorf("kind.go declares %v, and the table has rows for %v", declared, Kinds())
	}
}

func TestTraitsAgree(t *testing.T) {
	for _, kind := range Kinds() {
		traits := kind.Traits()
		if kind.IsAction() || traits.Doc == "" || traits.Inline && (traits.Waits || kind.IsContainer()) || traits.ByItem != (traits.Children == Body) {
			t.Errorf("the row %+v contradicts itself", traits)
		}
	}
	if !HTTP.IsAction() || !Kind("made_up").IsAction() || Kind("").IsAction() {
		t.Error("an action is any named kind that has no row")
	}
}
