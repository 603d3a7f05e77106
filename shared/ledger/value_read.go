package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/room"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
)

// Bytes reads a value's stored text. The error is a *failure.Error if it is too large to hold.
func (l *Ledger) Bytes(ctx context.Context, stored Value) ([]byte, error) {
	switch {
	case stored.Blob != "":
		room.Take(ctx, stored.Bytes)
		return l.store.GetBlob(ctx, stored.Blob)
	case stored.Results != nil:
		return l.gather(ctx, stored, l.taggedText)
	case stored.JSON == nil:
		return []byte("null"), nil
	}
	return stored.JSON, nil
}

// gather assembles a foreach's results, with each item's output as text gives it.
func (l *Ledger) gather(ctx context.Context, stored Value, text textOf) ([]byte, error) {
	if stored.Bytes > limits.GatheredBytes {
		return nil, failure.New(failure.TooLarge, "the results of %s take %d bytes, over the limit of %d MiB for one value",
			stored.Results.Each, stored.Bytes, limits.GatheredBytes>>20)
	}
	room.Take(ctx, stored.Bytes)
	all := bytes.NewBuffer(make([]byte, 0, stored.Bytes))
	err := l.writeResults(ctx, all, stored.Results, text)
	return all.Bytes(), err
}

// plain reports whether the stored text is the value itself.
func (v Value) plain() bool { return !v.Tagged && !v.Sealed && v.Results == nil }

// taggedText gives any value's text in the tagged form.
func (l *Ledger) taggedText(ctx context.Context, stored Value) ([]byte, error) {
	if stored.Sealed && !stored.Tagged {
		encoded, err := l.Encoded(ctx, stored)
		return encoded.JSON, err
	}
	text, err := l.Bytes(ctx, stored)
	if err != nil || !stored.plain() {
		return text, err
	}
	return value.AsTagged(text)
}

// Tree reads a value, with its files and sealed secrets as leaves. Large trees are shared: do not change one.
func (l *Ledger) Tree(ctx context.Context, stored Value) (any, error) {
	return decodeValue(ctx, l, fmt.Sprint("tree ", stored.Tagged, stored.Sealed), stored, func(text []byte) (any, error) {
		switch {
		case stored.Results != nil:
			return value.Decode(text, l.store, runPartition(stored.Results.Run))
		case stored.Tagged:
			return value.Decode(text, l.store, stored.Folder)
		case stored.Sealed:
			whole := &value.Secret{Shown: secret.Mask}
			return whole, json.Unmarshal(text, &whole.Sealed)
		}
		return jsonvalue.Decode(text)
	})
}

// Parts is Tree for a value of which only the paths will be read. It matters for the input of an
// error handler, which can hold several of the largest outputs.
func (l *Ledger) Parts(ctx context.Context, stored Value, paths []jsonvalue.Path) (any, error) {
	if stored.Size() <= limits.RunInputBytes || !stored.plain() {
		return l.Tree(ctx, stored)
	}
	return decodeValue(ctx, l, fmt.Sprintf("%q", paths), stored, func(data []byte) (any, error) { return jsonvalue.DecodeParts(data, paths) })
}

// Part gives a value to be put into another tree. One without files and secrets is not decoded.
func (l *Ledger) Part(ctx context.Context, stored Value) (any, error) {
	if !stored.plain() {
		return l.Tree(ctx, stored)
	}
	l.cache.makeRoom(stored.Bytes)
	text, err := l.Bytes(ctx, stored)
	return json.RawMessage(text), err
}

// Encoded reads a value to be stored again.
func (l *Ledger) Encoded(ctx context.Context, stored Value) (value.Encoded, error) {
	if stored.plain() {
		text, err := l.Bytes(ctx, stored)
		return value.Encoded{JSON: text}, err
	}
	tree, err := l.Tree(ctx, stored)
	if err != nil {
		return value.Encoded{}, err
	}
	return value.Encode(tree)
}

// Differs reports whether a value is another than the stored one.
func (l *Ledger) Differs(ctx context.Context, stored Value, other value.Encoded) (bool, error) {
	recorded, err := l.Bytes(ctx, stored)
	return !bytes.Equal(recorded, other.JSON) || stored.Tagged != other.Tagged, err
}
