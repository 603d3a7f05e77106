package flowtest

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// trigger is what a test says of how its run was started.
type trigger struct {
	kind     ledger.TriggerKind
	delivery map[string]any
}

var triggerKinds = []string{string(ledger.ByAPI), string(ledger.ByWebhook), string(ledger.BySchedule), string(ledger.ByQueue), string(ledger.ByEvent)}

func (r *reader) trigger(n *yamldoc.Node, shared trigger) trigger {
	if absent(n) {
		return shared
	}
	r.keys(n, `"trigger"`, "kind", "headers", "query", "group")
	headers, query := map[string]any{}, map[string]any{}
	for _, entry := range r.entries(n.Get("headers"), `"headers"`) {
		headers[strings.ToLower(entry.Key.Text)] = r.text(entry.Value, "a header")
	}
	for _, entry := range r.entries(n.Get("query"), `"query"`) {
		if query[entry.Key.Text] = entry.Value.Value(); entry.Value.IsScalar() {
			query[entry.Key.Text] = entry.Value.Text
		}
	}
	t := trigger{kind: ledger.ByWebhook, delivery: map[string]any{"headers": headers, "query": query}}
	if group := n.Get("group"); !absent(group) {
		t.kind, t.delivery["group"] = ledger.ByQueue, r.text(group, `"group"`)
	}
	if kind := n.Get("kind"); !absent(kind) {
		t.kind = ledger.TriggerKind(r.word(kind, "a kind of trigger", triggerKinds))
	}
	return t
}

// trigger scripts the recorded start, if a test can name its kind and would not have it by default.
func (d *draft) trigger() (script object) {
	if kind := d.Run.Trigger.Kind; slices.Contains(triggerKinds[1:], kind) {
		script = script.with("kind", kind)
		delivery, _ := d.value(d.delivery).(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(delivery)) {
			script = script.with(name, delivery[name])
		}
	}
	return script
}
