package progress

import (
	"slices"

	"github.com/reprise/reprise/shared/ledger"
)

// ItemLetter names the dead letter of an item that failed under `continue`.
func (v *View) ItemLetter(item ledger.Scope) *ledger.Letter {
	return ledger.LetterOf(v.Run.ID, "item", ledger.Address{Scope: item}.String())
}

// LeftToRun lists the indexes, from the given one on, of the page's items that a foreach runs when
// a replay goes back into it. An item whose dead letter was dismissed is left out.
func (p Place) LeftToRun(page *ledger.Page, from int) (left []int) {
	each, first := p.Record(), page.Number*ledger.PageSize
	indexes := ledger.Indexes{{max(first, from), first + len(page.Marks)}}.All()
	slots, revisited := p.Slots(each, indexes), p.revisitedSlots()
	letters := map[int]*ledger.Letter{}
	var unread []ledger.Record
	for i, index := range indexes {
		if page.Mark(index) == ledger.ItemFailed {
			letters[index] = p.ItemLetter(each.Item(slots[i]))
			unread = append(unread, letters[index])
		}
	}
	p.Read(nil, unread...)
	for i, index := range indexes {
		dismissed := letters[index] != nil && letters[index].Dismissed()
		if !dismissed && (page.Mark(index) != ledger.ItemSucceeded || slices.Contains(revisited, slots[i])) {
			left = append(left, index)
		}
	}
	return left
}

// revisitedSlots lists the items of a foreach in which a step is resolved again.
func (p Place) revisitedSlots() (slots []int) {
	depth := len(p.Scope)
	for _, address := range p.Execution.Terms.Revisit {
		if scope := address.Scope; len(scope) > depth && scope[depth].Each == p.Step.ID && slices.Equal(scope[:depth], p.Scope) {
			slots = append(slots, scope[depth].Slot)
		}
	}
	return slots
}
