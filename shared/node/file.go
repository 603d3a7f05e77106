package node

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/reprise/reprise/shared/value"
)

// File is bytes with a media type. Put one anywhere in a node's input type to take a file from
// `with`, or in its output type to give one. The zero File stands for null.
//
// A File has no JSON form: encoding/json refuses it, outside Encode.
type File struct{ state *fileState }

// fileState is shared by the copies of a File, so that one which sits in a map can be filled in.
type fileState struct {
	data      []byte
	mediaType string
	// token stands for the file in JSON text. It is random, so data cannot pose as a file.
	token string
	// encoders counts the calls of Encode that are writing the token.
	encoders atomic.Int32
}

var errNoFile = errors.New("a file is needed where something else is given: read it with `read: file`, or make it with file(base64, type)")

// NewFile makes a file of bytes, which it takes over without a copy. Without a media type, it is
// application/octet-stream.
func NewFile(data []byte, mediaType string) File {
	// The token is valid base64, so that a []byte takes it as a string does, and gets the same error.
	token := (rand.Text() + rand.Text())[:32]
	return File{&fileState{data: data, mediaType: cmp.Or(mediaType, value.UnknownType), token: token}}
}

// IsZero reports whether no file was given.
func (f File) IsZero() bool { return f.state == nil }

// Bytes returns the content, which the caller must not change.
func (f File) Bytes() []byte {
	if f.IsZero() {
		return nil
	}
	return f.state.data
}

// Type returns the media type, such as application/pdf.
func (f File) Type() string {
	if f.IsZero() {
		return ""
	}
	return f.state.mediaType
}

// MarshalJSON is for Encode, and otherwise fails.
func (f File) MarshalJSON() ([]byte, error) {
	switch {
	case f.IsZero():
		return []byte("null"), nil
	case f.state.encoders.Load() == 0:
		return nil, value.ErrFileInJSON
	}
	return json.Marshal(f.state.token)
}

// UnmarshalJSON is for Node.RunWith, which fills in the content afterwards.
func (f *File) UnmarshalJSON(data []byte) error {
	var token *string
	if json.Unmarshal(data, &token) != nil {
		return errNoFile
	}
	if f.state = nil; token != nil {
		f.state = &fileState{token: *token}
	}
	return nil
}
