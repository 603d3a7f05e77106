// Package history is the read side: it turns the ledger's records into what the API shows.
// The work and the size of every page are bounded, whatever the size of the run.
package history

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

// ErrCursor means that a cursor did not come from the list that it was given to.
var ErrCursor = errors.New("the cursor is not the `next` of a page of this list")

// Reader reads the ledger for one mount of the API.
type Reader struct {
	Ledger *ledger.Ledger
	Clock  clock.Clock
	// Prefix starts the routes of large values: /v1 or /console/v1.
	Prefix string
	// BaseURL is the console's address, without a slash at the end.
	BaseURL string
}

// Paging selects a page of a list.
type Paging struct {
	Limit int
	// Cursor is the Next of the page before; empty for the first.
	Cursor string
}

// pageBytes ends a page early. With the item that passes it, and every byte escaped once more in
// Lambda's reply, a page stays under Lambda's 6 MB.
const pageBytes = 2 << 20

// cursor names its list, so that one given to another list is refused.
type cursor[T any] struct {
	List string `json:"l"`
	At   T      `json:"a"`
}

func encodeCursor[T any](list string, at T) view.Text {
	text, _ := json.Marshal(cursor[T]{list, at}) // Positions hold only strings, numbers and times.
	return view.Text(base64.RawURLEncoding.EncodeToString(text))
}

func decodeCursor[T any](list, encoded string) (T, error) {
	var decoded cursor[T]
	if encoded == "" {
		return decoded.At, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(text, &decoded) != nil || decoded.List != list {
		return decoded.At, ErrCursor
	}
	return decoded.At, nil
}

var sortKey = regexp.MustCompile(`^[ -~]{0,200}$`)

// decodeKey reads a cursor that holds a sort key of the store.
func decodeKey(list, encoded string) (string, error) {
	key, err := decodeCursor[string](list, encoded)
	if err != nil || !sortKey.MatchString(key) {
		return "", ErrCursor
	}
	return key, nil
}

// pageOf shows records, of which the caller has read one more than the limit if there are that
// many. Show reports false for a record that is left out.
func pageOf[R, V any](list string, records []R, limit int, values *values, key func(R) string, show func(R) (V, bool, error)) (view.Page[V], error) {
	page := view.Page[V]{Items: make([]V, 0, min(len(records), limit))}
	for i, record := range records {
		if i == limit || values.full() {
			page.Next = encodeCursor(list, key(records[i-1]))
			break
		}
		item, listed, err := show(record)
		if err != nil {
			return page, err
		}
		if listed {
			page.Items = append(page.Items, item)
		}
	}
	return page, nil
}
