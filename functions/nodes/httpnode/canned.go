package httpnode

import (
	"bytes"
	"cmp"
	"io"
	"net/http"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// Canned is a Config.Transport that gives one answer to every request, so that a mocked response
// is judged by the code that judges a real one.
type Canned struct {
	// Status is 200 if it is 0.
	Status  int
	Headers map[string]string
	// Body is sent as it is if it is a string, and else as JSON. Nil sends none.
	Body any
}

// RoundTrip implements http.RoundTripper.
func (c Canned) RoundTrip(request *http.Request) (*http.Response, error) {
	header := http.Header{}
	var body []byte
	if text, isText := c.Body.(string); isText {
		body = []byte(text)
		header.Set("Content-Type", "text/plain; charset=utf-8")
	} else if c.Body != nil {
		var err error
		if body, err = jsonvalue.Marshal(c.Body); err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	for name, value := range c.Headers {
		header.Set(name, value)
	}
	return &http.Response{
		StatusCode: cmp.Or(c.Status, http.StatusOK), Header: header, Request: request,
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}, nil
}
