package expression

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"mime"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/shared/value"
)

type fileValue = value.File

// storeError is a failure to read a file. It is no fault of the expression's.
type storeError struct{ error }

// refuseFile goes where a value is about to be used as text.
func refuseFile(operand any) {
	if _, isFile := operand.(*fileValue); isFile {
		panic(value.ErrFileInJSON)
	}
}

// read gives a file's content, which must not be changed.
func (e *evaluation) read(file *fileValue) []byte {
	e.spend(file.Size)
	ctx, ok := e.env[ContextKey].(context.Context)
	if !ok {
		ctx = context.Background()
	}
	content, err := file.Bytes(ctx)
	if err != nil {
		panic(storeError{err})
	}
	return content
}

// bytesOf takes text or a file.
func (e *evaluation) bytesOf(user string, source any) []byte {
	switch source := source.(type) {
	case string:
		return []byte(source)
	case *fileValue:
		return e.read(source)
	}
	panic(fmt.Errorf("%s needs a string or a file, not %s", user, describe(source)))
}

func (e *evaluation) sameFile(a, b *fileValue) bool {
	return a == b || a.Type == b.Type && a.Size == b.Size && bytes.Equal(e.read(a), e.read(b))
}

func toBase64(e *evaluation, name string, args []any) any {
	content := e.bytesOf(name, args[0])
	size := base64.StdEncoding.EncodedLen(len(content))
	e.reserve(size, 1)
	// Encoding into a builder makes the text once; EncodeToString would copy it.
	var text strings.Builder
	text.Grow(size)
	encoder := base64.NewEncoder(base64.StdEncoding, &text)
	_, _ = encoder.Write(content) // A builder never fails.
	_ = encoder.Close()
	return text.String()
}

// decodeBase64 takes both alphabets, with or without padding and line breaks.
func (e *evaluation) decodeBase64(user string, source any) []byte {
	text := strings.TrimRight(strings.TrimSpace(textOf(user, source)), "=\r\n")
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	e.reserve(encoding.DecodedLen(len(text)), 1)
	content, err := encoding.DecodeString(text)
	if err != nil {
		panic(fmt.Errorf("%s was not given base64: %w", user, err))
	}
	return content
}

// fromBase64 gives a file for bytes that are not text, which JSON would otherwise replace.
func fromBase64(e *evaluation, name string, args []any) any {
	content := e.decodeBase64(name, args[0])
	if !utf8.Valid(content) {
		return value.NewFile(content, "")
	}
	return string(content)
}

func makeFile(e *evaluation, name string, args []any) any {
	var mediaType string
	if len(args) > 1 {
		mediaType = textOf(name, args[1])
		// The type becomes a header.
		if kind, _, err := mime.ParseMediaType(mediaType); err != nil || !strings.Contains(kind, "/") || strings.ContainsAny(mediaType, "\r\n") {
			panic(fmt.Errorf(`%s needs a type such as "application/pdf"`, name))
		}
	}
	return value.NewFile(e.decodeBase64(name, args[0]), mediaType)
}
