package yamldoc

import (
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/reprise/reprise/shared/limits"
)

// treeBuilder turns the library's syntax tree into Nodes. Aliases share their anchor's Node and
// only add to size, so a file that would expand past the limit is refused without expanding it.
type treeBuilder struct {
	*Document
	anchors map[string]*Node
	size    int
	// misread is set once the tree is not what its author meant, so that checking it would only add noise.
	misread bool
}

func (b *treeBuilder) build(syntax ast.Node) *Node {
	if syntax == nil {
		return &Node{Position: FileStart, Kind: Null}
	}
	at := positionOf(syntax.GetToken())
	switch syntax := syntax.(type) {
	case *ast.MappingNode:
		if !syntax.IsFlowStyle && len(syntax.Values) > 0 {
			at = positionOf(syntax.Values[0].Key.GetToken())
		}
		return b.mapping(at, syntax.Values)
	case *ast.MappingValueNode:
		return b.mapping(positionOf(syntax.Key.GetToken()), []*ast.MappingValueNode{syntax})
	case *ast.MappingKeyNode:
		return b.build(syntax.Value)
	case *ast.SequenceNode:
		return b.list(at, syntax)
	case *ast.AnchorNode:
		node := b.build(syntax.Value)
		b.anchors[syntax.Name.GetToken().Value] = node
		return node
	case *ast.AliasNode:
		return b.alias(at, syntax.Value.GetToken().Value)
	case *ast.TagNode:
		return b.tagged(at, syntax.Start.Value, b.build(syntax.Value))
	case *ast.LiteralNode:
		return &Node{Position: at, Kind: String, Text: syntax.Value.Value, size: len(syntax.Value.Value)}
	}
	t := syntax.GetToken()
	switch t.Type {
	case token.SingleQuoteType, token.DoubleQuoteType:
		return &Node{Position: at, Kind: String, Text: t.Value, size: len(t.Value) + 2}
	case token.ImplicitNullType:
		return &Node{Position: at, Kind: Null}
	}
	return b.plain(b.startOf(t), t.Value)
}

// holding counts a child toward the node's size and depth.
func (n *Node) holding(child *Node) *Node {
	n.size, n.depth = n.size+child.size+1, max(n.depth, child.depth+1)
	return child
}

func (b *treeBuilder) list(at Position, syntax *ast.SequenceNode) *Node {
	list := &Node{Position: at, Kind: List, size: 2, depth: 1}
	for _, value := range syntax.Values {
		item := b.build(value)
		// After a bare dash, the library takes the enclosing map's next keys for the item.
		if block, ok := value.(*ast.MappingNode); ok && !block.IsFlowStyle && !syntax.IsFlowStyle && item.Column <= at.Column {
			b.Errorf(item.Position, `the list item before this line is empty: remove its "-", or indent what belongs to it`)
			b.misread = true
		}
		list.Items = append(list.Items, list.holding(item))
	}
	return list
}

func (b *treeBuilder) alias(at Position, name string) *Node {
	node := b.anchors[name]
	switch {
	case node == nil:
		b.Errorf(at, "the alias *%s has no anchor &%[1]s before it; if it is text, put it in quotes", Shorten(name))
	case b.size > limits.WorkflowFileBytes:
	default:
		if b.size += node.size - len(name) - 1; b.size <= limits.WorkflowFileBytes {
			return node
		}
		b.misread = true
		b.Errorf(at, "with its aliases expanded, the file is larger than the limit of %s", fileLimit)
	}
	return &Node{Position: at}
}

func (b *treeBuilder) mapping(at Position, pairs []*ast.MappingValueNode) *Node {
	node := &Node{Position: at, Kind: Map, size: 2, depth: 1}
	keys := map[string]*Node{}
	add := func(entry Entry) {
		keys[entry.Key.Text] = entry.Key
		node.Entries = append(node.Entries, Entry{Key: node.holding(entry.Key), Value: node.holding(entry.Value)})
	}
	var merged []*Node
	for _, pair := range pairs {
		if pair.Key.IsMergeKey() {
			merged = append(merged, OneOrMany(b.build(pair.Value))...)
			continue
		}
		key, value := b.build(pair.Key), b.build(pair.Value)
		if value.Kind == Null && value.Text == "" {
			value = &Node{Position: key.Position, Kind: Null}
		}
		switch first := keys[key.Text]; {
		case key.Kind == List || key.Kind == Map || key.Kind == Invalid:
			b.Expected(key, "a key", "text")
		case strings.HasPrefix(key.Text, noBreakSpace) && pair.Key.GetToken().Type == token.StringType:
			b.Errorf(key.Position, "%s", noBreakFault)
			b.misread = true
		case first != nil:
			b.Errorf(key.Position, "duplicate key %s: it is already on line %d", Quote(key.Text), first.Line)
		default:
			add(Entry{Key: key, Value: value})
		}
	}
	for _, source := range merged {
		if source.Kind != Map {
			b.Expected(source, `what "<<" merges`, "a map")
			return &Node{Position: at}
		}
		for _, entry := range source.Entries {
			if keys[entry.Key.Text] == nil {
				add(entry)
			}
		}
	}
	return node
}

var kindOfTag = map[string]NodeKind{
	"!!null": Null, "!!bool": Bool, "!!int": Number, "!!float": Number, "!!seq": List, "!!map": Map,
}

func (b *treeBuilder) tagged(at Position, tag string, node *Node) *Node {
	if tag == "!!str" && node.Kind != List && node.Kind != Map {
		return &Node{Position: node.Position, Kind: String, Text: node.Text, size: node.size}
	}
	kind, known := kindOfTag[tag]
	if known && node.Kind == String {
		node = b.typed(node.Position, node.Text)
	}
	if known && node.Kind == kind {
		return node
	}
	b.Errorf(at, "the tag %s is not supported here; if it is text, put it in quotes", Quote(tag))
	return &Node{Position: at}
}
