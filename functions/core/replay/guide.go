package replay

import (
	"slices"
	"sync"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// guide is what a preview tells someone who is about to edit or resolve a step. No verdict rests on it.
type guide struct {
	wanted []string
	prefix string

	// mu guards the maps, since the stretches of a long list are planned side by side.
	mu      sync.Mutex
	inputs  map[string]view.NextInput
	readers map[string][]view.Reader
}

func newGuide(request Request) *guide {
	return &guide{wanted: request.Inputs, prefix: request.Prefix, inputs: map[string]view.NextInput{}, readers: map[string][]view.Reader{}}
}

// noteInput shows the input that a step begins again with, if it was asked for.
func (p *planner) noteInput(place progress.Place) {
	g := p.preview.guide
	if len(g.wanted) == 0 {
		return
	}
	path := p.prefix + place.Path()
	if !slices.Contains(g.wanted, path) || progress.CheckEditable(place.Record()) != nil {
		return
	}
	next := view.NextInput{Pending: [][]string{}, Anew: !place.KeepsInput()}
	input, _, err := p.unedited(place, func(field *expression.Field) bool {
		refs := field.Template.Refs()
		pending := refs.Volatile || p.restsOnWhatIsToCome(place, refs)
		if pending {
			next.Pending = append(next.Pending, append([]string{}, field.Path...))
		}
		return pending
	})
	if err == nil {
		next.Value, err = jsonvalue.Marshal(value.Shown(input, g.prefix))
	}
	if err != nil {
		return // The step itself will fail with the cause.
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inputs[path] = next
}

// noteReaders lists what reads the output that a resolution of the step would give.
func (p *planner) noteReaders(place progress.Place) {
	if !progress.Resolvable(place.Record()) {
		return
	}
	g, path := p.preview.guide, p.inAnyItem(place.Step)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.readers[path] == nil {
		g.readers[path] = readersOf(p.view.Plan, place.Step.ID)
	}
}

func readersOf(plan *workflow.Plan, id string) []view.Reader {
	readers := []view.Reader{}
	note := func(reader string, refs expression.Refs) {
		for _, ref := range refs.Outputs {
			if ref.ID == id {
				keys := append(ref.Path[:], "")
				readers = append(readers, view.Reader{Step: view.Text(reader), Field: keys[:slices.Index(keys, "")]})
			}
		}
	}
	for _, step := range plan.All() {
		note(step.ID, step.Refs())
	}
	note("", plan.Output.Refs())
	return readers
}
