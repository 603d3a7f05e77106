package tabletest

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/reprise/reprise/shared/ledger/table"
)

// sorts is in byte order, which is neither that of numbers nor of a dictionary.
var sorts = []string{"10", "9", "B", "a", "a/", "b", "~"}

func rangeBounds(s subject) {
	s.create(row("ru", "z", "1"), row("run2", "0", "1"))
	for _, i := range []int{3, 0, 6, 2, 5, 1, 4} {
		s.create(row("run", sorts[i], "1"))
	}
	checkBounds(s, s.query, func(found table.Row) string { return found.Key.Sort })
}

// checkBounds expects the partition "run" to hold sorts.
func checkBounds(s subject, query func(table.Range) []table.Row, sortOf func(table.Row) string) {
	for _, c := range []struct {
		within table.Range
		want   string
	}{
		{table.Range{Limit: math.MaxInt}, "10 9 B a a/ b ~"},
		{table.Range{Limit: 2}, "10 9"},
		{table.Range{Limit: 2, Descending: true}, "~ b"},
		{table.Range{After: "a", Limit: 2}, "a/ b"},
		{table.Range{After: "a", Limit: 9, Descending: true}, "~ b a/"},
		{table.Range{Before: "a", Limit: 9}, "10 9 B"},
		{table.Range{Before: "a", Limit: 1, Descending: true}, "B"},
		{table.Range{After: "9", Before: "b", Limit: 3}, "B a a/"},
		{table.Range{After: "9", Before: "b", Limit: 4, Descending: true}, "a/ a B"},
		{table.Range{After: "A", Before: "a0", Limit: 9}, "B a a/"},
		{table.Range{After: "a", Before: "a", Limit: 9}, ""},
		{table.Range{After: "b", Before: "a", Limit: 9}, ""},
		{table.Range{After: "~", Limit: 9}, ""},
		{table.Range{After: strings.Repeat("a", 2000), Limit: 9}, "b ~"},
	} {
		c.within.Partition = "run"
		var got []string
		for _, found := range query(c.within) {
			got = append(got, sortOf(found))
		}
		if strings.Join(got, " ") != c.want {
			s.Errorf("%.200s: got %q, want %q", fmt.Sprintf("%+v", c.within), got, c.want)
		}
	}
}

// DynamoDB ends a page at 1 MB, whatever the limit.
func largePages(s subject) {
	var want []table.Row
	for i := range 5 {
		next := row("run", fmt.Sprint(i), "1")
		next.Data = bytes.Repeat([]byte{'a' + byte(i)}, 300<<10)
		want = append(want, next)
	}
	s.create(want...)
	s.same(s.query(table.Range{Partition: "run", Limit: 10}), want...)
}
