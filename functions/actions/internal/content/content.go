// Package content makes a step's value of the bytes that a service has sent.
package content

import (
	"bytes"
	"fmt"
	"strings"
	"unsafe"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

// TooLarge is why a body that passes a limit cannot be kept.
type TooLarge string

func (t TooLarge) Error() string { return string(t) }

// The limits that a body can pass.
var (
	ErrTooLong = TooLarge(fmt.Sprintf("its body is larger than the limit of %d MiB", limits.OutputBytes>>20))
	ErrTooDeep = TooLarge("its " + jsonvalue.ErrTooDeep.Error())
)

// Body is a body, as an error may quote it and as the step's output holds it.
type Body struct {
	Text  string
	Value any
}

// Of gives JSON by its type, text if the bytes decode without loss, and otherwise a file. It takes the bytes over.
func Of(raw []byte, contentType string, wantsFile bool) (Body, error) {
	decoded, lossless := value.Text(raw, contentType)
	if !lossless {
		return Body{Value: value.NewFile(raw, contentType)}, nil
	}
	// Nothing writes to these bytes again, so a large text need not be copied.
	text := unsafe.String(unsafe.SliceData(decoded), len(decoded))
	switch {
	case wantsFile:
		return Body{text, value.NewFile(raw, contentType)}, nil
	case len(text) > limits.OutputBytes:
		return Body{}, ErrTooLong
	case !IsJSONType(contentType):
		return Body{text, text}, nil
	case jsonvalue.CheckDepth(decoded) != nil:
		return Body{Text: text}, ErrTooDeep
	}
	tree, err := jsonvalue.Decode(bytes.TrimPrefix(decoded, []byte("\ufeff")))
	if err != nil {
		tree = text
	}
	return Body{text, tree}, nil
}

// IsJSONType reports whether a Content-Type is that of JSON.
func IsJSONType(contentType string) bool {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}
