package ledger

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/reprise/reprise/shared/fanout"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// Results points at a loop's output, which is assembled from its pages when it is read.
type Results struct {
	Run     string  `json:"run"`
	Each    Address `json:"each"`
	Listing int     `json:"listing"`
	Counts
	// OfRounds is set for a repeat's.
	OfRounds bool `json:"of_rounds,omitempty"`
	// Stamp differs each time the loop ends.
	Stamp string `json:"stamp"`
}

func resultsOf(each *Step) *Results {
	return &Results{Run: each.Run, Each: each.Address, Listing: each.Loop.Listing, Counts: each.Loop.Counts, OfRounds: each.Loop.Rounds != nil}
}

// OutputOf gives the output of a loop whose pages are all saved.
func (l *Ledger) OutputOf(each *Step) Value {
	results := resultsOf(each)
	results.Stamp = l.Token()
	size := len(results.head()) + results.Total*results.sizeOf(ItemUnfinished, Result{}) + each.Loop.Grown + max(results.Total-1, 0) + len("]}")
	if results.OfRounds {
		size += len(lastKey) + cmp.Or(each.Loop.Rounds.LastBytes, Value{}.Size())
	}
	return Value{Results: results, Bytes: size}
}

// lastKey follows the results of a repeat.
const lastKey = `,"last":`

func (r *Results) head() string {
	if r.OfRounds {
		return fmt.Sprintf(`{"rounds":%d,"results":[`, r.Total)
	}
	return fmt.Sprintf(`{"total":%d,"succeeded":%d,"failed":%d,"cancelled":%d,"results":[`, r.Total, r.Succeeded, r.Failed, r.Unfinished())
}

// around gives the text of a result before and after its output.
func (r *Results) around(mark Mark, result Result) (before, after string) {
	if r.OfRounds {
		return "", ""
	}
	problem := []byte("null")
	if result.Error != nil {
		problem, _ = jsonvalue.Marshal(result.Error.Value()) // Strings, numbers and booleans always encode.
	}
	return `{"status":"` + string(mark.Status()) + `","output":`, `,"error":` + string(problem) + `}`
}

func (r *Results) sizeOf(mark Mark, result Result) int {
	before, after := r.around(mark, result)
	return len(before) + result.Output.Size() + len(after)
}

// Summary is a loop's output without its `results`, which may be too large to hold.
func (l *Ledger) Summary(ctx context.Context, of *Results) (map[string]any, error) {
	if !of.OfRounds {
		return of.Value(), nil
	}
	_, results, err := l.resultsOn(ctx, of, (of.Total-1)/PageSize)
	if err != nil {
		return nil, err
	}
	last, err := l.Tree(ctx, results[len(results)-1].Output)
	return map[string]any{"rounds": of.Total, "last": last}, err
}

func (l *Ledger) resultsOn(ctx context.Context, of *Results, number int) (*Page, []Result, error) {
	pages, err := l.pages(ctx, of, number)
	if err != nil {
		return nil, nil, err
	}
	results, err := l.results(ctx, pages[0])
	return pages[0], results, err
}

type readPage struct {
	page    *Page
	results []Result
}

// eachPage yields the pages in order, and fetches a few at a time.
func (l *Ledger) eachPage(ctx context.Context, of *Results) iter.Seq2[readPage, error] {
	const together = 8
	return func(yield func(readPage, error) bool) {
		for numbers := range slices.Chunk(Indexes{{0, (of.Total + PageSize - 1) / PageSize}}.All(), together) {
			read := make([]readPage, len(numbers))
			err := fanout.Each(l.AtOnce, numbers, func(i, number int) (err error) {
				read[i].page, read[i].results, err = l.resultsOn(ctx, of, number)
				return err
			})
			for _, one := range read {
				if !yield(one, err) {
					return
				}
			}
		}
	}
}

// textOf gives a value's text in some form.
type textOf func(ctx context.Context, stored Value) ([]byte, error)

// fetchedAhead bounds the bytes of the outputs that are fetched side by side.
const fetchedAhead = 16 << 20

// textsOf fetches the texts of as many of the first results as fit fetchedAhead. That of a loop within stays nil.
func (l *Ledger) textsOf(ctx context.Context, results []Result, text textOf) ([]json.RawMessage, error) {
	count := 0
	for room := fetchedAhead; count < len(results) && room > 0; count++ {
		room -= results[count].Output.Size()
	}
	texts, atOnce := make([]json.RawMessage, count), 0
	if slices.ContainsFunc(results[:count], func(result Result) bool { return result.Output.Blob != "" }) {
		atOnce = l.AtOnce
	}
	return texts, fanout.Each(atOnce, results[:count], func(at int, result Result) (err error) {
		if result.Output.Results == nil {
			texts[at], err = text(ctx, result.Output)
		}
		return err
	})
}

func (l *Ledger) writeResults(ctx context.Context, to io.Writer, of *Results, text textOf) error {
	// A bufio.Writer keeps its first error for Flush.
	w := bufio.NewWriter(to)
	var result Result
	var texts []json.RawMessage
	var current json.RawMessage
	writeOutput := func() error {
		if inner := result.Output.Results; inner != nil {
			return l.writeResults(ctx, w, inner, text)
		}
		_, err := w.Write(current)
		return err
	}
	_, _ = w.WriteString(of.head())
	for read, err := range l.eachPage(ctx, of) {
		if err != nil {
			return err
		}
		page, results := read.page, read.results
		for at := range results {
			if len(texts) == 0 {
				if texts, err = l.textsOf(ctx, results[at:], text); err != nil {
					return err
				}
			}
			result, current, texts = results[at], texts[0], texts[1:]
			before, after := of.around(page.Mark(at), result)
			if page.Number > 0 || at > 0 {
				before = "," + before
			}
			_, _ = w.WriteString(before)
			if err := writeOutput(); err != nil {
				return err
			}
			_, _ = w.WriteString(after)
		}
	}
	if _ = w.WriteByte(']'); of.OfRounds {
		_, _ = w.WriteString(lastKey)
		if err := writeOutput(); err != nil {
			return err
		}
	}
	_ = w.WriteByte('}')
	return w.Flush()
}
