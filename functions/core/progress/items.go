package progress

import (
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/ledger"
)

// ItemLetter names the dead letter of an item that failed under `continue`.
func (v *View) ItemLetter(item ledger.Scope) *ledger.Letter {
	return ledger.LetterOf(v.Run.ID, "item", ledger.Address{Scope: item}.String())
}

// LeftToRun lists the indexes, from the given one on, of the page's items that a foreach runs when
// a replay goes back into it. An item whose dead letter was dismissed is left out. If a stop had left
// such an item unfinished, givenUp holds its ending: the failure that was dismissed.
func (p Place) LeftToRun(page *ledger.Page, from int) (left []int, givenUp []ledger.Ending) {
	each, first := p.Record(), page.Number*ledger.PageSize
	indexes := ledger.Indexes{{max(first, from), first + len(page.Marks)}}.All()
	slots, revisited := p.Slots(each, indexes), p.revisitedSlots()
	var unsure []int
	for i, index := range indexes {
		// A stop may have come between an item's letter and its mark, or while a replay ran the item again.
		if mark := page.Mark(index); mark == ledger.ItemFailed || p.Step.OutlastsItems() && mark != ledger.ItemSucceeded {
			unsure = append(unsure, slots[i])
		}
	}
	dismissed := p.dismissed(unsure)
	for i, index := range indexes {
		switch mark, letter := page.Mark(index), dismissed[slots[i]]; {
		case letter != nil && (mark == ledger.ItemFailed || !p.rewoundSince(letter.ClosedAt)):
			if mark == ledger.ItemUnfinished {
				ending := ledger.Ending{Index: index, Mark: ledger.ItemFailed}
				ending.Error = letter.Error
				givenUp = append(givenUp, ending)
			}
		case mark != ledger.ItemSucceeded || slices.Contains(revisited, slots[i]) || each.Loop.Outdated.Covers(index):
			left = append(left, index)
		}
	}
	return left, givenUp
}

// HeedsDismissals reports whether a foreach that takes its list anew leaves out the items that were dismissed,
// as one on a failure path may have to.
func (p Place) HeedsDismissals() bool {
	return p.Step.OutlastsItems() && p.Execution.Terms.From == ledger.FromFailure
}

// KeptOut tells which of the slots such a foreach leaves out.
func (p Place) KeptOut(slots []int) map[int]bool {
	out := map[int]bool{}
	for slot, letter := range p.dismissed(slots) {
		out[slot] = !p.rewoundSince(letter.ClosedAt)
	}
	return out
}

// dismissed gives the letters of those items, by slot, that someone has dismissed.
func (p Place) dismissed(slots []int) map[int]*ledger.Letter {
	letters, unread := map[int]*ledger.Letter{}, make([]ledger.Record, len(slots))
	for i, slot := range slots {
		letters[slot] = p.ItemLetter(p.Record().Item(slot))
		unread[i] = letters[slot]
	}
	p.Read(nil, unread...)
	maps.DeleteFunc(letters, func(_ int, letter *ledger.Letter) bool { return !letter.Dismissed() })
	return letters
}

// rewoundSince reports whether a replay from the start or from a step has begun since then, which takes a dismissal back.
func (p Place) rewoundSince(then time.Time) bool {
	return slices.ContainsFunc(p.Run.Executions, func(execution ledger.Execution) bool {
		return execution.Terms.From != ledger.FromFailure && execution.StartedAt.After(then)
	})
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
