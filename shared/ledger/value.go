package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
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
	// Tagged is set if the text is in the form that package value gives a tree with files or
	// secrets. Its files are in Folder.
	Tagged bool   `json:"tagged,omitempty"`
	Folder string `json:"folder,omitempty"`
	// Sealed is set if the whole value is one secret, as a sensitive output is. In format 1, that
	// is not Tagged, and its text is the encrypted bytes.
	Sealed bool `json:"sealed,omitempty"`
}

// IsZero reports whether no value was ever given, not even null.
func (v Value) IsZero() bool { return v.JSON == nil && v.Blob == "" && v.Results == nil }

// Size is the length of the value's stored text.
func (v Value) Size() int {
	if v.IsZero() {
		return len("null")
	}
	return len(v.JSON) + v.Bytes
}

// Public gives the mask in place of a value that is sealed whole, so that it need not be read to be shown.
func (v Value) Public() Value {
	if v.Sealed {
		return Value{JSON: json.RawMessage(`"` + secret.Mask + `"`)}
	}
	return v
}

// Keep stores plain, compact JSON text for a step or a dead letter of the run.
func (l *Ledger) Keep(ctx context.Context, run string, data []byte) (Value, error) {
	return l.KeepEncoded(ctx, run, value.Encoded{JSON: data})
}

// KeepEncoded is Keep for a value that may hold files and secrets.
func (l *Ledger) KeepEncoded(ctx context.Context, run string, encoded value.Encoded) (Value, error) {
	return l.keep(ctx, runPartition(run), encoded, inlineInStep)
}

// KeepForRun is KeepEncoded for the run's own record.
func (l *Ledger) KeepForRun(ctx context.Context, run string, encoded value.Encoded) (Value, error) {
	return l.keep(ctx, runPartition(run), encoded, inlineInRun)
}

// keep stores the files too, unless they are in the folder already: a value is deleted with its
// owner, and so must not rest on another's blobs.
func (l *Ledger) keep(ctx context.Context, folder string, encoded value.Encoded, inline int) (kept Value, err error) {
	kept.Tagged = encoded.Tagged
	for _, file := range encoded.Files {
		if kept.Folder = folder; file.Blob() == value.BlobOf(folder, file.Name()) {
			continue
		}
		data, err := file.Bytes(ctx)
		if err == nil {
			err = l.store.PutBlob(ctx, value.BlobOf(folder, file.Name()), data)
		}
		if err != nil {
			return Value{}, err
		}
	}
	if len(encoded.JSON) <= inline {
		kept.JSON = encoded.JSON
		return kept, nil
	}
	kept.Bytes = len(encoded.JSON)
	kept.Blob, err = l.putBlob(ctx, folder, encoded.JSON)
	return kept, err
}

func (l *Ledger) putBlob(ctx context.Context, folder string, data []byte) (string, error) {
	sum := sha256.Sum256(data)
	name := folder + "/" + hex.EncodeToString(sum[:16])
	return name, l.store.PutBlob(ctx, name, data)
}

// Copy stores a value anew for the run, so that it outlives the record that it came from.
func (l *Ledger) Copy(ctx context.Context, run string, stored Value) (Value, error) {
	return l.copy(ctx, runPartition(run), stored, inlineInStep)
}

// CopyForRun is Copy for the run's own record.
func (l *Ledger) CopyForRun(ctx context.Context, run string, stored Value) (Value, error) {
	return l.copy(ctx, runPartition(run), stored, inlineInRun)
}

func (l *Ledger) copy(ctx context.Context, folder string, stored Value, inline int) (Value, error) {
	encoded, err := l.Encoded(ctx, stored)
	if err != nil {
		return Value{}, err
	}
	copied, err := l.keep(ctx, folder, encoded, inline)
	copied.Sealed = stored.Sealed
	return copied, err
}
