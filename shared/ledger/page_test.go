package ledger_test

import (
	"testing"

	"github.com/reprise/reprise/shared/ledger"
)

func TestAPageHasAsManyMarksAsTheRecordThatItIsReadFor(t *testing.T) {
	r := newRig(t)
	r.must(r.Save(t.Context(), &ledger.Page{Run: "run", Each: ledger.Address{ID: "pages"}, Listing: 1, Marks: "sf"}))
	for total, want := range map[int]string{1: "s", 2: "sf", 3: "sf."} {
		record := &ledger.Step{Run: "run", Address: ledger.Address{ID: "pages"}}
		record.Loop = &ledger.Loop{Listing: 1, Rounds: &ledger.Rounds{}}
		record.Loop.Total = total
		pages, err := r.Pages(t.Context(), record, 0)
		r.must(err)
		equal(t, "the marks", pages[0].Marks, want)
	}
}
