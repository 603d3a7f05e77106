package httpaction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
)

// outgoing is a request that has been checked.
type outgoing struct {
	method string
	url    *url.URL
	header http.Header
	body   body
	// wantsFile is set by `read: file`.
	wantsFile bool
	// service is nil if the step names none.
	service *service
}

func build(request action.Request) (*outgoing, error) {
	fields, err := settings.Read(request.Settings, known.Names()...)
	if err != nil {
		return nil, err
	}
	o := &outgoing{header: http.Header{}}
	if o.service, err = readService(request, fields); err != nil {
		return nil, err
	}
	adopt := func(fields settings.Fields) error { return o.adopt(fields, request.Check) }
	for _, set := range []func(settings.Fields) error{o.setMethod, o.setURL, o.setHeaders, adopt, o.setBody, o.setRead} {
		if err := set(fields); err != nil {
			return nil, err
		}
	}
	request.Trace.AddTo(o.header)
	if request.Mode.SendsKey() && !request.Check {
		name := keyHeader(request)
		if err := checkHeader(name, request.Key); err != nil {
			return nil, err
		}
		o.header.Set(name, request.Key)
	}
	return o, nil
}

func keyHeader(request action.Request) string { return cmp.Or(request.KeyHeader, "Idempotency-Key") }

func (o *outgoing) setMethod(fields settings.Fields) error {
	method, err := fields.Text("method")
	o.method = cmp.Or(strings.ToUpper(method), http.MethodGet)
	// Methods and header names are made of the same characters.
	if err == nil && (!httpguts.ValidHeaderFieldName(o.method) || o.method == http.MethodConnect) {
		return errors.New("method is not an HTTP method such as GET or POST")
	}
	return err
}

func (o *outgoing) setURL(fields settings.Fields) (err error) {
	if o.service != nil {
		o.url, err = o.service.address(fields)
	} else {
		o.url, err = readAddress(fields)
	}
	if err != nil {
		return err
	}
	query, err := encodeForm("query", fields["query"])
	if query != "" {
		o.url.RawQuery = strings.TrimPrefix(o.url.RawQuery+"&"+query, "&")
	}
	return err
}

func readAddress(fields settings.Fields) (*url.URL, error) {
	text, err := fields.Required("url")
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(escapeLiterals(strings.TrimSpace(text)))
	if err != nil {
		// net/url's errors quote parts of the address, even a password that it took for a port.
		return nil, errors.New("url is not valid: look for a wrong host or port, a line break, a lone %, or a password that is not percent-encoded")
	}
	if !isWebAddress(address) {
		return nil, errors.New("url must start with http:// or https:// and a host")
	}
	return address, nil
}

func isWebAddress(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

// escapeLiterals encodes what people type into a path or query though it may not stand there,
// such as spaces and accents. net/url would send such a query as it is, and would encode such a
// path afresh, turning a value's %2F into a slash.
func escapeLiterals(address string) string {
	start := 0
	if scheme, rest, absolute := strings.Cut(address, "://"); absolute && !strings.ContainsAny(scheme, "/?#") {
		host := strings.IndexAny(rest, "/?#")
		if host < 0 {
			return address
		}
		start = len(address) - len(rest) + host
	}
	escaped := []byte(address[:start])
	for _, c := range []byte(address[start:]) {
		if c > 0x7f || strings.IndexByte(" \"<>\\^`{|}", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

func (o *outgoing) setHeaders(fields settings.Fields) error { return addHeaders(o.header, fields) }

func addHeaders(header http.Header, fields settings.Fields) error {
	headers, err := fields.Pairs("headers")
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		for _, value := range headers[name] {
			// A YAML block, or a secret saved from a file, ends in a line break.
			value = strings.TrimSpace(value)
			if err := checkHeader(name, value); err != nil {
				return err
			}
			header.Add(name, value)
		}
	}
	if !httpguts.ValidHostHeader(header.Get("Host")) {
		return errors.New("the header Host is not a host name")
	}
	return nil
}

func checkHeader(name, value string) error {
	if !httpguts.ValidHeaderFieldName(name) {
		return fmt.Errorf("%q cannot be the name of a header", name)
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("the header %s holds a line break or another control character", name)
	}
	return nil
}

func (o *outgoing) setRead(fields settings.Fields) error {
	read, err := fields.Text("read")
	if o.wantsFile = read == "file"; read != "" && !o.wantsFile {
		return errors.New("read must be file, or be left out")
	}
	return err
}

func (o *outgoing) request(ctx context.Context) *http.Request {
	request := &http.Request{Method: o.method, URL: o.url, Header: o.header.Clone(), Host: o.header.Get("Host")}
	if _, set := request.Header["User-Agent"]; !set {
		request.Header.Set("User-Agent", "reprise")
	}
	if user := o.url.User; user != nil && request.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if body := o.body; body.length() > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return body.open(), nil }
		request.Body, request.ContentLength = body.open(), body.length()
	}
	return request.WithContext(ctx)
}

// label names the request in messages. It leaves out the path and the query, where tokens often are.
func (o *outgoing) label() string { return o.method + " " + o.url.Host }
