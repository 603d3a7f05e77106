package ledger

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/value"
)

// PageSize is how many items a Page covers.
const PageSize = 250

// Mark is how an item stands, in one byte.
type Mark byte

// The marks.
const (
	ItemUnfinished Mark = '.'
	ItemSucceeded  Mark = 's'
	// ItemIncomplete succeeded, but holds something to replay.
	ItemIncomplete Mark = 'i'
	ItemFailed     Mark = 'f'
)

// Status is the item's status in the results.
func (m Mark) Status() Status {
	switch m {
	case ItemSucceeded, ItemIncomplete:
		return Succeeded
	case ItemFailed:
		return Failed
	default:
		return Cancelled
	}
}

// Page holds the marks and results of PageSize items of a foreach, by index.
type Page struct {
	Stored
	Run     string  `json:"run"`
	Each    Address `json:"each"`
	Number  int     `json:"number"`
	Listing int     `json:"listing"`
	Marks   string  `json:"marks"`
	// Results holds a list of Result.
	Results Value `json:"results,omitzero"`
}

// Result is how one item ended.
type Result struct {
	Output Value          `json:"output,omitzero"`
	Error  *failure.Error `json:"error,omitempty"`
}

func (p *Page) key() table.Key {
	return table.Key{Partition: runPartition(p.Run), Sort: fmt.Sprintf("page/%s/%04d", p.Each, p.Number)}
}

// Mark tells how the item of that index in the whole list stands.
func (p *Page) Mark(index int) Mark { return Mark(p.Marks[index%PageSize]) }

// Pages reads the pages of those numbers. One that is absent, or is of an earlier list, comes back blank.
func (l *Ledger) Pages(ctx context.Context, each *Step, numbers ...int) ([]*Page, error) {
	return l.pages(ctx, resultsOf(each), numbers...)
}

func (l *Ledger) pages(ctx context.Context, of *Results, numbers ...int) ([]*Page, error) {
	pages, records := make([]*Page, len(numbers)), make([]Record, len(numbers))
	for i, number := range numbers {
		pages[i] = &Page{Run: of.Run, Each: of.Each, Number: number}
		records[i] = pages[i]
	}
	if err := l.Load(ctx, records...); err != nil {
		return nil, err
	}
	for _, page := range pages {
		if page.Listing != of.Listing {
			size := min(PageSize, of.Total-page.Number*PageSize)
			page.Listing, page.Marks, page.Results = of.Listing, strings.Repeat(string(ItemUnfinished), size), Value{}
		}
	}
	return pages, nil
}

func (l *Ledger) results(ctx context.Context, page *Page) ([]Result, error) {
	results := make([]Result, len(page.Marks))
	if page.Results.IsZero() {
		return results, nil
	}
	data, err := l.Bytes(ctx, page.Results)
	if err != nil {
		return nil, err
	}
	return results, json.Unmarshal(data, &results)
}

// Ending is how one item has ended.
type Ending struct {
	Index int
	Mark  Mark
	Result
}

// Enter puts endings on their page and into the loop's counts. The caller saves both together.
func (l *Ledger) Enter(ctx context.Context, loop *Loop, page *Page, endings []Ending) error {
	results, err := l.results(ctx, page)
	if err != nil {
		return err
	}
	marks := []byte(page.Marks)
	for _, ending := range endings {
		at := ending.Index % PageSize
		loop.count(Mark(marks[at]), results[at], -1)
		loop.count(ending.Mark, ending.Result, +1)
		marks[at], results[at] = byte(ending.Mark), ending.Result
	}
	data, err := jsonvalue.Marshal(results)
	if err != nil {
		return err
	}
	page.Marks = string(marks)
	page.Results, err = l.KeepForRun(ctx, page.Run, value.Encoded{JSON: data})
	return err
}

func (l *Loop) count(mark Mark, result Result, sign int) {
	switch mark {
	case ItemIncomplete:
		l.Incomplete += sign
		l.Succeeded += sign
	case ItemSucceeded:
		l.Succeeded += sign
	case ItemFailed:
		l.Failed += sign
	}
	l.Grown += sign * (resultSize(mark, result) - resultSize(ItemUnfinished, Result{}))
}

// Results points at a foreach's output, which is assembled from its pages when it is read.
type Results struct {
	Run     string  `json:"run"`
	Each    Address `json:"each"`
	Listing int     `json:"listing"`
	Counts
	// Stamp differs each time the foreach ends.
	Stamp string `json:"stamp"`
}

func resultsOf(each *Step) *Results {
	return &Results{Run: each.Run, Each: each.Address, Listing: each.Loop.Listing, Counts: each.Loop.Counts}
}

// OutputOf gives the output of a foreach whose pages are all saved.
func (l *Ledger) OutputOf(each *Step) Value {
	results := resultsOf(each)
	results.Stamp = l.Token()
	size := len(results.head()) + results.Total*resultSize(ItemUnfinished, Result{}) + each.Loop.Grown + max(results.Total-1, 0) + len("]}")
	return Value{Results: results, Bytes: size}
}

func (r *Results) head() string {
	return fmt.Sprintf(`{"total":%d,"succeeded":%d,"failed":%d,"cancelled":%d,"results":[`, r.Total, r.Succeeded, r.Failed, r.Unfinished())
}

// around gives the text of a result before and after its output.
func around(mark Mark, result Result) (before, after string) {
	problem := []byte("null")
	if result.Error != nil {
		problem, _ = jsonvalue.Marshal(result.Error.Value()) // Strings, numbers and booleans always encode.
	}
	return `{"status":"` + string(mark.Status()) + `","output":`, `,"error":` + string(problem) + `}`
}

func resultSize(mark Mark, result Result) int {
	before, after := around(mark, result)
	return len(before) + result.Output.Size() + len(after)
}

// textOf gives a value's text in some form.
type textOf func(ctx context.Context, stored Value) ([]byte, error)

func (l *Ledger) writeResults(ctx context.Context, to io.Writer, of *Results, text textOf) error {
	// A bufio.Writer keeps its first error for Flush.
	w := bufio.NewWriter(to)
	_, _ = w.WriteString(of.head())
	for number := 0; number*PageSize < of.Total; number++ {
		pages, err := l.pages(ctx, of, number)
		if err != nil {
			return err
		}
		results, err := l.results(ctx, pages[0])
		if err != nil {
			return err
		}
		for at, result := range results {
			before, after := around(pages[0].Mark(at), result)
			if number > 0 || at > 0 {
				before = "," + before
			}
			_, _ = w.WriteString(before)
			if inner := result.Output.Results; inner != nil {
				err = l.writeResults(ctx, w, inner, text)
			} else {
				var output []byte
				output, err = text(ctx, result.Output)
				_, _ = w.Write(output)
			}
			if err != nil {
				return err
			}
			_, _ = w.WriteString(after)
		}
	}
	_, _ = w.WriteString("]}")
	return w.Flush()
}
