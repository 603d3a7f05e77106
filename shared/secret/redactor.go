package secret

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Redactor replaces secrets, and the forms in which services echo them, with Mask.
// Its zero value is ready. Add must not run at the same time as another method.
type Redactor struct {
	forms []string
}

// Add makes the redactor mask a value from now on. A blank value is ignored.
func (r *Redactor) Add(value string) {
	if strings.TrimSpace(value) == "" || slices.Contains(r.forms, value) {
		return
	}
	forms := slices.Concat(r.forms, echoes(value))
	slices.Sort(forms)
	r.forms = slices.Compact(forms)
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
