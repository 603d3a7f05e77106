package flowtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/duration"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// The readers of single values. Each reports a fault and carries on, and takes nil for a key that
// was left out.

func absent(n *yamldoc.Node) bool { return n == nil || n.Kind == yamldoc.Null }

// entries gives a map's entries.
func (r *reader) entries(n *yamldoc.Node, what string) []yamldoc.Entry {
	if absent(n) {
		return nil
	}
	if n.Kind != yamldoc.Map {
		r.Expected(n, what, "a map")
	}
	return n.Entries
}

// keys reports the keys of a map that are not among the known.
func (r *reader) keys(n *yamldoc.Node, what string, known ...string) {
	for _, entry := range r.entries(n, what) {
		if key := entry.Key; !slices.Contains(known, key.Text) {
			r.Errorf(key.Position, "unknown key %q in %s%s", key.Text, what, advice(key.Text, known))
		}
	}
}

func advice(word string, choices []string) string {
	const mostListed = 20
	if hint := suggest.DidYouMean(word, choices); hint != "" || len(choices) == 0 || len(choices) > mostListed {
		return hint
	}
	return "; expected one of " + strings.Join(choices, ", ")
}

func (r *reader) text(n *yamldoc.Node, what string) string {
	if absent(n) {
		return ""
	}
	if n.Kind == yamldoc.List || n.Kind == yamldoc.Map {
		r.Expected(n, what, "text")
	}
	return n.Text
}

func (r *reader) word(n *yamldoc.Node, what string, choices []string) string {
	word := r.text(n, what)
	if n != nil && n.Kind != yamldoc.List && n.Kind != yamldoc.Map && n.Kind != yamldoc.Invalid && !slices.Contains(choices, word) {
		r.Errorf(n.Position, "%q is not %s%s", word, what, advice(word, choices))
	}
	return word
}

func (r *reader) flag(n *yamldoc.Node, what string) bool {
	if n != nil && n.Kind != yamldoc.Bool {
		r.Expected(n, what, "true or false")
	}
	return n.Value() == true
}

func (r *reader) count(n *yamldoc.Node, what string) {
	if n == nil {
		return
	}
	if count, err := strconv.Atoi(n.Text); n.Kind != yamldoc.Number || err != nil || count < 0 {
		r.Expected(n, what, "a whole number from 0")
	}
}

func (r *reader) duration(n *yamldoc.Node, what string) time.Duration {
	text := r.text(n, what)
	if text == "" {
		return 0
	}
	length, err := duration.Parse(text)
	if err != nil {
		r.Errorf(n.Position, "%v", err)
	}
	return length
}

// oneOrMany reads a value that may stand for a list of one.
func oneOrMany(n *yamldoc.Node) []*yamldoc.Node {
	switch {
	case absent(n):
		return nil
	case n.Kind == yamldoc.List:
		return n.Items
	}
	return []*yamldoc.Node{n}
}

// jsonOf gives nil for a key that was left out.
func jsonOf(n *yamldoc.Node) json.RawMessage {
	if n == nil {
		return nil
	}
	return encode(n.Value())
}

// encode is for trees and views, which always encode.
func encode(value any) []byte {
	text, _ := jsonvalue.Marshal(value)
	return text
}

// treeOf gives a view as users see it.
func treeOf(value any) any {
	tree, _ := jsonvalue.Decode(encode(value))
	return tree
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
