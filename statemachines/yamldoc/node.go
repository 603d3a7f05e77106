package yamldoc

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Opening starts an expression.
const Opening = "${{"

// NodeKind is the type of a YAML value.
type NodeKind int

// The kinds of value.
const (
	// Invalid stands for a value that could not be read. Its problem is already reported.
	Invalid NodeKind = iota
	Null
	Bool
	Number
	String
	List
	Map
)

// Position is a place in a file. Both numbers count from 1.
type Position struct{ Line, Column int }

// Node is a YAML value with its place. An alias is the very node that it names.
type Node struct {
	Position
	Kind NodeKind
	// Text is a string's content, or any other scalar as it was typed.
	Text    string
	Items   []*Node
	Entries []Entry

	number json.Number
	// size is about the bytes that the value takes when written out, and depth its levels.
	size, depth int
}

// Entry is one key of a map, with its value.
type Entry struct{ Key, Value *Node }

// Get returns the value under a key, or nil. It may be called on nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, entry := range n.Entries {
		if entry.Key.Text == key {
			return entry.Value
		}
	}
	return nil
}

// Value gives the tree as jsonvalue.Decode would: numbers are json.Number. It may be called on nil.
func (n *Node) Value() any {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case Bool:
		return strings.EqualFold(n.Text, "true")
	case Number:
		return n.number
	case String:
		return n.Text
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Map:
		fields := make(map[string]any, len(n.Entries))
		for _, entry := range n.Entries {
			fields[entry.Key.Text] = entry.Value.Value()
		}
		return fields
	default:
		return nil
	}
}

// Number is a number as JSON spells it, and empty for any other value.
func (n *Node) Number() json.Number { return n.number }

// Depth counts the levels of lists and maps in the value.
func (n *Node) Depth() int { return n.depth }

// Describe names the value in a message: `a list`, `the text "soon"`.
func (n *Node) Describe() string {
	switch n.Kind {
	case Bool:
		return n.Text
	case Number:
		return "the number " + Shorten(n.Text)
	case String:
		return "the text " + Quote(n.Text)
	case List:
		return "a list"
	case Map:
		return "a map"
	default:
		return "an empty value"
	}
}

// IsScalar reports whether the value is text, a number or a boolean.
func (n *Node) IsScalar() bool { return n.Kind == Bool || n.Kind == Number || n.Kind == String }

// HasExpression reports whether the value is text with an expression in it.
func (n *Node) HasExpression() bool { return n.Kind == String && strings.Contains(n.Text, Opening) }

// WithText is a string at the same place.
func (n *Node) WithText(text string) *Node {
	return &Node{Position: n.Position, Kind: String, Text: text}
}

// Walk visits the node and every value within it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, item := range n.Items {
		item.Walk(visit)
	}
	for _, entry := range n.Entries {
		entry.Value.Walk(visit)
	}
}

// OneOrMany reads a value that may stand for a list of one.
func OneOrMany(n *Node) []*Node {
	if n.Kind == List {
		return n.Items
	}
	return []*Node{n}
}

// Quote puts the start of a text in quotes, for a message.
func Quote(text string) string { return fmt.Sprintf("%q", Shorten(text)) }

// Shorten cuts a text to a length that suits a message.
func Shorten(text string) string {
	if start := fmt.Sprintf("%.80s", text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

// What names the entry in a message.
func (e Entry) What() string { return Quote(e.Key.Text) }

// At follows keys and list positions as far as they lead.
func (n *Node) At(path []string) *Node {
	for _, part := range path {
		if i, err := strconv.Atoi(part); err == nil && i >= 0 && i < len(n.Items) {
			n = n.Items[i]
		} else if inner := n.Get(part); inner != nil {
			n = inner
		}
	}
	return n
}

// Object builds a map of values that were read elsewhere in the file.
func Object(at Position, values map[string]*Node) *Node {
	n := &Node{Position: at, Kind: Map}
	for name, value := range values {
		n.Entries = append(n.Entries, Entry{Key: n.WithText(name), Value: value})
		n.depth = max(n.depth, value.depth)
	}
	return n
}

// WithEntries is a map at the same place.
func (n *Node) WithEntries(entries []Entry) *Node {
	made := &Node{Position: n.Position, Kind: Map, Entries: entries}
	for _, entry := range entries {
		made.depth = max(made.depth, entry.Value.depth+1)
	}
	return made
}
