package ledger

import (
	"context"
	"encoding/json"
	"fmt"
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
			page.Listing, page.Marks, page.Results = of.Listing, "", Value{}
		}
		// A repeat may have had more rounds since the page was written, or since its record was read.
		size := min(max(of.Total-page.Number*PageSize, 0), PageSize)
		page.Marks = (page.Marks + strings.Repeat(string(ItemUnfinished), max(size-len(page.Marks), 0)))[:size]
	}
	return pages, nil
}

func (l *Ledger) results(ctx context.Context, page *Page) (results []Result, err error) {
	data, err := l.Bytes(ctx, page.Results)
	if err == nil {
		err = json.Unmarshal(data, &results)
	}
	return append(results, make([]Result, max(len(page.Marks)-len(results), 0))...)[:len(page.Marks)], err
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
		if loop.Rounds != nil && ending.Index == loop.Total-1 {
			loop.Rounds.LastBytes = ending.Output.Size()
		}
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
	form := Results{OfRounds: l.Rounds != nil}
	l.Grown += sign * (form.sizeOf(mark, result) - form.sizeOf(ItemUnfinished, Result{}))
}
