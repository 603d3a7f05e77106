package progress

import (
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
	// A letter stays open while a replay runs its item, and outlasts a replay that is stopped.
	mayHaveOutlasted := p.Step.OutlastsItems() && p.Execution.Number > 2
	letters := map[int]*ledger.Letter{}
	var unread []ledger.Record
	for i, index := range indexes {
		if mark := page.Mark(index); mark == ledger.ItemFailed || mayHaveOutlasted && mark != ledger.ItemSucceeded {
			letters[index] = p.ItemLetter(each.Item(slots[i]))
			unread = append(unread, letters[index])
		}
	}
	p.Read(nil, unread...)
	for i, index := range indexes {
		switch mark, letter := page.Mark(index), letters[index]; {
		case letter != nil && letter.Dismissed() && (mark == ledger.ItemFailed || !p.rewoundSince(letter.ClosedAt)):
			if mark == ledger.ItemUnfinished {
				ending := ledger.Ending{Index: index, Mark: ledger.ItemFailed}
				ending.Error = letter.Error
				givenUp = append(givenUp, ending)
			}
		case mark != ledger.ItemSucceeded || slices.Contains(revisited, slots[i]):
			left = append(left, index)
		}
	}
	return left, givenUp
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
