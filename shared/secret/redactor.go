package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Redactor replaces secrets, and the forms in which services echo them, with Mask.
// Its zero value is ready. Add must not run at the same time as another method.
type Redactor struct {
	forms []string
	// sources gives, for each form, the secret that it is a form of.
	sources map[string]string
}

// Add makes the redactor mask a value from now on. A blank value is ignored.
func (r *Redactor) Add(value string) {
	if strings.TrimSpace(value) == "" || slices.Contains(r.forms, value) {
		return
	}
	if r.sources == nil {
		r.sources = map[string]string{}
	}
	for _, form := range echoes(value) {
		if _, known := r.sources[form]; !known {
			r.forms, r.sources[form] = append(r.forms, form), value
		}
	}
	for _, part := range inAddress(value) {
		r.Add(part)
	}
}

// Empty reports whether there is nothing to mask.
func (r *Redactor) Empty() bool { return r == nil || len(r.forms) == 0 }

type span struct{ from, to int }

// Text masks the secrets in a text. Secrets that overlap become one mask, so that no part of
// the longer one is left. A mask that is already there stays as it is.
func (r *Redactor) Text(text string) string {
	if r.Empty() || !slices.ContainsFunc(r.forms, func(form string) bool { return strings.Contains(text, form) }) {
		return text
	}
	spans := find(nil, text, Mask)
	for _, form := range r.forms {
		spans = find(spans, text, form)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	var masked strings.Builder
	done := 0
	for _, next := range spans {
		if next.from >= done {
			masked.WriteString(text[done:next.from])
			masked.WriteString(Mask)
		}
		done = max(done, next.to)
	}
	masked.WriteString(text[done:])
	return masked.String()
}

func find(spans []span, text, form string) []span {
	for at := 0; ; {
		i := strings.Index(text[at:], form)
		if i < 0 {
			return spans
		}
		spans = append(spans, span{at + i, at + i + len(form)})
		at += i + len(form)
	}
}

// within lists, in order, the secrets of which the data holds some form.
func (r *Redactor) within(data []byte) (found []string) {
	if r.Empty() {
		return nil
	}
	for _, form := range r.forms {
		if bytes.Contains(data, []byte(form)) {
			found = append(found, r.sources[form])
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Of a list or an object made from secrets, only so many texts of at least this length are
// masked in echoes. Masking every "ok" and "1" would garble the answer.
const (
	maskedParts  = 100
	shortestPart = 6
)

// AddParts is Add for a text or a number of at least the given length, and for those in a tree.
func (r *Redactor) AddParts(tree any, shortest int) {
	left := maskedParts
	r.addParts(tree, shortest, &left)
}

func (r *Redactor) addParts(tree any, shortest int, left *int) {
	var parts []any
	switch node := tree.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(node)) {
			parts = append(parts, node[name])
		}
	case []any:
		parts = node
	case string, json.Number, int:
		if text := fmt.Sprint(node); len(text) >= shortest {
			r.Add(text)
			*left--
		}
	}
	for i := 0; i < len(parts) && *left > 0; i++ {
		r.addParts(parts[i], max(shortest, shortestPart), left)
	}
}

// Value returns a copy of a JSON tree with secrets masked in its keys, strings and numbers.
// A number that holds one becomes a string.
func (r *Redactor) Value(tree any) any {
	if r.Empty() {
		return tree
	}
	switch node := tree.(type) {
	case string:
		return r.Text(node)
	case json.Number:
		return r.number(node, node.String())
	case int:
		return r.number(node, strconv.Itoa(node))
	case []any:
		masked := make([]any, len(node))
		for i, child := range node {
			masked[i] = r.Value(child)
		}
		return masked
	case map[string]any:
		masked := make(map[string]any, len(node))
		// In key order, so that the same one is kept where two keys become one.
		for _, key := range slices.Sorted(maps.Keys(node)) {
			masked[r.Text(key)] = r.Value(node[key])
		}
		return masked
	}
	return tree
}

func (r *Redactor) number(value any, digits string) any {
	if masked := r.Text(digits); masked != digits {
		return masked
	}
	return value
}
