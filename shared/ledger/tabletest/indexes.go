package tabletest

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/shared/ledger/table"
)

func indexBounds(s subject) {
	for i, sort := range append(slices.Clone(sorts), "z", "0") {
		next := row(fmt.Sprint("owner", 20-i), "row", "1")
		next.Entries[1] = key("run", sort)
		if i >= len(sorts) {
			next.Entries = [table.Indexes]table.Key{key("run", sort), key("run#1", sort), key("run", sort)}
		}
		s.create(next)
	}
	checkBounds(s,
		func(within table.Range) []table.Row { return s.queryIndex(1, within) },
		func(found table.Row) string { return found.Entries[1].Sort })
}

func entriesFollowTheRow(s subject) {
	running, failed := table.Range{Partition: "running", Limit: 5}, table.Range{Partition: "failed", Limit: 5}
	var current table.Row
	change := func(entries ...table.Key) {
		next := row("run", "run", current.Version+"x")
		copy(next.Entries[:], entries)
		s.write(put(next, current.Version))
		current = next
	}
	change(key("running", "1"), key("running", "2"))
	change(key("running", "1"), key("running", "2"))
	s.same(s.queryIndex(0, running), current)
	s.same(s.queryIndex(2, running))

	change(key("failed", "1"), table.Key{}, key("running", "3"))
	s.same(s.queryIndex(0, running))
	s.same(s.queryIndex(0, failed), current)
	s.same(s.queryIndex(1, running))
	s.same(s.queryIndex(2, running), current)

	s.write(remove(current.Key, current.Version))
	s.same(s.queryIndex(0, failed))
}

func indexPaging(s subject) {
	var want []table.Row
	for i := range 45 {
		next := row(fmt.Sprint("run", i*7%45), "run", "1")
		next.Entries[2] = key("due", fmt.Sprintf("%03d", i))
		want = append(want, next)
	}
	s.create(want...)
	for _, descending := range []bool{false, true} {
		within := table.Range{Partition: "due", Descending: descending, Limit: 20}
		for page := range slices.Chunk(want, within.Limit) {
			s.same(s.queryIndex(2, within), page...)
			entries, err := s.table.Entries(s.Context(), 2, within)
			isOf := func(entry table.Entry, of table.Row) bool {
				return entry == table.Entry{Sort: of.Entries[2].Sort, Row: of.Key}
			}
			if s.ok(err); !slices.EqualFunc(entries, page, isOf) {
				s.Errorf("the entries are %v, want those of %v", entries, page)
			}
			if last := page[len(page)-1].Entries[2].Sort; descending {
				within.Before = last
			} else {
				within.After = last
			}
		}
		s.same(s.queryIndex(2, within))
		slices.Reverse(want)
	}
}

func unwantedRowsKeepTheirPlace(s subject) {
	var rows []table.Row
	for i, data := range []string{"hay", "needle", "hay", "needle"} {
		next := row(fmt.Sprint("run", i), "run", "1")
		next.Data, next.Entries[0], next.Entries[1] = []byte(data), key("all", fmt.Sprint(i)), key("some", fmt.Sprint(i))
		rows = append(rows, next)
	}
	s.create(rows...)
	found := s.queryIndex(1, table.Range{Partition: "some", Limit: 3, Wanted: func(data []byte) bool { return string(data) == "needle" }})
	if !slices.EqualFunc(found, rows[:3], func(a, b table.Row) bool { return a.Entries[1].Sort == b.Entries[1].Sort }) {
		s.Fatalf("the rows are %v, want the first three", found)
	}
	s.same(found[1:2], rows[1])
}
