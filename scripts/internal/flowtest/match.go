package flowtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// Mismatch is one difference between what a test expects and what happened.
type Mismatch struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	// Subject is the path of the value under `expect`, as in output.items[2].id.
	Subject string `json:"subject"`
	// Want and Got are JSON, or words in parentheses.
	Want string `json:"want"`
	Got  string `json:"got"`
}

// The keys of the maps that stand for more than one value.
const (
	anyKey      = "$any"
	containsKey = "$contains"
)

const nothing = "(nothing)"

// matcher gathers the differences between expected nodes and trees of JSON.
type matcher struct{ found []Mismatch }

func (m *matcher) add(at yamldoc.Position, subject, want, got string) {
	m.found = append(m.found, Mismatch{Line: at.Line, Column: at.Column, Subject: subject, Want: want, Got: got})
}

func (m *matcher) differs(want *yamldoc.Node, subject string, got any) {
	m.add(want.Position, subject, string(jsonOf(want)), string(encode(got)))
}

// strictness says what a map may have besides the keys that are expected.
type strictness bool

const (
	exactly strictness = true
	partly  strictness = false
)

// match does nothing for a nil want. Lists must be equally long, whatever the strictness.
func (m *matcher) match(want *yamldoc.Node, subject string, got any, strict strictness) {
	if want == nil {
		return
	}
	fields, isMap := got.(map[string]any)
	items, isList := got.([]any)
	switch {
	case len(want.Entries) == 1 && want.Get(anyKey).Value() == true:
	case len(want.Entries) == 1 && want.Get(containsKey) != nil:
		m.contains(want.Get(containsKey), subject, got)
	case want.Get(sha256Key) != nil:
		m.file(want, subject, got)
	case want.Kind == yamldoc.Map && isMap:
		m.matchMap(want, subject, fields, strict)
	case want.Kind == yamldoc.List && isList && len(want.Items) == len(items):
		for i, item := range want.Items {
			m.match(item, fmt.Sprintf("%s[%d]", subject, i), items[i], strict)
		}
	case want.Kind == yamldoc.Map || want.Kind == yamldoc.List || !sameScalar(want.Value(), got):
		m.differs(want, subject, got)
	}
}

func (m *matcher) matchMap(want *yamldoc.Node, subject string, fields map[string]any, strict strictness) {
	for _, entry := range want.Entries {
		inner := subject + "." + entry.Key.Text
		if got, present := fields[entry.Key.Text]; present {
			m.match(entry.Value, inner, got, strict)
		} else if strict == exactly || entry.Value.Kind != yamldoc.Null {
			m.add(entry.Key.Position, inner, string(jsonOf(entry.Value)), nothing)
		}
	}
	// A test cannot know a file's route.
	if _, isFile := client.FileOf(fields); strict == partly || isFile && len(want.Entries) > 0 {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if want.Get(key) == nil {
			m.add(want.Position, subject+"."+key, nothing, string(encode(fields[key])))
		}
	}
}

// contains looks for text in text, keys in a map, or an item in a list.
func (m *matcher) contains(want *yamldoc.Node, subject string, got any) {
	found := false
	switch got := got.(type) {
	case map[string]any:
		m.match(want, subject, got, partly)
		return
	case string:
		found = want.Kind != yamldoc.Map && want.Kind != yamldoc.List && strings.Contains(got, want.Text)
	case []any:
		found = slices.ContainsFunc(got, func(item any) bool {
			return holds(func(m *matcher) { m.match(want, "", item, partly) })
		})
	}
	if !found {
		m.add(want.Position, subject, "(something with "+string(jsonOf(want))+" in it)", string(encode(got)))
	}
}

// record matches one of Reprise's own records, in which a sentence need only be quoted in part
// and an error may be given by its category.
func (m *matcher) record(want *yamldoc.Node, subject string, got any) {
	fields, isMap := got.(map[string]any)
	if want.Kind != yamldoc.Map || !isMap || want.Get(anyKey) != nil {
		m.match(want, subject, got, partly)
		return
	}
	for _, entry := range want.Entries {
		key, inner := entry.Key.Text, subject+"."+entry.Key.Text
		switch {
		case key == "error":
			m.failure(entry.Value, inner, fields[key])
		case (key == "message" || key == "reason") && entry.Value.Kind != yamldoc.Map:
			m.contains(entry.Value, inner, fields[key])
		default:
			m.match(entry.Value, inner, fields[key], partly)
		}
	}
}

func (m *matcher) failure(want *yamldoc.Node, subject string, got any) {
	if fields, isMap := got.(map[string]any); isMap && want.Kind == yamldoc.String {
		m.match(want, subject+".category", fields["category"], partly)
	} else {
		m.record(want, subject, got)
	}
}

func holds(check func(*matcher)) bool {
	var m matcher
	check(&m)
	return len(m.found) == 0
}

func sameScalar(want, got any) bool {
	a, isNumber := want.(json.Number)
	b, alsoNumber := got.(json.Number)
	if !isNumber || !alsoNumber || a == b {
		return want == got
	}
	x, readsX := new(big.Rat).SetString(string(a))
	y, readsY := new(big.Rat).SetString(string(b))
	return readsX && readsY && x.Cmp(y) == 0
}
