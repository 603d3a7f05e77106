package httpaction

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unsafe"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

// tooLarge is why a body that passes a limit cannot be kept.
type tooLarge string

func (t tooLarge) Error() string { return string(t) }

var (
	errTooLong = tooLarge(fmt.Sprintf("its body is larger than the limit of %d MiB", limits.OutputBytes>>20))
	errTooDeep = tooLarge("its " + jsonvalue.ErrTooDeep.Error())
)

// content is a response's body, as an error may quote it and as the step's output holds it.
type content struct {
	text  string
	value any
}

func readContent(response *http.Response, wantsFile bool) (content, error) {
	raw, err := readBody(response)
	if err != nil || len(raw) == 0 && (!wantsFile || response.StatusCode != http.StatusOK) {
		return content{}, err
	}
	contentType := response.Header.Get("Content-Type")
	decoded, lossless := value.Text(raw, contentType)
	if !lossless {
		return content{value: value.NewFile(raw, contentType)}, nil
	}
	// Nothing writes to these bytes again, so a large text need not be copied.
	text := unsafe.String(unsafe.SliceData(decoded), len(decoded))
	switch {
	case wantsFile:
		return content{text, value.NewFile(raw, contentType)}, nil
	case len(text) > limits.OutputBytes:
		return content{}, errTooLong
	case !isJSONType(contentType):
		return content{text, text}, nil
	case jsonvalue.CheckDepth(decoded) != nil:
		return content{text: text}, errTooDeep
	}
	tree, err := jsonvalue.Decode(bytes.TrimPrefix(decoded, []byte("\ufeff")))
	if err != nil {
		tree = text
	}
	return content{text, tree}, nil
}

func isJSONType(contentType string) bool {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}

// readBody applies the limit to the bytes as they come out of any compression.
func readBody(response *http.Response) ([]byte, error) {
	defer func() { _ = response.Body.Close() }()
	// After a 101 the body is the bare connection, which no deadline ends.
	if response.Body == http.NoBody || response.StatusCode < http.StatusOK {
		return nil, nil
	}
	if response.ContentLength > limits.OutputBytes {
		return nil, errTooLong
	}
	// net/http unpacks a body only if it chose Accept-Encoding itself.
	var body io.Reader = response.Body
	var err error
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); {
	case encoding == "gzip":
		body, err = gzip.NewReader(body)
	case encoding == "deflate":
		body, err = zlib.NewReader(body)
	case response.ContentLength > 0:
		raw := make([]byte, response.ContentLength)
		_, err = io.ReadFull(body, raw)
		return raw, err
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(body, limits.OutputBytes+1))
	if len(raw) > limits.OutputBytes {
		return nil, errTooLong
	}
	return raw, err
}
