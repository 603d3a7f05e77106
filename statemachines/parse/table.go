package parse

import "slices"

// table lists the keys of one kind of map. The parser and the JSON Schema both read it.
type table struct {
	// what names the map in messages.
	what string
	keys []key
}

type key struct {
	name     string
	form     form
	required bool
	doc      string
}

const (
	required = true
	optional = false
)

// form is the type of a key's value.
type form struct {
	schema schema
	// read checks an action's setting, and gives the value to keep.
	read func(*reader, Entry) *Node
	// keepsNull is set where an empty value does not mean that the key was left out.
	keepsNull bool
}

func (t table) names() []string {
	names := make([]string, len(t.keys))
	for i, k := range t.keys {
		names[i] = k.name
	}
	return names
}

// fields are the known keys of a map, by name.
type fields struct {
	entries map[string]Entry
	// unknown holds the other entries, and meant the names that they look like slips for.
	unknown []Entry
	meant   []string
}

func (f fields) get(name string) (Entry, bool) {
	entry, ok := f.entries[name]
	return entry, ok
}

// lacks reports whether a key is absent even when slips of the pen are counted.
func (f fields) lacks(name string) bool {
	_, ok := f.entries[name]
	return !ok && !slices.Contains(f.meant, name)
}

// Fields reads a map that may hold only the given keys, and reports any other with a suggestion.
// It returns nil, and reports that, if the node is not a map. what names the map: "a test".
func (d *Document) Fields(n *Node, what string, keys ...string) map[string]Entry {
	t := table{what: what}
	for _, name := range keys {
		t.keys = append(t.keys, key{name: name, form: form{keepsNull: true}})
	}
	return d.readFields(n, t).entries
}

func (d *Document) readFields(n *Node, t table) fields {
	names := t.names()
	if n.Kind != Map {
		d.Expected(n, t.what, "a map")
		return fields{unknown: []Entry{{Key: n, Value: n}}, meant: names}
	}
	f := fields{entries: map[string]Entry{}}
	for _, entry := range n.Entries {
		name := entry.Key.Text
		if i := slices.Index(names, name); i < 0 {
			d.Errorf(entry.Key.Position, "unknown key %s in %s%s", quote(name), t.what, keyAdvice(name, names))
			f.unknown, f.meant = append(f.unknown, entry), append(f.meant, closest(name, names))
		} else if k := t.keys[i]; entry.Value.Kind != Null || k.required || k.form.keepsNull {
			f.entries[name] = entry
		}
	}
	for _, k := range t.keys {
		if k.required && f.lacks(k.name) {
			d.Errorf(n.Position, "%s needs %q", t.what, k.name)
		}
	}
	return f
}

// homes says where keys go that people often put one level too high.
var homes = map[string]string{
	"attempts": "retry", "retries": "retry", "delay": "retry", "multiplier": "retry", "max_delay": "retry",
	"jitter": "retry", "retry": "defaults", "then": "on_failure", "classify": "http", "url": "http",
	"method": "http", "headers": "http", "body": "http", "query": "http", "items": "foreach",
	"concurrency": "foreach", "policy": "foreach", "webhook": "triggers", "schedule": "triggers",
}

func keyAdvice(name string, names []string) string {
	if home := homes[name]; slices.Contains(names, home) {
		return "; it goes under " + quote(home)
	}
	return advice(name, names)
}
