// Package client calls the HTTP API, on a laptop or on AWS. A refusal is a *view.Problem, and a
// server that gave no answer is an *Unreachable.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/view"
)

// answerTime is how long the start of an answer may take. The API holds one for 25 s at most.
const answerTime = 45 * time.Second

// Config says where the API is, and how to get in.
type Config struct {
	// URL may leave out http:// before a loopback address, and https:// before any other.
	URL string
	// Token is sent as a bearer token, unless requests are signed.
	Token string
	// Sign turns on SigV4 for a custom domain. API Gateway's own hosts get it anyway.
	Sign bool
	// Profile and Region override those of the AWS configuration.
	Profile, Region string
}

// Client is safe for concurrent use. It sends each request once.
type Client struct {
	base   string
	token  string
	signer *signer
	http   *http.Client
}

// Unreachable is a request that got no answer. A change that it asked for may have been made.
type Unreachable struct {
	URL string
	Err error
}

func (u *Unreachable) Error() string { return fmt.Sprintf("no answer from %s: %v", u.URL, u.Err) }
func (u *Unreachable) Unwrap() error { return u.Err }

// New checks the address, and sends nothing.
func New(config Config) (*Client, error) {
	base, err := parseAddress(config.URL)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = answerTime
	return &Client{
		base: base.String(), token: config.Token, signer: signerFor(base.Hostname(), config),
		// net/http would pass a signature's session token on to wherever a redirect leads.
		http: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil
}

// URL is the server's address.
func (c *Client) URL() string { return c.base }

func parseAddress(text string) (*url.URL, error) {
	address := strings.TrimSpace(text)
	if !strings.Contains(address, "://") {
		scheme := "https://"
		if strings.HasPrefix(address, "localhost") || strings.HasPrefix(address, "127.") || strings.HasPrefix(address, "[::1]") {
			scheme = "http://"
		}
		address = scheme + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an address such as http://127.0.0.1:7380", text)
	}
	return &url.URL{Scheme: base.Scheme, Host: base.Host, Path: strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/v1")}, nil
}

type request struct {
	method, route string
	query         url.Values
	header        http.Header
	body          []byte
}

// route joins a path under /v1. Dots are escaped so that no server takes an id for `..`.
func route(segments ...string) string {
	path := "/v1"
	for _, segment := range segments {
		if segment = url.PathEscape(segment); strings.Trim(segment, ".") == "" {
			segment = strings.ReplaceAll(segment, ".", "%2E")
		}
		path += "/" + segment
	}
	return path
}

func get[T any](ctx context.Context, c *Client, route string, query url.Values) (*T, error) {
	return call[T](ctx, c, request{method: http.MethodGet, route: route, query: query})
}

func post[T any](ctx context.Context, c *Client, route string, fields any) (*T, error) {
	body, err := jsonvalue.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return call[T](ctx, c, request{method: http.MethodPost, route: route, body: body})
}

func call[T any](ctx context.Context, c *Client, r request) (*T, error) {
	body, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	answer := new(T)
	if r.method != http.MethodDelete && json.Unmarshal(body, answer) != nil {
		return nil, fmt.Errorf("%s is not Reprise: its answer to %s %s is not the API's JSON", c.base, r.method, r.route)
	}
	return answer, nil
}

func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	address := c.base + r.route
	if query := r.query.Encode(); query != "" {
		address += "?" + query
	}
	out, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	maps.Copy(out.Header, r.header)
	if len(r.body) > 0 {
		out.Header.Set("Content-Type", "application/json")
	}
	if c.signer != nil {
		if err := c.signer.sign(ctx, out, r.body); err != nil {
			return nil, err
		}
	} else if c.token != "" {
		out.Header.Set("Authorization", "Bearer "+c.token)
	}
	return c.do(out)
}

// do gives the body of a 2xx, and the problem of any other answer.
func (c *Client) do(out *http.Request) ([]byte, error) {
	response, err := c.http.Do(out)
	if err != nil {
		return nil, &Unreachable{URL: out.URL.Scheme + "://" + out.URL.Host, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	defer func() { _ = response.Body.Close() }()
	if link, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return nil, &redirect{link}
	}
	if response.StatusCode/100 != 2 {
		return nil, c.problemOf(response)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, &Unreachable{URL: c.base, Err: err}
	}
	return body, nil
}

// redirect is an error for every request but that of a large value or file.
type redirect struct{ link *url.URL }

func (r *redirect) Error() string {
	return "the server redirects to " + r.link.Scheme + "://" + r.link.Host + r.link.Path + ": check its address"
}

// problemOf also reads API Gateway's own refusals, which have only a message.
func (c *Client) problemOf(response *http.Response) *view.Problem {
	var answer struct {
		view.Problem
		Message string `json:"message"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer) // A proxy's page has no more to say than its status.
	answer.Status = response.StatusCode
	if answer.Detail == "" {
		answer.Detail = fmt.Sprintf("%s answered %s", c.base, response.Status)
		if answer.Message != "" && answer.Message != http.StatusText(answer.Status) {
			answer.Detail += ": " + answer.Message
		}
	}
	return &answer.Problem
}

// StatusOf is the HTTP status of a refusal, and 0 for any other error.
func StatusOf(err error) int {
	if problem, ok := errors.AsType[*view.Problem](err); ok {
		return problem.Status
	}
	return 0
}

// Transient reports whether the same request may succeed in a moment.
func Transient(err error) bool {
	_, unreachable := errors.AsType[*Unreachable](err)
	status := StatusOf(err)
	return unreachable || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}
