package parse

import (
	"slices"

	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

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
	read func(*reader, yamldoc.Entry) *yamldoc.Node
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
	entries map[string]yamldoc.Entry
	// unknown holds the other entries, and meant the names that they look like slips for.
	unknown []yamldoc.Entry
	meant   []string
}

func (f fields) get(name string) (yamldoc.Entry, bool) {
	entry, ok := f.entries[name]
	return entry, ok
}

// lacks reports whether a key is absent even when slips of the pen are counted.
func (f fields) lacks(name string) bool {
	_, ok := f.entries[name]
	return !ok && !slices.Contains(f.meant, name)
}

func (r *reader) readFields(n *yamldoc.Node, t table) fields {
	names := t.names()
	if n.Kind != yamldoc.Map {
		r.Expected(n, t.what, "a map")
		return fields{unknown: []yamldoc.Entry{{Key: n, Value: n}}, meant: names}
	}
	f := fields{entries: map[string]yamldoc.Entry{}}
	for _, entry := range n.Entries {
		name := entry.Key.Text
		if i := slices.Index(names, name); i < 0 {
			r.Errorf(entry.Key.Position, "unknown key %s in %s%s", yamldoc.Quote(name), t.what, r.keyAdvice(name, names))
			f.unknown, f.meant = append(f.unknown, entry), append(f.meant, suggest.Closest(name, names))
		} else if k := t.keys[i]; entry.Value.Kind != yamldoc.Null || k.required || k.form.keepsNull {
			f.entries[name] = entry
		}
	}
	for _, k := range t.keys {
		if k.required && f.lacks(k.name) {
			r.Errorf(n.Position, "%s needs %q", t.what, k.name)
		}
	}
	return f
}

// homes says where keys go that people often put one level too high.
var homes = map[string]string{
	"attempts": "retry", "retries": "retry", "delay": "retry", "multiplier": "retry", "max_delay": "retry",
	"jitter": "retry", "retry": "defaults", "then": "on_failure", "classify": "http", "url": "http",
	"method": "http", "headers": "http", "body": "http", "query": "http", "service": "http", "path": "http", "failures": "breaker", "probe": "breaker",
	"health": "breaker", "max_wait": "breaker", "bearer": "auth", "basic": "auth", "oauth2": "auth", "items": "foreach",
	"until": "repeat", "every": "repeat", "max": "repeat", "lookback": "await", "overflow": "concurrency", "concurrency": "foreach", "policy": "foreach",
}

func (r *reader) keyAdvice(name string, names []string) string {
	home := homes[name]
	if slices.Contains(r.project.grammar.trigger.names(), name) {
		home = "triggers"
	}
	if slices.Contains(names, home) {
		return "; it goes under " + yamldoc.Quote(home)
	}
	return suggest.Advice(name, names)
}
