//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const callers = 32

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * callers, ExpectContinueTimeout: time.Second}}

// refusal is an answer outside 2xx.
type refusal struct {
	status int
	body   []byte
}

func (r *refusal) Error() string {
	return fmt.Sprintf("answered %d: %.300s", r.status, bytes.TrimSpace(r.body))
}

// detail is the cause that a problem names.
func (r *refusal) detail() string {
	var problem struct{ Detail string }
	_ = json.Unmarshal(r.body, &problem) // An answer that is no problem names none.
	return problem.Detail
}

// call sends JSON text, or a GET if there is none, and decodes the answer into the target, if any.
func call(ctx context.Context, url string, body []byte, target any) error {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	return send(request, target)
}

func send(request *http.Request, target any) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(response.Body)
	switch err = errors.Join(err, response.Body.Close()); {
	case err != nil:
		return err
	case response.StatusCode/100 != 2:
		return &refusal{response.StatusCode, text}
	case target == nil:
		return nil
	}
	return json.Unmarshal(text, target)
}

// together has 32 callers do numbered pieces of work while more holds, and counts them.
func together(more func(number int) bool, work func(number int) error) (int, error) {
	var (
		next, done atomic.Int64
		working    sync.WaitGroup
		errs       [callers]error
	)
	for i := range callers {
		working.Go(func() {
			for number := int(next.Add(1)); errs[i] == nil && more(number); number = int(next.Add(1)) {
				errs[i] = work(number)
				done.Add(1)
			}
		})
	}
	working.Wait()
	for _, err := range errs {
		if err != nil {
			return 0, err
		}
	}
	return int(done.Load()), nil
}

// shop is the service that runs call.
type shop struct {
	url    string
	calls  atomic.Int64
	server *http.Server
}

func openShop(handler http.HandlerFunc) (*shop, error) {
	listener, err := net.Listen("tcp", freeAddress())
	if err != nil {
		return nil, err
	}
	s := &shop{url: "http://" + listener.Addr().String()}
	s.server = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	})}
	go func() { _ = s.server.Serve(listener) }() // It ends only by close.
	return s, nil
}

func (s *shop) reached(calls int64) error {
	if got := s.calls.Load(); got < calls {
		return fmt.Errorf("%d of %d requests have arrived", got, calls)
	}
	return nil
}

func (s *shop) close() { _ = s.server.Close() }

// giveReceipt answers a call with an id that names its step.
func giveReceipt(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	_, _ = io.WriteString(w, `{"id":"`+r.URL.Path[1:]+`-1"}`)
}

func listening(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}
