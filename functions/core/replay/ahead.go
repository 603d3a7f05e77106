package replay

import (
	"regexp"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/workflow"
)

const anyItem = "[…]"

var itemIndex = regexp.MustCompile(`\[\d+\]`)

// noteAhead lists a step that has no record, unless the one around it has none either.
func (p *planner) noteAhead(place progress.Place) {
	parent := place.Step.Parent()
	if p.aside || p.cutOff || place.Record().Exists() || parent != nil && !place.To(parent).Record().Exists() {
		return
	}
	add(&p.preview.Ahead, p.inAnyItem(place.Step))
}

// inAnyItem is the path of a step, with anyItem for each index.
func (p *planner) inAnyItem(step *workflow.Step) string {
	path := itemIndex.ReplaceAllLiteralString(p.prefix, anyItem)
	for _, loop := range step.Loops() {
		path += loop.ID + anyItem + "."
	}
	return path + step.ID
}

// noteFailing lists a step whose failure path the replay finishes, and whose failure then goes outward.
func (p *planner) noteFailing(place progress.Place) {
	if !p.aside && !p.cutOff {
		p.note(&p.preview.Failing, place)
		p.preview.escapes++
	}
}

// mayCatch reports whether the run could go on from a step after a failure inside it.
func mayCatch(step *workflow.Step) bool {
	return len(step.OnFailure) > 0 || step.OutlastsItems()
}
