package httpaction

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/value"
)

const jsonType = "application/json"

// body is what a request carries, in pieces that stay where they are in memory.
type body []piece

// piece is either bytes or text, since making one of the other would copy it.
type piece struct {
	data []byte
	text string
}

func (p piece) reader() io.Reader {
	if p.text != "" {
		return strings.NewReader(p.text)
	}
	return bytes.NewReader(p.data)
}

func (b body) length() (total int64) {
	for _, p := range b {
		total += int64(len(p.data) + len(p.text))
	}
	return total
}

func (b body) open() io.ReadCloser {
	// net/http sends the headers in a packet of their own, unless it knows the reader's type.
	if len(b) == 1 {
		return io.NopCloser(b[0].reader())
	}
	readers := make([]io.Reader, len(b))
	for i, p := range b {
		readers[i] = p.reader()
	}
	return io.NopCloser(io.MultiReader(readers...))
}

func (o *outgoing) setBody(fields settings.Fields) error {
	given := slices.DeleteFunc([]string{"body", "form", "multipart"}, func(name string) bool { return fields[name] == nil })
	switch {
	case len(given) == 0:
		return nil
	case len(given) > 1:
		return fmt.Errorf("%s and %s cannot both be given", given[0], given[1])
	case given[0] == "multipart":
		return o.setMultipart(fields["multipart"])
	}
	whole, contentType, err := encodeBody(fields)
	if err != nil {
		return err
	}
	if o.body = (body{whole}); o.header.Get("Content-Type") != "" {
		return nil
	}
	o.header.Set("Content-Type", contentType)
	return checkHeader("Content-Type", contentType)
}

func encodeBody(fields settings.Fields) (whole piece, contentType string, err error) {
	switch given := fields["body"].(type) {
	case nil:
		whole.text, err = encodeForm("form", fields["form"])
		return whole, "application/x-www-form-urlencoded", err
	case string:
		return piece{text: given}, settings.TextType, nil
	case *value.File:
		whole.data, err = settings.Content(given)
		return whole, given.Type, err
	default:
		whole.data, err = settings.JSON("body", given)
		return whole, jsonType, err
	}
}
