package httpaction

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/content"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/room"
)

func readContent(ctx context.Context, response *http.Response, wantsFile bool) (content.Body, error) {
	raw, err := readBody(ctx, response)
	if err != nil || len(raw) == 0 && (!wantsFile || response.StatusCode != http.StatusOK) {
		return content.Body{}, err
	}
	return content.Of(raw, response.Header.Get("Content-Type"), wantsFile)
}

// readBody applies the limit to the bytes as they come out of any compression.
func readBody(ctx context.Context, response *http.Response) ([]byte, error) {
	defer func() { _ = response.Body.Close() }()
	// After a 101 the body is the bare connection, which no deadline ends.
	if response.Body == http.NoBody || response.StatusCode < http.StatusOK {
		return nil, nil
	}
	if response.ContentLength > limits.OutputBytes {
		return nil, content.ErrTooLong
	}
	// net/http unpacks a body only if it chose Accept-Encoding itself.
	var body io.Reader = response.Body
	var err error
	length := int64(-1)
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); {
	case encoding == "gzip":
		body, err = gzip.NewReader(body)
	case encoding == "deflate":
		body, err = zlib.NewReader(body)
	case response.ContentLength > 0:
		length = response.ContentLength
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	raw, err := room.ReadAll(ctx, io.LimitReader(body, limits.OutputBytes+1), length)
	if len(raw) > limits.OutputBytes {
		return nil, content.ErrTooLong
	}
	return raw, err
}
