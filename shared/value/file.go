// Package value holds the two leaves that a JSON tree can have besides JSON's own, files and
// secrets, and the stored form of a tree that has them. They are Go types in memory and tags in
// the stored form, so users' data can never pose as either.
package value

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"regexp"
	"strings"
	"sync"
)

// ErrFileInJSON is the cause of every failure to write a file as JSON or as text.
var ErrFileInJSON = errors.New("a file cannot be written into JSON or text: send it as the body or in multipart, or use toBase64(file)")

// UnknownType is the type of a file that came without one.
const UnknownType = "application/octet-stream"

// File is bytes with a media type. It never changes, so trees share it.
type File struct {
	Type string
	Size int

	// name follows from the content and the type, once it has been asked for.
	name   string
	naming sync.Once
	// A file is in data, or else in a folder of blobs.
	data   []byte
	blobs  Blobs
	folder string
}

// Blobs is where stored files are read from.
type Blobs interface {
	GetBlob(ctx context.Context, name string) ([]byte, error)
}

// NewFile returns a file in memory. It takes the bytes over, without a copy.
func NewFile(data []byte, mediaType string) *File {
	if mediaType == "" || len(mediaType) > longestType {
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
	return f.blobs.GetBlob(ctx, f.Blob())
}

// longestType keeps a file's name, which holds its type, within the length of a blob's name.
const longestType = 400

// Name is the same for files of one content and type, and safe in a path.
func (f *File) Name() string {
	f.naming.Do(func() {
		if f.name == "" {
			sum := sha256.Sum256(f.data)
			f.name = hex.EncodeToString(sum[:16]) + "-" + base64.RawURLEncoding.EncodeToString([]byte(f.Type))
		}
	})
	return f.name
}

// TypeOf reads the type in a file's Name. It reports false for any other text.
func TypeOf(name string) (string, bool) {
	parts := fileName.FindStringSubmatch(name)
	if parts == nil {
		return "", false
	}
	mediaType, err := base64.RawURLEncoding.DecodeString(parts[1])
	return string(mediaType), err == nil
}

// Named reports whether a file's Name is that of content with this SHA-256, in hex.
func Named(name, sum string) bool {
	digest, _, _ := strings.Cut(name, "-")
	return strings.HasPrefix(strings.ToLower(sum), digest)
}

var fileName = regexp.MustCompile(`^[0-9a-f]{32}-([\w-]{1,600})$`)

// Blob names the file in the store. It is empty for one that is only in memory.
func (f *File) Blob() string {
	if f.blobs == nil {
		return ""
	}
	return BlobOf(f.folder, f.name)
}

// BlobOf names a file among the blobs of a run, or of another owner.
func BlobOf(folder, name string) string { return folder + "/files/" + name }

// MarshalJSON always fails with ErrFileInJSON.
func (*File) MarshalJSON() ([]byte, error) { return nil, ErrFileInJSON }
