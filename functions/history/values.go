package history

import (
	"bytes"
	"context"
	"encoding/json"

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
)

// values shows the users' values and the errors of one answer, and adds up their size.
// It keeps the first fault in err.
type values struct {
	reader Reader
	spent  int
	err    error
}

func (v *values) full() bool { return v.spent >= pageBytes }

// show gives the value, or a reference to the route, under the reader's prefix, that serves it.
func (v *values) show(ctx context.Context, value ledger.Value, route string) json.RawMessage {
	value = value.Public()
	if value.IsZero() || v.err != nil {
		return nil
	}
	if value.Size() <= limits.InlineBytes {
		text, err := v.reader.Ledger.Bytes(ctx, value)
		if v.err = err; err != nil {
			return nil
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
