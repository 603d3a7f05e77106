package httpnode

import (
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

// tooLarge is why a body that passes a limit cannot be kept.
type tooLarge string

func (t tooLarge) Error() string { return string(t) }

var (
	errTooLong = tooLarge(fmt.Sprintf("its body is larger than the limit of %d MiB", limits.OutputBytes>>20))
	errTooDeep = tooLarge("its " + jsonvalue.ErrTooDeep.Error())
)

// content is a response's body, as text and as the step's output holds it.
type content struct {
	text  string
	value any
}

func readContent(response *http.Response) (content, error) {
	raw, err := readBody(response)
	if err != nil || len(raw) == 0 {
		return content{}, err
	}
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	_, parameters, _ := mime.ParseMediaType(contentType)
	charset, err := htmlindex.Get(parameters["charset"])
	if err != nil {
		charset = unicode.UTF8
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), raw)
	if err != nil {
		return content{}, err
	}
	if len(decoded) > limits.OutputBytes {
		return content{}, errTooLong
	}

	text := string(decoded)
	if !isJSONType(contentType) {
		return content{text, text}, nil
	}
	if jsonvalue.CheckDepth(decoded) != nil {
		return content{text: text}, errTooDeep
	}
	value, err := jsonvalue.Decode(decoded)
	if err != nil {
		value = text
	}
	return content{text, value}, nil
}

func isJSONType(contentType string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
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
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "gzip":
		body, err = gzip.NewReader(body)
	case "deflate":
		body, err = zlib.NewReader(body)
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

func outputOf(response *http.Response, body any) map[string]any {
	headers := make(map[string]any, len(response.Header))
	for name, values := range response.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return map[string]any{"status": json.Number(strconv.Itoa(response.StatusCode)), "headers": headers, "body": body}
}
