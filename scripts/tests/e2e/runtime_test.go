package e2e

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"
)

// result is what Lambda's Invoke gives back.
type result struct {
	payload []byte
	failed  bool
}

// sandbox is one process of a function, with the runtime API that it polls.
type sandbox struct {
	events  chan []byte
	results chan result
	// polled is closed at the first poll, and exited when the process has ended.
	polled, exited chan struct{}
	stop           func()
}

func startSandbox(binary string, environment []string, log io.Writer) (*sandbox, error) {
	s := &sandbox{events: make(chan []byte), results: make(chan result, 1), polled: make(chan struct{}), exited: make(chan struct{})}
	firstPoll := sync.OnceFunc(func() { close(s.polled) })
	mux := http.NewServeMux()
	mux.HandleFunc("GET /2018-06-01/runtime/invocation/next", func(w http.ResponseWriter, r *http.Request) {
		firstPoll()
		select {
		case event := <-s.events:
			w.Header().Set("Lambda-Runtime-Aws-Request-Id", "request")
			w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(15*time.Minute).UnixMilli(), 10))
			_, _ = w.Write(event)
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("POST /2018-06-01/runtime/invocation/request/{outcome}", func(w http.ResponseWriter, r *http.Request) {
		payload, _ := io.ReadAll(r.Body)
		s.results <- result{payload, r.PathValue("outcome") == "error"}
		w.WriteHeader(http.StatusAccepted)
	})
	server := httptest.NewServer(mux)

	process := exec.Command(binary)
	process.Env = append([]string{"AWS_LAMBDA_RUNTIME_API=" + server.Listener.Addr().String()}, environment...)
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		server.Close()
		return nil, err
	}
	go func() {
		_ = process.Wait() // Being killed is how it ends.
		close(s.exited)
	}()
	s.stop = func() {
		_ = process.Process.Kill()
		<-s.exited
		server.Close()
	}
	return s, nil
}

var errExited = errors.New("the function's process ended")

func (s *sandbox) invoke(event []byte) (result, error) {
	select {
	case s.events <- event:
	case <-s.exited:
		return result{}, errExited
	}
	select {
	case answer := <-s.results:
		return answer, nil
	case <-s.exited:
		return result{}, errExited
	}
}

// function gives each invocation an idle sandbox or a new one, as Lambda does.
type function struct {
	binary      string
	environment []string
	log         *transcript

	mu        sync.Mutex
	idle, all []*sandbox
	closed    bool
}

func newFunction(t *testing.T, binary string, environment []string, log *transcript) *function {
	f := &function{binary: binary, environment: environment, log: log}
	t.Cleanup(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.closed = true
		for _, s := range f.all {
			s.stop()
		}
	})
	return f
}

func (f *function) invoke(event []byte) result {
	s, err := f.take()
	var answer result
	if err == nil {
		answer, err = s.invoke(event)
	}
	if err != nil {
		return result{[]byte(`{"errorType": "Runtime.ExitError", "errorMessage": ` + strconv.Quote(err.Error()) + `}`), true}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.idle = append(f.idle, s)
	return answer
}

func (f *function) take() (*sandbox, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, errExited
	}
	if len(f.idle) > 0 {
		s := f.idle[0]
		f.idle = f.idle[1:]
		return s, nil
	}
	s, err := startSandbox(f.binary, f.environment, f.log)
	if err == nil {
		f.all = append(f.all, s)
	}
	return s, err
}

// transcript is text that many goroutines write.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
