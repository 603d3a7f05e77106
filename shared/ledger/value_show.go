package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/value"
)

// Show gives a value's JSON text as users see it: with its secrets masked, and each file as its
// route under the prefix, such as /v1. The error is a *failure.Error if it is too large to hold.
func (l *Ledger) Show(ctx context.Context, stored Value, prefix string) ([]byte, error) {
	switch stored = stored.Public(); {
	case stored.Results != nil:
		return l.gather(ctx, stored, l.shownText(prefix))
	case !stored.Tagged:
		return l.Bytes(ctx, stored)
	}
	tree, err := l.Tree(ctx, stored)
	if err != nil {
		return nil, err
	}
	return jsonvalue.Marshal(value.Shown(tree, prefix))
}

func (l *Ledger) shownText(prefix string) textOf {
	return func(ctx context.Context, stored Value) ([]byte, error) { return l.Show(ctx, stored, prefix) }
}

// ShowTo is Show for a value of any size.
func (l *Ledger) ShowTo(ctx context.Context, w io.Writer, stored Value, prefix string) error {
	if stored.Results != nil {
		return l.writeResults(ctx, w, stored.Results, l.shownText(prefix))
	}
	text, err := l.Show(ctx, stored, prefix)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// Link returns an address from which a client can fetch what Show gives of the run's value, for
// a short time, or "" if the store gives none.
func (l *Ledger) Link(ctx context.Context, run string, stored Value, prefix string) (string, error) {
	linker, ok := l.store.(table.Linker)
	if !ok {
		return "", nil
	}
	name := stored.Blob
	if name == "" || !stored.plain() {
		var text bytes.Buffer
		err := l.ShowTo(ctx, &text, stored, prefix)
		if err == nil {
			name, err = l.putBlob(ctx, runPartition(run), text.Bytes())
		}
		if err != nil {
			return "", fmt.Errorf("store a value of run %s for download: %w", run, err)
		}
	}
	return linker.LinkBlob(ctx, name)
}

// ReadFile reads a file of a run. The id and the name may be anything that a user typed.
func (l *Ledger) ReadFile(ctx context.Context, run, name string) (*value.File, error) {
	return withFile(run, name, func(blob, mediaType string) (*value.File, error) {
		data, err := l.store.GetBlob(ctx, blob)
		return value.NewFile(data, mediaType), err
	})
}

// LinkFile returns an address from which a client can download a file of a run, for a short time.
// It returns "" if the store gives none, or if the file has no more than so many bytes.
func (l *Ledger) LinkFile(ctx context.Context, run, name string, over int64) (string, error) {
	store, ok := l.store.(table.Downloads)
	if !ok {
		return "", nil
	}
	return withFile(run, name, func(blob, mediaType string) (string, error) {
		if size, err := store.BlobSize(ctx, blob); err != nil || size <= over {
			return "", err
		}
		return store.LinkDownload(ctx, blob, mediaType)
	})
}

// withFile answers ErrNotFound alike for a name that no file can have, and for one that none has.
func withFile[T any](run, name string, use func(blob, mediaType string) (T, error)) (none T, err error) {
	if mediaType, isName := value.TypeOf(name); isName && runID.MatchString(run) {
		if result, err := use(value.BlobOf(runPartition(run), name), mediaType); !errors.Is(err, table.ErrNoBlob) {
			return result, err
		}
	}
	return none, fmt.Errorf("file %q of run %q: %w", name, run, ErrNotFound)
}
