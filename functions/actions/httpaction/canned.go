package httpaction

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"

	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/value"
)

// Canned is a Config.Transport that gives one answer to every request, so that a mocked response
// is judged by the code that judges a real one.
type Canned struct {
	// Status is 200 if it is 0.
	Status  int
	Headers map[string]string
	// Repeated holds headers that come more than once, such as Set-Cookie.
	Repeated http.Header
	// Body is sent as it is if it is a string, a []byte or a *value.File, and else as JSON. Nil sends none.
	Body any
}

// RoundTrip implements http.RoundTripper.
func (c Canned) RoundTrip(request *http.Request) (*http.Response, error) {
	body, contentType, err := c.content(request.Context())
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	for name, text := range c.Headers {
		header.Set(name, text)
	}
	for name, texts := range c.Repeated {
		header[http.CanonicalHeaderKey(name)] = slices.Clone(texts)
	}
	return &http.Response{
		StatusCode: cmp.Or(c.Status, http.StatusOK), Header: header, Request: request,
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}, nil
}

func (c Canned) content(ctx context.Context) (data []byte, contentType string, err error) {
	switch body := c.Body.(type) {
	case nil:
		return nil, "", nil
	case string:
		return []byte(body), settings.TextType, nil
	case []byte:
		return body, value.UnknownType, nil
	case *value.File:
		data, err = body.Bytes(ctx)
		return data, body.Type, err
	}
	data, err = jsonvalue.Marshal(c.Body)
	return data, jsonType, err
}
