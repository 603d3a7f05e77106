package scenarios

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/ledger"
)

// nesting is a workflow that has some steps inside a container, at paths that begin with prefix.
type nesting struct{ main, child, prefix string }

// nestings puts the steps in each kind of place. The run's input is `input` in all of them.
func nestings(steps string) map[string]nesting {
	const unused = `steps: [{id: nothing, set: 0}]`
	all := containers(steps, "")
	all["top"] = nesting{`steps: [` + steps + `]`, unused, ""}
	return all
}

// containers is nestings without the top level. The container is `box`, and has the further keys given.
func containers(steps, keys string) map[string]nesting {
	child := `steps: [` + steps + `]`
	box := func(node string) string { return `steps: [{id: box, ` + node + `, ` + keys + `}]` }
	const call = `call: {workflow: child, input: "${{ input }}"}`
	return map[string]nesting{
		"foreach":         {box(`foreach: {items: [1], ` + child + `}`), child, "box[0]."},
		"repeat":          {box(`repeat: {until: true, ` + child + `}`), child, "box[0]."},
		"parallel":        {box(`parallel: [{` + child + `}]`), child, ""},
		"switch":          {box(`switch: [{` + child + `}]`), child, ""},
		"call":            {box(call), child, "box/"},
		"call in foreach": {box(`foreach: {items: [1], steps: [{id: sub, ` + call + `}]}`), child, "box[0].sub/"},
	}
}

// guards gives the lists of a preview that stand in a replay's way, if they are not empty.
func (w *world) guards(id string, ask replay.Request) map[string][]string {
	w.t.Helper()
	preview := w.preview(id, ask)
	lists := map[string][]string{"repeats": preview.Repeats, "unresolved": preview.Unresolved}
	maps.DeleteFunc(lists, func(_ string, paths []string) bool { return len(paths) == 0 })
	return lists
}

func (w *world) says(message string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(message, part) {
			w.t.Errorf("%q is missing from: %s", part, message)
		}
	}
}

func (w *world) dismiss(step string) {
	w.t.Helper()
	letters, err := w.Ledger.Letters(w.t.Context(), "", "", 100)
	w.must(err)
	at := slices.IndexFunc(letters, func(letter *ledger.Letter) bool { return letter.Step == step })
	if at < 0 {
		w.t.Fatalf("%s has no open letter among %v", step, w.letters())
	}
	w.must(w.Ledger.Dismiss(w.t.Context(), letters[at].ID(), "local"))
}

// outlive lets a run's retention go by, and reports whether the run is still there.
func (w *world) outlive(id string) bool {
	w.t.Helper()
	w.pass(91 * 24 * time.Hour)
	w.pass(25 * time.Hour)
	_, err := w.Ledger.Run(w.t.Context(), id)
	return err == nil
}

func allowed(ask replay.Request) replay.Request {
	ask.AllowRepeats = true
	return ask
}
