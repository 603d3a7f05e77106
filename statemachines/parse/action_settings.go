package parse

import (
	"slices"

	"github.com/reprise/reprise/statemachines/yamldoc"
)

// The forms of the settings that hold more than text.
var (
	nestedForm      = form{schema: pairsForm.schema, read: (*reader).nestedSetting}
	multipartForm   = form{schema: pairsForm.schema, read: (*reader).multipartSetting}
	addressForm     = form{schema: either(textForm, mapOf(addressKeys)).schema, read: (*reader).addressSetting}
	addressesForm   = oneOrListSetting(addressForm)
	attachmentsForm = oneOrListSetting(form{schema: either(mapOf(attachmentKeys), expressionForm).schema, read: (*reader).attachmentSetting})
)

var addressKeys = table{"an address", []key{
	{"name", textForm, optional, "The name that is shown."},
	{"address", textForm, required, "The address, such as ops@example.com."},
}}

var (
	fileKey     = key{"file", textForm, required, "A file, or text."}
	fileTypeKey = key{"type", textForm, optional, "Its media type. By default, the file's own."}
	uploadKeys  = table{`a file of "multipart"`, []key{
		fileKey, {"name", textForm, optional, "The file's name. By default, that of the field."}, fileTypeKey,
	}}
	attachmentKeys = table{"an attachment", []key{fileKey, {"name", textForm, required, "The file's name."}, fileTypeKey}}
)

func oneOrListSetting(item form) form {
	return form{schema: oneOrList(item).schema, read: func(r *reader, e yamldoc.Entry) *yamldoc.Node {
		if e.Value.Kind != yamldoc.List {
			return item.read(r, e)
		}
		return withChildren(e.Value, func(n *yamldoc.Node) *yamldoc.Node { return item.read(r, yamldoc.Entry{Key: e.Key, Value: n}) })
	}}
}

// nestedSetting reads a query or a form.
func (r *reader) nestedSetting(e yamldoc.Entry) *yamldoc.Node {
	if e.Value.Kind != yamldoc.Map {
		return r.single(e, "a map")
	}
	return asTyped(e.Value)
}

// asTyped is for values that travel as text, where 1e3 stays as it was typed.
func asTyped(n *yamldoc.Node) *yamldoc.Node {
	if n.Kind == yamldoc.Number && n.Text != n.Number().String() {
		return n.WithText(n.Text)
	}
	return withChildren(n, asTyped)
}

func (r *reader) multipartSetting(e yamldoc.Entry) *yamldoc.Node {
	if e.Value.Kind != yamldoc.Map {
		return r.single(e, "a map")
	}
	return withChildren(e.Value, func(n *yamldoc.Node) *yamldoc.Node {
		if n.Kind == yamldoc.List {
			return withChildren(n, r.part)
		}
		return r.part(n)
	})
}

func (r *reader) part(n *yamldoc.Node) *yamldoc.Node {
	switch {
	case n.Get("file") != nil:
		n, _ = r.settings(n, uploadKeys)
	case n.IsScalar():
		n = asTyped(n)
	}
	return n
}

func choiceOf(choices []string) form {
	return form{schema: either(wordOf(choices), expressionForm).schema, read: func(r *reader, e yamldoc.Entry) *yamldoc.Node {
		if !e.Value.HasExpression() {
			r.word(e, choices)
		}
		return e.Value
	}}
}

func (r *reader) addressSetting(e yamldoc.Entry) *yamldoc.Node {
	if e.Value.Kind != yamldoc.Map {
		return r.textSetting(e)
	}
	address, _ := r.settings(e.Value, addressKeys)
	return address
}

func (r *reader) attachmentSetting(e yamldoc.Entry) *yamldoc.Node {
	if e.Value.Kind != yamldoc.Map {
		return r.single(e, "{file, name}, a list of these")
	}
	attachment, _ := r.settings(e.Value, attachmentKeys)
	return attachment
}

// withChildren changes a copy, since an alias may name the same node.
func withChildren(n *yamldoc.Node, change func(*yamldoc.Node) *yamldoc.Node) *yamldoc.Node {
	changed := *n
	changed.Items, changed.Entries = slices.Clone(n.Items), slices.Clone(n.Entries)
	for i, item := range n.Items {
		changed.Items[i] = change(item)
	}
	for i, entry := range n.Entries {
		changed.Entries[i].Value = change(entry.Value)
	}
	return &changed
}
