package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/reprise/reprise/shared/ledger/table"
)

// Format is the version of the records' stored form. Each has only added to the one before, so
// all are read alike.
const Format = 2

// A row's data is the format's digit, one of these marks, and the rest.
const (
	markJSON = ':'
	// markSpilled is followed by the name of the blob that holds a record too large for a row.
	markSpilled = '@'
)

// asJSON reads and writes as encoding/json does, but faster: records are much of a handler's work.
var asJSON = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

// The indexes.
const (
	byStatus table.Index = iota
	byWorkflow
	byTime
)

// Record is anything that the ledger stores.
type Record interface {
	key() table.Key
	stamp() *Stored
}

// indexed is a record with index entries or an expiry.
type indexed interface{ index(row *table.Row) }

// Stored remembers which write a record was read from.
type Stored struct{ version string }

func (s *Stored) stamp() *Stored { return s }

// Exists reports whether the record was there when it was read, or has been saved since.
func (s *Stored) Exists() bool { return s.version != "" }

func (l *Ledger) encode(ctx context.Context, record Record, row *table.Row) error {
	data, err := json.Marshal(record, asJSON)
	if err != nil {
		return fmt.Errorf("encode %s %s: %w", row.Key.Partition, row.Key.Sort, err)
	}
	mark := byte(markJSON)
	if len(data) > table.MaxData-2 {
		name, err := l.putBlob(ctx, row.Key.Partition, data)
		if err != nil {
			return err
		}
		mark, data = markSpilled, []byte(name)
	}
	row.Version, row.Data = l.Token(), append(append(make([]byte, 0, len(data)+2), '0'+Format, mark), data...)
	if record, ok := record.(indexed); ok {
		record.index(row)
	}
	return nil
}

func (l *Ledger) decode(ctx context.Context, row table.Row, record Record) (err error) {
	if row.Version == "" {
		return nil
	}
	if len(row.Data) < 2 || row.Data[0] < '1' || row.Data[0] > '0'+Format {
		return fmt.Errorf("%s %s is not in format %d: a later release of Reprise wrote it", row.Key.Partition, row.Key.Sort, Format)
	}
	data := row.Data[2:]
	if row.Data[1] == markSpilled {
		if data, err = l.store.GetBlob(ctx, string(data)); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(data, record, asJSON); err != nil {
		return fmt.Errorf("decode %s %s: %w", row.Key.Partition, row.Key.Sort, err)
	}
	record.stamp().version = row.Version
	return nil
}

// decodeAll turns the result of a query into records.
func decodeAll[T any, P interface {
	*T
	Record
}](ctx context.Context, l *Ledger, rows []table.Row, err error) ([]P, error) {
	if err != nil {
		return nil, err
	}
	records := make([]P, len(rows))
	for i, row := range rows {
		records[i] = new(T)
		if err := l.decode(ctx, row, records[i]); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// last sorts after every character of a key.
const last = "\x7f"

// timeKey sorts as time does.
func timeKey(at time.Time) string {
	return fmt.Sprintf("%012d.%09d", max(at.Unix(), 0), at.Nanosecond())
}

var crockford = base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ").WithPadding(base32.NoPadding)

// Derive gives an id that follows from its parts, in the alphabet and length of a ULID.
func Derive(parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(text)
	return crockford.EncodeToString(sum[:16])
}
