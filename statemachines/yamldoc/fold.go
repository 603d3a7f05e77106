package yamldoc

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// keysPerFold is how many keys of one mapping the parser gets in a row. Its time grows with the square of that.
const keysPerFold = 128

// folds breaks up long block mappings for the parser: each further group of keys is indented by one
// column under a made-up key. After parsing, the groups are put back into their mapping.
type folds struct {
	// keys holds the made-up keys, and shifts by how many columns each real token was moved.
	keys   map[*token.Token]bool
	shifts map[*token.Token]int
	// open holds the mappings around the current token, outermost first.
	open []openMapping
}

type openMapping struct {
	column, keys int
	// shift applies to all that is in the mapping from here on, and outerShift to the mapping itself.
	shift, outerShift int
}

// fold gives the tokens to parse.
func (f *folds) fold(tokens token.Tokens) (folded token.Tokens) {
	f.keys, f.shifts, f.open = map[*token.Token]bool{}, map[*token.Token]int{}, []openMapping{{}}
	brackets := 0
	for _, t := range tokens {
		switch {
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			brackets = max(brackets-1, 0)
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			f.open = f.open[:1]
		case brackets == 0 && t.NextType() == token.MappingValueType:
			folded = append(folded, f.beforeKey(t)...)
		case brackets == 0 && slices.Contains(entryOpeners, t.Type):
			f.leaveDeeperThan(t.Position.Column)
		}
		if shift := f.innermost().shift; shift > 0 {
			f.shifts[t], t.Position.Column = shift, t.Position.Column+shift
		}
		folded = append(folded, t)
	}
	return folded
}

// entryOpeners may stand in front of a key or an item, and then give its column.
var entryOpeners = []token.Type{token.SequenceEntryType, token.MappingKeyType, token.AnchorType, token.AliasType, token.TagType}

func (f *folds) innermost() *openMapping { return &f.open[len(f.open)-1] }

func (f *folds) leaveDeeperThan(column int) {
	for f.innermost().column > column {
		f.open = f.open[:len(f.open)-1]
	}
}

// beforeKey counts a key, and gives the made-up one if a new group begins with it.
func (f *folds) beforeKey(key *token.Token) token.Tokens {
	column := key.Position.Column
	if f.leaveDeeperThan(column); f.innermost().column < column {
		f.open = append(f.open, openMapping{column: column, shift: f.innermost().shift, outerShift: f.innermost().shift})
	}
	mapping := f.innermost()
	if mapping.keys++; mapping.keys <= keysPerFold {
		return nil
	}
	mapping.keys, mapping.shift = 1, mapping.outerShift+1
	// On a line of its own, which no real token has.
	line, at := -1-len(f.keys), column+mapping.outerShift
	madeUp := token.String("", "", &token.Position{Line: line, Column: at})
	f.keys[madeUp] = true
	return token.Tokens{madeUp, token.MappingValue(&token.Position{Line: line, Column: at + 1})}
}

// unfold undoes it all, in the tokens and in the file, which is nil after a syntax error.
func (f *folds) unfold(file *ast.File) {
	for t, shift := range f.shifts {
		t.Position.Column -= shift
	}
	if file == nil || len(f.keys) == 0 {
		return
	}
	for _, node := range ast.FilterFile(ast.MappingType, file) {
		mapping, _ := node.(*ast.MappingNode)
		var entries []*ast.MappingValueNode
		for _, entry := range mapping.Values {
			if group, isMapping := entry.Value.(*ast.MappingNode); isMapping && f.keys[entry.Key.GetToken()] {
				entries = append(entries, group.Values...)
			} else {
				entries = append(entries, entry)
			}
		}
		mapping.Values = entries
	}
}
