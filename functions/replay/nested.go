package replay

import (
	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// items surveys a foreach page by page, walking the items that run and listing the others.
func (s *survey) items(each progress.Place, runs func(ledger.Mark) bool) {
	record, body := each.Record(), each.Step.Branches[0].Steps
	if record.Loop == nil {
		return
	}
	for first := 0; first < record.Loop.Total && s.view.Err() == nil; first += ledger.PageSize {
		pages, err := s.view.Ledger.Pages(s.ctx, record, first/ledger.PageSize)
		if s.view.Check(err); err != nil {
			return
		}
		var indexes []int
		for index := first; index < first+len(pages[0].Marks); index++ {
			if runs(pages[0].Mark(index)) || !s.aside && len(s.preview.Reuse) < listed {
				indexes = append(indexes, index)
			}
		}
		slots := s.view.Slots(record, indexes)
		s.view.ReadItems(record.Address, slots)
		for i, slot := range slots {
			if runs(pages[0].Mark(indexes[i])) {
				s.list(body, record.Item(slot))
			} else {
				s.reuseAll(body, record.Item(slot))
			}
		}
		s.view.ForgetItems(record.Address)
	}
	// A list that is evaluated anew may bring back an item that had left it.
	for index := record.Loop.Total; index < record.Loop.Slots && runs(ledger.ItemSucceeded); index++ {
		s.perhaps(body, record.Item(s.view.Slots(record, []int{index})[0]))
	}
}

// call surveys the called run, which is replayed in the same way as its caller.
func (s *survey) call(place progress.Place, verdict progress.Verdict) {
	record := place.Record()
	if record.Call == nil || record.Kind != workflow.Call {
		return
	}
	child, err := s.view.Ledger.Run(s.ctx, record.Call.Run)
	if s.view.Check(err); err != nil || child.Workflow != place.Step.Calls || child.Status().Open() {
		return
	}
	terms, changes := ChildTerms(place, verdict)
	inner := *s
	inner.prefix += place.Path() + "/"
	if _, err = inner.open(child, terms); err == nil {
		s.supposeCalled(&inner, place)
		_, err = inner.walk(changes)
	}
	s.view.Check(err)
}

// ChildTerms is how a call that begins again replays its child, and with which changes.
func ChildTerms(call progress.Place, verdict progress.Verdict) (ledger.Terms, map[string]ledger.Change) {
	own := call.Execution.Terms
	terms := ledger.Terms{From: ledger.FromFailure, Latest: own.Latest, AllowRepeats: own.AllowRepeats}
	// On a failure path, what the child has done stays done.
	if verdict == progress.Start && call.Forced() && call.Step.PathOwner() == nil {
		terms.From = ledger.FromStart
	}
	changes := map[string]ledger.Change{}
	for path, change := range call.Changes() {
		if path != "" {
			changes[path] = change
		}
	}
	return terms, changes
}
