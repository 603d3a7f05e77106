package parse

import (
	"errors"
	"regexp"
	"strings"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// use is a string with expressions, kept until every step that it could name has been read.
type use struct {
	node     *yamldoc.Node
	template *expression.Template
	site     site
}

// value reads a tree whose strings may hold expressions. It returns nil for a faulty one.
func (r *reader) value(n *yamldoc.Node, at site) *expression.Value {
	if !r.checkData(n) {
		return nil
	}
	n.Walk(func(inner *yamldoc.Node) {
		r.checkPlaceholders(inner)
		r.CheckCut(inner, numberComment)
		if template := r.template(inner); template != nil {
			r.uses = append(r.uses, use{node: inner, template: template, site: at})
		}
		for _, entry := range inner.Entries {
			if entry.Key.HasExpression() {
				r.Errorf(entry.Key.Position, "an expression in a key is not evaluated; write the whole map as one expression")
			}
		}
	})
	if r.Failed() {
		return nil
	}
	value, err := expression.NewValue(n.Value())
	if err != nil {
		r.Errorf(n.Position, "%v", err)
		return nil
	}
	return value
}

// data reads a tree that is used as it is written.
func (r *reader) data(e yamldoc.Entry) any {
	if !r.checkData(e.Value) {
		return nil
	}
	e.Value.Walk(func(inner *yamldoc.Node) {
		if inner.HasExpression() {
			r.Warnf(inner.Position, "expressions are not evaluated in %s: this stays text", e.What())
		}
	})
	return e.Value.Value()
}

func (r *reader) checkData(n *yamldoc.Node) bool {
	if n.Depth() > limits.JSONDepth {
		r.Errorf(n.Position, "this value is nested deeper than the limit of %d levels", limits.JSONDepth)
		return false
	}
	return true
}

// template parses a string's expressions. It returns nil if there are none, or if they are faulty.
func (r *reader) template(n *yamldoc.Node) *expression.Template {
	if !n.HasExpression() || r.Full() {
		return nil
	}
	parsed, seen := r.templates[n.Text]
	if !seen {
		parsed.template, parsed.err = expression.Parse(n.Text)
		r.templates[n.Text] = parsed
	}
	if parsed.err == nil {
		return parsed.template
	}
	if syntax, ok := errors.AsType[*expression.SyntaxError](parsed.err); ok {
		at, hint := r.Within(n, syntax.Offset), ""
		if !strings.Contains(n.Text, "#") && cutByComment.MatchString(r.Line(at.Line)) {
			hint = `; YAML takes " #" for a comment, so put the value in quotes`
		}
		r.Errorf(at, "invalid expression: %s", syntax.Message+hint)
	} else {
		r.Errorf(n.Position, "invalid expression: %v", parsed.err)
	}
	return nil
}

var cutByComment = regexp.MustCompile(`\$\{\{[^}]* #.*\}\}`)

type parsedTemplate struct {
	template *expression.Template
	err      error
}

// single checks a value that is not literally of the wanted type, and so must be one expression.
func (r *reader) single(e yamldoc.Entry, want string) *yamldoc.Node {
	n := e.Value
	if !n.HasExpression() {
		r.Expected(n, e.What(), want+" or one ${{ expression }}")
		return &yamldoc.Node{Position: n.Position}
	}
	if text := strings.TrimRight(n.Text, " "); text != n.Text {
		n = n.WithText(text) // Text is of no use here, so the space is a slip.
	}
	if template := r.template(n); template != nil && !template.IsSingle() {
		r.Errorf(n.Position, "%s must be %s or one ${{ expression }}, but this gives text: put all of it inside one ${{ }}", e.What(), want)
	}
	return n
}

func (r *reader) condition(e yamldoc.Entry, at site) *expression.Value {
	if e.Value.Kind == yamldoc.Bool {
		return r.value(e.Value, at)
	}
	return r.value(r.single(e, "true, false"), at)
}

// textSetting takes a number or a boolean as the text that was typed.
func (r *reader) textSetting(e yamldoc.Entry) *yamldoc.Node {
	if !e.Value.IsScalar() {
		r.Expected(e.Value, e.What(), "text")
		return &yamldoc.Node{Position: e.Value.Position}
	}
	r.checkProse(e)
	return e.Value.WithText(e.Value.Text)
}

// urlSetting reads a URL. An id after a base that ends in a slash is rightly encoded, so the finding is only a warning.
func (r *reader) urlSetting(e yamldoc.Entry) *yamldoc.Node {
	n := r.textSetting(e)
	if template := r.template(n); template != nil {
		if offset, spelling, found := template.AfterBase(); found {
			r.Warnf(r.Within(n, offset), "this value is percent-encoded, so its slashes become %%2F; if it is a path, write %s, and if it is one segment, put a / before it", spelling)
		}
	}
	return n
}

func (r *reader) textsSetting(e yamldoc.Entry) *yamldoc.Node {
	if e.Value.Kind != yamldoc.List {
		return r.textSetting(e)
	}
	texts := &yamldoc.Node{Position: e.Value.Position, Kind: yamldoc.List}
	for _, item := range e.Value.Items {
		texts.Items = append(texts.Items, r.textSetting(yamldoc.Entry{Key: e.Key, Value: item}))
	}
	return texts
}

// pairsSetting reads a query, headers or a form.
func (r *reader) pairsSetting(e yamldoc.Entry) *yamldoc.Node {
	if e.Value.Kind != yamldoc.Map {
		return r.single(e, "a map")
	}
	pairs := *e.Value
	pairs.Entries = nil
	for _, pair := range e.Value.Entries {
		for _, value := range yamldoc.OneOrMany(pair.Value) {
			if value.Kind == yamldoc.Map || value.Kind == yamldoc.List {
				r.Expected(value, pair.What()+" in "+e.What(), "text, or a list of texts")
			}
		}
		// All of these travel as text, so +49 keeps its sign.
		if n := pair.Value; n.Kind == yamldoc.Number && n.Text != n.Number().String() {
			pair.Value = n.WithText(n.Text)
		}
		pairs.Entries = append(pairs.Entries, pair)
	}
	return &pairs
}

func (r *reader) durationSetting(e yamldoc.Entry) *yamldoc.Node {
	if !e.Value.HasExpression() {
		r.duration(e, noLimit)
	}
	return e.Value
}

// varying checks a value that tells things apart. A constant cannot, and nor can one that changes by itself.
func (r *reader) varying(e yamldoc.Entry, things, example string) *yamldoc.Node {
	varies := e.Value.Kind == yamldoc.Invalid
	e.Value.Walk(func(inner *yamldoc.Node) {
		varies = varies || inner.HasExpression()
		if template := r.template(inner); template != nil && template.Refs().Volatile {
			r.Errorf(inner.Position, "%s calls now() or uuid(), so a repeat would not be recognised: make it from data, such as ${{ %s }}", e.What(), example)
		}
	})
	if !varies {
		r.Errorf(e.Value.Position, "%s would be the same for %s: write an expression, such as ${{ %s }}", e.What(), things, example)
	}
	return e.Value
}

var bareName = regexp.MustCompile(`^((input|steps|item|trigger|previous|run)\??(\.\w+|\[[^]]+\])+|input|item)$`)

// refuseBareName reports a `key` that lacks its ${{ }}. It may be fixed, so nothing else would show the mistake.
func (r *reader) refuseBareName(f fields) {
	if e, ok := f.get("key"); ok {
		if text, isText := e.Value.Value().(string); isText && bareName.MatchString(text) {
			r.Errorf(e.Value.Position, "%s is the fixed text %q: for its value, write ${{ %[2]s }}", e.What(), text)
		}
	}
}
