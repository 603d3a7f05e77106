// Package value holds the two leaves that a JSON tree can have besides JSON's own, files and
// secrets, and the stored form of a tree that has them. They are Go types in memory and tags in
// the stored form, so users' data can never pose as either.
package value

import (
	"context"
	"errors"
)

// ErrFileInJSON is the cause of every failure to write a file as JSON or as text.
var ErrFileInJSON = errors.New("a file cannot be written into JSON or text: send it as the body or in multipart, or use toBase64(file)")

// UnknownType is the type of a file that came without one.
const UnknownType = "application/octet-stream"

// File is bytes with a media type. It never changes, so trees share it.
type File struct {
	Type string
	Size int
	// Blob names the bytes in the store. It is empty while they are only in memory.
	Blob string

	data  []byte
	blobs Blobs
}

// Blobs is where stored files are read from.
type Blobs interface {
	GetBlob(ctx context.Context, name string) ([]byte, error)
}

// NewFile returns a file in memory. It takes the bytes over, without a copy.
func NewFile(data []byte, mediaType string) *File {
	if mediaType == "" {
		mediaType = UnknownType
	}
	return &File{Type: mediaType, Size: len(data), data: data}
}

// Bytes returns the content, which the caller must not change. An error is the store's. A file
// in an action's settings is in memory already, and gives none.
func (f *File) Bytes(ctx context.Context) ([]byte, error) {
	if f.blobs == nil {
		return f.data, nil
	}
	return f.blobs.GetBlob(ctx, f.Blob)
}

// MarshalJSON always fails with ErrFileInJSON.
func (*File) MarshalJSON() ([]byte, error) { return nil, ErrFileInJSON }
