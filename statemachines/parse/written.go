package parse

import (
	"cmp"

	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// written shows the settings of an action or a trigger to its spec. It implements setting.Written.
type written struct {
	r        *reader
	node     *yamldoc.Node
	fields   fields
	settings setting.List
}

func (w written) Has(name string) bool {
	_, ok := w.fields.get(name)
	return ok
}

func (w written) Lacks(name string) bool { return w.fields.lacks(name) }

func (w written) Understood() bool { return len(w.fields.unknown) == 0 }

func (w written) Value(name string) any { return w.fields.entries[name].Value.Value() }

func (w written) IsExpression(name string) bool {
	e, ok := w.fields.get(name)
	return ok && e.Value.HasExpression()
}

func (w written) Literal(name, want string) (string, bool) {
	if e, ok := w.fields.get(name); ok {
		return w.r.literal(e, want)
	}
	return "", false
}

func (w written) Word(name string) string {
	e, ok := w.fields.get(name)
	s := w.settings.Get(name)
	// Any other type may be an expression, and has already refused a list or a map.
	if !ok || s.Type != setting.Word && (!e.Value.IsScalar() || e.Value.HasExpression()) {
		return ""
	}
	word, _ := w.r.word(e, s.Words)
	return word
}

func (w written) Flag(name string) (value, ok bool) {
	if e, ok := w.fields.get(name); ok {
		return w.r.flag(e)
	}
	return false, false
}

func (w written) Errorf(name, format string, args ...any) {
	w.r.Errorf(cmp.Or(w.fields.entries[name].Value, w.node).Position, format, args...)
}

func (w written) KeyErrorf(name, format string, args ...any) {
	w.r.Errorf(cmp.Or(w.fields.entries[name].Key, w.node).Position, format, args...)
}
