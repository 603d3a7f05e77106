package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/secret"
)

// Past these sizes a value goes to a blob. An S3 write costs about as much as 8 KB in DynamoDB,
// and a run's record, which every step reads twice, should stay within one 4 KB read unit.
const (
	inlineInStep = 8 << 10
	inlineInRun  = 2 << 10
)

// Value is a user's JSON value, in place or by reference. The zero Value is null.
type Value struct {
	JSON    json.RawMessage `json:"json,omitempty"`
	Blob    string          `json:"blob,omitempty"`
	Results *Results        `json:"results,omitempty"`
	// Bytes is the length of a value that is not in place.
	Bytes int `json:"bytes,omitempty"`
	// Sealed is set on a sensitive output, which is stored encrypted.
	Sealed bool `json:"sealed,omitempty"`
}

// IsZero reports whether no value was ever given, not even null.
func (v Value) IsZero() bool { return v.JSON == nil && v.Blob == "" && v.Results == nil }

// Size is the length of the value's JSON text.
func (v Value) Size() int {
	if v.IsZero() {
		return len("null")
	}
	return len(v.JSON) + v.Bytes
}

// Public is the value as anything but an action may see it.
func (v Value) Public() Value {
	if v.Sealed {
		return Value{JSON: json.RawMessage(`"` + secret.Mask + `"`)}
	}
	return v
}

// Keep stores compact JSON text for a step or a dead letter of the run.
func (l *Ledger) Keep(ctx context.Context, run string, data []byte) (Value, error) {
	return l.keep(ctx, runPartition(run), data, inlineInStep)
}

// KeepForRun stores compact JSON text for the run's own record.
func (l *Ledger) KeepForRun(ctx context.Context, run string, data []byte) (Value, error) {
	return l.keep(ctx, runPartition(run), data, inlineInRun)
}

func (l *Ledger) keep(ctx context.Context, home string, data []byte, inline int) (Value, error) {
	if len(data) <= inline {
		return Value{JSON: data}, nil
	}
	name, err := l.putBlob(ctx, home, data)
	return Value{Blob: name, Bytes: len(data)}, err
}

func (l *Ledger) putBlob(ctx context.Context, home string, data []byte) (string, error) {
	sum := sha256.Sum256(data)
	name := home + "/" + hex.EncodeToString(sum[:16])
	return name, l.store.PutBlob(ctx, name, data)
}

// Copy stores a value anew for the run, so that it outlives the record that it came from.
func (l *Ledger) Copy(ctx context.Context, run string, value Value) (Value, error) {
	return l.copy(ctx, runPartition(run), value)
}

func (l *Ledger) copy(ctx context.Context, home string, value Value) (Value, error) {
	data, err := l.Bytes(ctx, value)
	if err != nil {
		return Value{}, err
	}
	copied, err := l.keep(ctx, home, data, inlineInStep)
	copied.Sealed = value.Sealed
	return copied, err
}

// WriteTo writes a value's JSON text, of any size. Pass it Public values where users will see them.
func (l *Ledger) WriteTo(ctx context.Context, w io.Writer, value Value) error {
	if value.Results != nil {
		return l.writeResults(ctx, w, value.Results)
	}
	data, err := l.Bytes(ctx, value)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// Bytes reads a value's JSON text. The error is a *failure.Error if it is too large to hold.
func (l *Ledger) Bytes(ctx context.Context, value Value) ([]byte, error) {
	switch {
	case value.Blob != "":
		return l.store.GetBlob(ctx, value.Blob)
	case value.Results != nil:
		if value.Bytes > limits.GatheredBytes {
			return nil, failure.New(failure.TooLarge, "the results of %s take %d bytes, over the limit of %d MiB for one value",
				value.Results.Each, value.Bytes, limits.GatheredBytes>>20)
		}
		text := bytes.NewBuffer(make([]byte, 0, value.Bytes))
		err := l.writeResults(ctx, text, value.Results)
		return text.Bytes(), err
	case value.JSON == nil:
		return []byte("null"), nil
	}
	return value.JSON, nil
}

// Tree reads a value as jsonvalue.Decode gives it. Large trees are shared: do not change one.
func (l *Ledger) Tree(ctx context.Context, value Value) (any, error) {
	return decodeValue(ctx, l, "tree", value, jsonvalue.Decode)
}

// Parts is Tree for a value of which only the paths will be read. It matters for the input of an
// error handler, which can hold several of the largest outputs.
func (l *Ledger) Parts(ctx context.Context, value Value, paths []jsonvalue.Path) (any, error) {
	if value.Size() <= limits.RunInputBytes {
		return l.Tree(ctx, value)
	}
	return decodeValue(ctx, l, fmt.Sprintf("%q", paths), value, func(data []byte) (any, error) { return jsonvalue.DecodeParts(data, paths) })
}

// Link returns an address from which a client can fetch the run's value for a short time, or ""
// if the store gives none.
func (l *Ledger) Link(ctx context.Context, run string, value Value) (string, error) {
	linker, ok := l.store.(table.Linker)
	if !ok {
		return "", nil
	}
	name := value.Blob
	if name == "" {
		var text bytes.Buffer
		err := l.WriteTo(ctx, &text, value)
		if err == nil {
			name, err = l.putBlob(ctx, runPartition(run), text.Bytes())
		}
		if err != nil {
			return "", fmt.Errorf("store a value of run %s for download: %w", run, err)
		}
	}
	return linker.LinkBlob(ctx, name)
}
