package history

import (
	"bytes"
	"context"
	"encoding/json"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/view"
)

const (
	// fetchBytes is the least that a value kept apart costs a page, since each is a call to S3.
	fetchBytes = 16 << 10
	// fieldsBytes is about what the fixed fields of a run, a step or an attempt take.
	fieldsBytes = 400
	// fetchesAtOnce bounds the calls to S3 that one page has under way.
	fetchesAtOnce = 16
)

// values shows the users' values and the errors of one answer, and adds up their size.
// It keeps the first fault in err.
type values struct {
	reader Reader
	spent  int
	err    error
	// fetched holds, by blob, the values that prefetch has read.
	fetched map[string][]byte
}

// prefetch reads side by side as many of the values as fit a page. A run keeps all but small
// values in S3, so a list of runs would otherwise wait for a hundred calls in a row.
func (v *values) prefetch(ctx context.Context, wanted []ledger.Value) {
	var fetches errgroup.Group
	fetches.SetLimit(fetchesAtOnce)
	texts := make([][]byte, len(wanted))
	for i, room := 0, pageBytes; i < len(wanted) && room > 0; i++ {
		if value := wanted[i].Public(); value.Blob != "" && value.Size() <= limits.InlineBytes {
			room -= max(value.Size(), fetchBytes)
			fetches.Go(func() (err error) {
				texts[i], err = v.reader.Ledger.Show(ctx, value, v.reader.Prefix)
				return err
			})
		}
	}
	v.err, v.fetched = fetches.Wait(), map[string][]byte{}
	for i, text := range texts {
		if text != nil {
			v.fetched[wanted[i].Blob] = text
		}
	}
}

func (v *values) full() bool { return v.spent >= pageBytes }

// show gives the value, or a reference to the route, under the reader's prefix, that serves it.
func (v *values) show(ctx context.Context, value ledger.Value, route string) json.RawMessage {
	value = value.Public()
	if value.IsZero() || v.err != nil {
		return nil
	}
	if value.Size() <= limits.InlineBytes {
		text, found := v.fetched[value.Blob]
		if !found {
			if text, v.err = v.reader.Ledger.Show(ctx, value, v.reader.Prefix); v.err != nil {
				return nil
			}
		}
		if value.JSON == nil {
			v.spent += max(len(text), fetchBytes)
		} else {
			v.spent += len(text)
		}
		if !hasRefKey(text) {
			return text
		}
	}
	ref, err := jsonvalue.Marshal(view.Ref{Route: v.reader.Prefix + route, Bytes: int64(value.Size())})
	v.err = err
	return ref
}

func (v *values) failure(err *failure.Error) *view.Error {
	v.spent += fieldsBytes
	if err != nil {
		v.spent += len(err.Message)
	}
	return view.ErrorOf(err)
}

// hasRefKey reports whether a client would take the value for a reference.
func hasRefKey(text []byte) bool {
	maySpellIt := bytes.Contains(text, []byte(`"$ref"`)) || bytes.Contains(text, []byte(`\u00`))
	var fields map[string]json.RawMessage
	return maySpellIt && json.Unmarshal(text, &fields) == nil && fields["$ref"] != nil
}
